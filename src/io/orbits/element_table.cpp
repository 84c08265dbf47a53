// A table whose header names orbital elements, as JPL's small-body database writes them or people do.
#include <fmt/format.h>

#include <cmath>

#include "core/memory.hpp"
#include "core/text.hpp"
#include "io/orbits/elements.hpp"
#include "io/orbits/orbit_formats.hpp"
#include "io/other_columns.hpp"
#include "io/text/table_reader.hpp"

namespace orrery {
namespace {

using namespace elements;

// Where the table has both, a and M fix an ellipse best, and q and tp an orbit near a parabola.
StatedOrbit orbit_of(const Elements& elements, size_t i) {
  using Phase = StatedOrbit::Phase;
  const auto at = [&](Element element) { return elements.at(element, i); };
  const auto either = [](double first, double second) { return std::isnan(first) ? second : first; };
  const double e = at(kEccentricity), from_axis = std::abs(1 - e) * (e > 1 ? std::abs(at(kAxis)) : at(kAxis));
  const bool is_open = e > kNearlyOpen;
  StatedOrbit orbit{
      .pericentre = is_open ? either(at(kPericentre), from_axis) : either(from_axis, at(kPericentre)),
      .eccentricity = e,
      .inclination = at(kInclination),
      .node = at(kNode),
      .argument = either(at(kArgument), at(kPericentreLongitude) - at(kNode)),
      .epoch = at(kEpoch)};
  orbit.phase = at(kMeanAnomaly);
  if (std::isnan(orbit.phase) && !std::isnan(at(kTrueAnomaly))) {
    orbit.phase = at(kTrueAnomaly);
    orbit.phase_is = Phase::TrueAnomaly;
    return orbit;
  }
  orbit.phase = either(orbit.phase, at(kMeanLongitude) - orbit.node - orbit.argument);
  if (!std::isnan(at(kPericentreTime)) && (is_open || std::isnan(orbit.phase))) {
    orbit.epoch = either(orbit.epoch, at(kPericentreTime));
    orbit.phase = orbit.epoch - at(kPericentreTime);
    orbit.phase_is = Phase::DaysSincePericentre;
  }
  return orbit;
}

// With no column of epochs, the mean anomaly and the time of pericentre give each row's, as far as their
// rounding allows. Rows that fit the median get that, at the nearest midnight.
void supply_epochs(const Elements& elements, std::vector<StatedOrbit>& orbits, Notes& notes) {
  std::vector<double> own(orbits.size(), kNoValue), slack(orbits.size()), known;
  for (size_t i = 0; i < orbits.size(); ++i) {
    const StatedOrbit& orbit = orbits[i];
    const double motion = kGaussConstant * std::pow((1 - orbit.eccentricity) / orbit.pericentre, 1.5);
    const double days = std::remainder(elements.at(kMeanAnomaly, i), 2 * std::numbers::pi) / motion;
    own[i] = std::isnan(orbit.epoch) || !elements.has(kEpoch) ? elements.at(kPericentreTime, i) + days
                                                              : orbit.epoch;
    slack[i] = 1 + 2e-3 * std::abs(days) + 1e-4 / motion;
    if (std::isfinite(own[i])) known.push_back(own[i]);
  }
  double common = kJ2000;
  if (!known.empty()) {
    const auto median = known.begin() + std::ssize(known) / 2;
    std::ranges::nth_element(known, median);
    common = std::floor(*median) + 0.5;
  }
  size_t supplied = 0;
  for (size_t i = 0; i < orbits.size(); ++i) {
    if (!std::isnan(orbits[i].epoch)) continue;
    orbits[i].epoch = std::isfinite(own[i]) && std::abs(own[i] - common) > slack[i] ? own[i] : common;
    ++supplied;
  }
  if (supplied == 0) return;
  notes.push_back(
      known.empty()
          ? "The table states no epoch, so J2000 is taken."
          : fmt::format("{} rows state no epoch, so it is found from the other elements.", supplied));
}

// The database lists some bodies whose orbits it does not have.
void leave_out_incomplete(FileContents& contents) {
  const auto is_incomplete = [](const StatedOrbit& orbit) {
    return std::isnan(orbit.pericentre + orbit.inclination + orbit.node + orbit.argument + orbit.phase +
                      orbit.eccentricity);
  };
  std::vector<StatedOrbit>& orbits = contents.orbits;
  const size_t first = std::ranges::find_if(orbits, is_incomplete) - orbits.begin();
  if (first == orbits.size()) return;
  std::vector<uint32_t> whole;
  for (size_t i = 0; i < orbits.size(); ++i) {
    if (!is_incomplete(orbits[i])) whole.push_back(i);
  }
  if (whole.empty()) throw Error("every row lacks one of its orbital elements");
  contents.notes.push_back(fmt::format("{} rows lack an element and are left out; the first is {}.",
                                       orbits.size() - whole.size(), contents.snapshot.describe(first)));
  keep_rows(contents.snapshot, whole);
  std::erase_if(orbits, is_incomplete);
}

}  // namespace

bool is_element_table(const InputFile& file) {
  const std::vector<Line> lines = first_lines(file);
  if (lines.empty() || lines.front().text.starts_with("mass,x,y,z,vx,vy,vz,")) return false;
  try {
    const Columns columns = find_stated_layout(lines, read_titles).columns;
    Row titles;
    for (const Column& column : columns) titles.emplace_back(column.title);
    return names_elements(titles) && !has_field(columns, Field::Vx);
  } catch (const Error&) {
    return false;  // the reader of plain tables will say what is wrong
  }
}

void read_element_table(InputFile& file, const SourceSettings& settings, FileContents& contents) {
  TableLayout layout = find_stated_layout(lines_to_read(file, settings), read_titles);
  const Units solar = parse_units("solar");
  for (Column& column : layout.columns) {
    if (column.field > Field::Mass && column.field <= Field::Vz) column = {.title = column.title};
    if (!column.unknown_unit.empty())
      throw Error(ErrorCode::UnitsNeeded, fmt::format("the unit of {} is not known", excerpt(column.title)));
    if (column.unit_in_si)
      column.scale =
          *column.unit_in_si / solar.in_si(column.field == Field::Mass ? Dimension::Mass : Dimension::Length);
    column.unit_in_si.reset();
  }
  read_table(file, layout, settings, contents);
  Snapshot& bodies = contents.snapshot;
  if (contents.units_origin == UnitsOrigin::File &&
      (bodies.units.length_in_m != solar.length_in_m || bodies.units.mass_in_kg != solar.mass_in_kg)) {
    throw Error(ErrorCode::UnitsNeeded,
                "orbital elements take their units from their titles, as in 'a [km]', not from a comment");
  }
  set_about_the_sun(contents);
  if (!has_field(layout.columns, Field::Kind)) std::ranges::fill(bodies.kind, Kind::Asteroid);
  for (std::string& name : bodies.name) name = std::string(trim(name));

  require_host_memory(static_cast<double>(bodies.size()) * 2 * sizeof(StatedOrbit), "its orbits");
  const Elements elements(layout.columns, bodies);
  contents.orbits.resize(bodies.size());
  for (size_t i = 0; i < bodies.size(); ++i) contents.orbits[i] = orbit_of(elements, i);
  require_clear_columns(layout.columns, elements, !settings.has_own_centre, contents);
  require_no_unread_epoch(layout, lines_to_read(file, settings), elements);
  supply_epochs(elements, contents.orbits, contents.notes);
  leave_out_incomplete(contents);
  note_other_columns(contents);
}

}  // namespace orrery
