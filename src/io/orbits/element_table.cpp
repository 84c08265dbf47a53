// A table whose header names orbital elements, as JPL's small-body database writes them or people do.
#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "core/memory.hpp"
#include "core/text.hpp"
#include "io/orbits/orbit_formats.hpp"
#include "io/other_columns.hpp"
#include "io/text/table_reader.hpp"

namespace orrery {
namespace {

// Angles come first.
enum Element : size_t {
  kInclination,
  kNode,
  kArgument,
  kPericentreLongitude,
  kMeanAnomaly,
  kTrueAnomaly,
  kMeanLongitude,
  kAxis,
  kPericentre,
  kEccentricity,
  kEpoch,
  kPericentreTime,
  kElementCount
};

struct Spellings {
  std::string_view exact;  // where letter case tells two things apart
  std::string_view loose;  // lower case, letters only
};

constexpr std::array<Spellings, kElementCount> kSpellings{{
    {"", "i in inc incl inclination"},
    {"Omega OMEGA Ω", "om node raan lan longnode ascendingnode longitudeofascendingnode"},
    {"omega ω", "w peri argperi argp argument argumentofperihelion argumentofpericentre argumentofperiapsis"},
    {"ϖ", "varpi pomega longperi longitudeofperihelion"},
    {"M", "ma meananomaly"},
    {"f", "ta nu trueanomaly"},
    {"L", "lambda meanlongitude"},
    {"a A", "sma semimajoraxis"},
    {"q", "qr perihelion periheliondist periheliondistance pericentre pericenter"},
    {"e E", "ec ecc eccentricity"},
    {"", "epoch epochjd epochmjd epochtdb jd jdtdb mjd"},
    {"", "tp tptdb tperi periheliontime"},
}};

struct Title {
  std::string_view name, unit;
};

// "a [au]", "i (deg)" or "node_deg".
Title split_title(std::string_view title) {
  if (title.find_first_of("[(") != std::string_view::npos) {
    const std::string_view name = trim(take_until(title, "[("));
    return {name, trim(take_until(title, "])"))};
  }
  const size_t mark = title.find_last_of("_ ");
  if (mark != std::string_view::npos && is_one_of(lower_case(title.substr(mark + 1)), "deg rad au km"))
    return {title.substr(0, mark), title.substr(mark + 1)};
  return {title};
}

Element element_of(std::string_view title) {
  const std::string_view name = split_title(title).name;
  std::string key = lower_case(name);
  std::erase_if(key,
                [](char letter) { return letter == '_' || letter == ' ' || letter == '-' || letter == '.'; });
  const auto found = std::ranges::find_if(kSpellings, [&](Spellings words) {
    return is_one_of(name, words.exact) || is_one_of(key, words.loose);
  });
  return static_cast<Element>(found - kSpellings.begin());
}

bool is_full_name(std::string_view title) {
  return is_one_of(lower_case(title), "full_name fullname") || lower_case(title) == "full name";
}

// Of two columns for one element, such as epoch and epoch_mjd, the first is used. But a lone capital gives
// way: beside "ma", M is the mass.
Columns read_titles(const Row& titles) {
  Columns columns = columns_from_titles(titles);
  std::array<bool, kElementCount> seen{};
  const bool has_full_names = std::ranges::any_of(titles, is_full_name);
  for (Column& column : columns) {
    const Element element = element_of(column.title);
    const bool gives_way =
        is_one_of(column.title, "A E M L") && std::ranges::count(titles, element, element_of) > 1;
    if (element < kElementCount && !gives_way && !(column.field == Field::Mass && column.unit_in_si)) {
      column = {.title = column.title, .must_be_number = !std::exchange(seen[element], true)};
    } else if (has_full_names && (is_full_name(column.title) || column.field == Field::Name)) {
      column.field = is_full_name(column.title) ? Field::Name : Field::Unused;
    } else if (lower_case(column.title) == "spkid" && !has_field(columns, Field::Id)) {
      column.field = Field::Id;
    } else if (column.field == Field::Time) {
      column = {.title = column.title};
    }
  }
  return columns;
}

// Each element's values, in radians, au and Julian days. Empty where the table has no such column.
class Elements {
 public:
  // Takes its columns out of the bodies.
  Elements(const Columns& columns, Snapshot& bodies) {
    bool states_angles = false;
    for (const Column& column : columns) {
      if (!column.must_be_number) continue;
      const Element element = element_of(column.title);
      const auto source = std::ranges::find_if(
          bodies.extra, [&](const auto& one) { return one.info.name == cell_to_text(column.title); });
      if (source == bodies.extra.end() || source->values.index() != 0)
        throw Error(fmt::format("two columns are named {}", excerpt(column.title)));
      values_[element] = std::move(std::get<0>(source->values));
      bodies.extra.erase(source);
      const std::string_view unit = split_title(column.title).unit;
      convert(element, column.title, unit);
      states_angles |= element < kAxis && !unit.empty();
    }
    if (!states_angles) require_degrees();
  }

  bool has(Element element) const { return !values_[element].empty(); }
  double at(Element element, size_t i) const { return has(element) ? values_[element][i] : kNoValue; }

 private:
  void convert(Element element, std::string_view title, std::string_view unit) {
    double factor = 1;
    if (element < kAxis) {
      const std::string word = lower_case(unit);
      const bool is_degrees = word.empty() || word.starts_with("deg") || word == "°";
      factor = is_degrees ? kRadiansPerDegree : word.starts_with("rad") ? 1 : 0;
    } else if (element < kEccentricity && !unit.empty()) {
      factor = parse_title_unit(unit, Dimension::Length).value_or(0) / kAstronomicalUnit;
    }
    if (factor == 0)
      throw Error(ErrorCode::UnitsNeeded, fmt::format("the unit of {} is not known", excerpt(title)));
    for (double& value : values_[element]) {
      value *= factor;
      if (element < kEpoch || !(value < 1e6)) continue;
      constexpr double kModifiedStart = 2400000.5;
      if (value < 1e4 || value > 1e5)
        throw Error(
            fmt::format("{} is {}, which is no Julian date and no modified one", excerpt(title), value));
      value += kModifiedStart;
    }
  }

  void require_degrees() const {
    size_t turned = 0;
    for (size_t element = 0; element < kAxis; ++element) {
      for (const double angle : values_[element]) {
        if (std::abs(angle) > 6.3 * kRadiansPerDegree) return;
        turned += element != kInclination && std::abs(angle) > 0;
      }
    }
    if (turned < 3) return;
    throw Error(ErrorCode::UnitsNeeded,
                "none of its angles is above 2π, so they may be in radians. Put [deg] or [rad] after each "
                "angle's title");
  }

  std::array<std::vector<double>, kElementCount> values_;
};

void require_elements(const Elements& elements) {
  const auto require = [](bool holds, std::string_view what) {
    if (!holds)
      throw Error(ErrorCode::ColumnsNeeded, fmt::format("its orbital elements have no column for {}", what));
  };
  require(elements.has(kInclination), "the inclination (i)");
  require(elements.has(kNode), "the longitude of the ascending node (node or om)");
  require(elements.has(kArgument) || elements.has(kPericentreLongitude),
          "the argument of pericentre (peri or w)");
  require(elements.has(kMeanAnomaly) || elements.has(kTrueAnomaly) || elements.has(kMeanLongitude) ||
              elements.has(kPericentreTime),
          "the place on the orbit (M, ma, true_anomaly or tp)");
}

// Where the table has both, a and M fix an ellipse best, and q and tp an orbit near a parabola.
StatedOrbit orbit_of(const Elements& elements, size_t i) {
  using Phase = StatedOrbit::Phase;
  const auto at = [&](Element element) { return elements.at(element, i); };
  const auto either = [](double first, double second) { return std::isnan(first) ? second : first; };
  const double e = at(kEccentricity), from_axis = std::abs(1 - e) * (e > 1 ? std::abs(at(kAxis)) : at(kAxis));
  const bool is_open = e > 0.98;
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
  constexpr double kGaussConstant = 0.01720209895;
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

bool names_elements(const Row& titles) {
  const auto has = [&](Element element) { return std::ranges::count(titles, element, element_of) > 0; };
  return has(kEccentricity) && (has(kAxis) || has(kPericentre)) && has(kInclination);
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
  require_elements(elements);
  contents.orbits.resize(bodies.size());
  for (size_t i = 0; i < bodies.size(); ++i) contents.orbits[i] = orbit_of(elements, i);
  supply_epochs(elements, contents.orbits, contents.notes);
  leave_out_incomplete(contents);
  note_other_columns(contents);
}

}  // namespace orrery
