// A table of JPL's Horizons is one body's vectors or elements at many dates, between $$SOE and $$EOE. The
// first date is taken. The body's GM and radius stand only in the free text above. A file may hold several
// tables.
#include "io/text/horizons.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <charconv>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/orbits/orbit_formats.hpp"
#include "io/text/cells.hpp"
#include "io/text/lines.hpp"

namespace orrery {
namespace {

constexpr size_t kNone = std::string_view::npos;
constexpr size_t kMostTables = 10000;

std::optional<double> leading_number(std::string_view text) {
  text = trim(text);
  double value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

double power_of_ten_in(std::string_view text) {
  const size_t at = text.find("10^");
  return at == kNone ? 1 : std::pow(10.0, leading_number(text.substr(at + 3)).value_or(0));
}

// The number after `label`, in the forms "GM= 62.6", "GM, km^3/s^2 = 398600.4", "GM (10^11 km^3/s^2) = 1.327"
// and "Radius (km) = 6.96(10^5)". Lines have two such entries side by side.
std::optional<double> find_property(std::string_view line, std::string_view label) {
  const size_t start = line.find(label);
  const size_t equals = line.find('=', start);
  if (equals == kNone || (start > 0 && line[start - 1] != ' ')) return {};
  const std::string_view title = line.substr(start + label.size(), equals - start - label.size());
  if (title.find("sigma") != kNone || (!trim(title).empty() && title.find("km") == kNone)) return {};
  std::string_view rest = trim(line.substr(equals + 1));
  std::string value(rest.substr(0, std::min(rest.find("  "), rest.find("+-"))));
  std::erase(value, ',');
  const auto number = leading_number(value);
  if (!number || *number < 0) return {};
  const bool has_power = value.find("10^") < value.find_first_of("ABCDFGHIJKLMNOPQRSTUVWYZ");
  return *number * power_of_ten_in(title) * (has_power ? power_of_ten_in(value) : 1);
}

// In kilograms, from "Mass (10^20 kg ) = 893.3", "Mass x10^22 (kg) = 1.307" or "Mass (10^20 kg) = 1.08
// (10^-4)".
std::optional<double> find_mass(std::string_view line) {
  const size_t start = line.find("Mass"), sign = line.find_first_of("=~", start);
  if (sign == kNone || (start > 0 && !line.substr(0, start).ends_with("  "))) return {};
  const std::string_view title = line.substr(start + 4, sign - start - 4);
  if (title.find_first_not_of(" ,()x*^-0123456789kg") != kNone || title.find('g') == kNone) return {};
  std::string_view value = line.substr(std::min(line.size(), line.find_first_not_of("=~ ", sign)));
  value = value.substr(0, value.find("  "));
  const auto number = leading_number(value);
  if (!number || *number < 0) return {};
  return *number * power_of_ten_in(title) * power_of_ten_in(value) * (title.find("kg") == kNone ? 1e-3 : 1);
}

// Horizons numbers the Sun 10, and planets, moons and their barycentres below 1000.
std::optional<double> number_of(std::string_view body) {
  const size_t bracket = body.rfind(" (");
  return bracket == kNone ? std::nullopt : parse_number(body.substr(bracket + 2, body.size() - bracket - 3));
}

std::string name_of(std::string_view body) { return std::string(body.substr(0, body.rfind(" ("))); }

// In km^3/s^2, from DE440 and the ephemerides of the moons. 1 to 9 are the planets with their moons.
std::optional<double> known_gm(std::string_view body) {
  constexpr auto kKnown = std::to_array<std::pair<int, double>>(
      {{1, 22031.868551},   {2, 324858.592},   {3, 403503.235502},   {4, 42828.375816},  {5, 126712764.1},
       {6, 37940584.8418},  {7, 5794556.4},    {8, 6836527.10058},   {9, 975.5},         {10, kSunsGm},
       {199, 22031.868551}, {299, 324858.592}, {399, 398600.435507}, {301, 4902.800118}, {499, 42828.3736},
       {599, 126686532},    {699, 37931206},   {799, 5793951},       {899, 6835100},     {999, 869.6}});
  const auto found = std::ranges::find_if(kKnown, [&](auto row) { return number_of(body) == row.first; });
  return found == kKnown.end() ? std::nullopt : std::optional(found->second);
}

bool is_barycentre(std::string_view body) { return lower_case(body).find("barycenter") != kNone; }

// "Earth (399)   {source: DE441}" without its source.
std::string without_source(std::string_view text) { return std::string(trim(take_until(text, "{"))); }

struct Table {
  std::string target, centre, site, frame, plane, units, type;
  std::optional<double> gm;            // km^3/s^2
  std::optional<double> mass;          // kg
  std::optional<double> radius;        // km
  std::optional<double> keplerian_gm;  // of the two bodies of an orbit, in km^3/s^2
  std::vector<std::string> titles;
  std::vector<std::string> first_record;
  bool has_first_record_ended = false;

  void read_preamble(std::string_view line) {
    std::string_view value = line;
    const std::string_view key = trim(take_until(value, ":"));
    if (key == "Target body name") target = without_source(value);
    if (key == "Center body name") centre = without_source(value);
    if (key == "Center-site name") site = trim(value);
    if (key == "Reference frame") frame = trim(value);
    if (key == "Coordinate systm") plane = trim(value);
    if (key == "Output units") units = trim(take_until(value, ","));
    if (key == "Output type") type = trim(value);
    if (!target.empty() && key.starts_with("JD") && line.find(',') != kNone) {
      while (!line.empty()) titles.emplace_back(trim(take_until(line, ",")));
    }
    if (key == "Keplerian GM" || key == "System GM") {
      const bool is_in_au = lower_case(value).find("au^3") != kNone;
      keplerian_gm = leading_number(value).value_or(0) *
                     (is_in_au ? std::pow(kAstronomicalUnit / 1e3, 3) / (kDay * kDay) : 1);
      return;
    }
    if (!mass) mass = find_mass(line);
    // The notes under one table come before the next one's preamble, but state no GM.
    if (const auto found = find_property(line, "GM")) gm = gm.value_or(*found);
    const std::string lowered = lower_case(line);
    for (const std::string_view label : {"mean radius", "radius", "rad"}) {
      const bool is_whole_body =
          label == "mean radius" || trim(lowered).starts_with("radius") || line.find("RAD=") != kNone;
      if (!radius && is_whole_body) radius = find_property(lowered, label);
    }
  }

  // A record starts with its date, or is one line of columns.
  void read_record(std::string_view line) {
    const bool starts_record = line.find("A.D.") != kNone || line.find("B.C.") != kNone || !titles.empty();
    has_first_record_ended = has_first_record_ended || (starts_record && !first_record.empty());
    if (!has_first_record_ended && !trim(line).empty() && first_record.size() < 8)
      first_record.emplace_back(line);
  }

  // From its column, or from a pair such as "W = 7.3E+01".
  std::optional<double> element(std::string_view label) const {
    if (!titles.empty()) {
      const std::vector<std::string_view> row = cells_of(first_record.front(), ',');
      const size_t column = std::ranges::find(titles, label) - titles.begin();
      return column < std::min(row.size(), titles.size()) ? parse_number(row[column]) : std::nullopt;
    }
    std::string text = fmt::to_string(fmt::join(first_record.begin() + 1, first_record.end(), " "));
    std::ranges::replace(text, '=', ' ');
    const std::vector<std::string_view> cells = cells_of(text);
    const auto found = std::ranges::find(cells, label);
    if (cells.end() - found > 1) return parse_number(found[1]);
    // Without labels, the twelve numbers are in this order.
    const std::vector<std::string_view> order = cells_of("EC QR IN OM W Tp N MA TA A AD PR");
    if (numbers_of(text).size() != order.size()) return {};
    return parse_number(cells[std::ranges::find(order, label) - order.begin()]);
  }

  // Position and velocity, from comma-separated columns, from "X =..." pairs, or from bare numbers.
  std::vector<double> state() const {
    std::vector<std::string_view> cells;
    std::string text;
    if (!titles.empty()) {
      std::vector<std::string_view> row;
      split_cells(first_record.front(), ',', row);
      for (const std::string_view wanted : {"X", "Y", "Z", "VX", "VY", "VZ"}) {
        const size_t column = std::ranges::find(titles, wanted) - titles.begin();
        if (column < std::min(row.size(), titles.size())) cells.push_back(row[column]);
      }
    } else {
      for (size_t k = 1; k < std::min<size_t>(3, first_record.size()); ++k) text += first_record[k] + " ";
      std::ranges::replace(text, '=', ' ');
      split_cells(text, ' ', cells);
      std::erase_if(cells, [](std::string_view cell) { return is_one_of(cell, "X Y Z VX VY VZ XYZ :"); });
    }
    std::vector<double> numbers;
    for (const std::string_view cell : cells) {
      const auto number = parse_number(cell);
      if (!number) break;
      numbers.push_back(*number);
    }
    return numbers;
  }
};

Units table_units(const Table& table) {
  if (table.units == "AU-D") return {kAstronomicalUnit, kSolarMass, kAstronomicalUnit / kDay};
  if (table.units == "KM-S") return {1e3, 1, 1e3};
  if (table.units == "KM-D") return {1e3, 1, 1e3 / kDay};
  throw Error(fmt::format("its output units are {}, not AU-D, KM-S or KM-D", excerpt(table.units)));
}

Kind kind_of(std::string_view body) {
  const auto number = number_of(body);
  return number == 10 ? Kind::Star : number && *number >= 0 && *number < 1000 ? Kind::Planet : Kind::Asteroid;
}

StatedOrbit orbit_of(const Table& table, double epoch) {
  const auto element = [&](std::string_view label) {
    if (const auto value = table.element(label)) return *value;
    throw Error(fmt::format("the table of elements for {} has no {}", excerpt(table.target), label));
  };
  return {.pericentre = element("QR"),
          .eccentricity = element("EC"),
          .inclination = element("IN") * kRadiansPerDegree,
          .node = element("OM") * kRadiansPerDegree,
          .argument = element("W") * kRadiansPerDegree,
          .phase = element("TA") * kRadiansPerDegree,
          .phase_is = StatedOrbit::Phase::TrueAnomaly,
          .epoch = epoch};
}

Centre centre_of(const Table& table, bool has_elements, double own_gm) {
  const std::string axes = lower_case(table.frame + " " + table.plane);
  Centre centre{.name = name_of(table.centre), .is_sun = number_of(table.centre) == 10};
  const bool is_off_centre = !table.site.empty() && table.site != "BODY CENTER";
  if (!is_off_centre && !is_barycentre(table.centre)) centre.gm = known_gm(table.centre).value_or(0);
  // Elements mean what the table's own GM makes of them.
  if (has_elements && table.keplerian_gm > own_gm && !centre.is_sun) centre.gm = *table.keplerian_gm - own_gm;
  if (axes.find("ecliptic") == kNone) centre.plane = Centre::Plane::Equator;
  if (axes.find("body") != kNone || axes.find("iau_") != kNone || axes.find("1950") != kNone)
    centre.plane = Centre::Plane::Other;
  return centre;
}

// Names every body that lacks a mass.
void ask_for_masses(FileContents& system) {
  if (system.without_mass.empty()) return;
  system.obstacle.emplace(fmt::format(
      "Horizons gives no GM for {}. Add a line such as 'GM = 62.6' (in km^3/s^2; 0 for a massless body) "
      "above {} table",
      fmt::join(system.without_mass, ", "), system.without_mass.size() == 1 ? "its" : "each one's"));
}

FileContents contents_of(const Table& table) {
  const bool has_elements = table.type.find("osculating elements") != kNone && !table.first_record.empty();
  std::vector<double> state(has_elements ? 6 : 0);
  if (!has_elements && !table.first_record.empty() &&
      (table.type.empty() || table.type.find("cartesian states") != kNone))
    state = table.state();
  const auto epoch = table.first_record.empty() ? std::nullopt : leading_number(table.first_record.front());
  if (state.size() != 6 || !epoch) {
    throw Error(fmt::format(
        "the table for {} has no positions and velocities; ask Horizons for a vector table of type 2",
        excerpt(table.target)));
  }
  FileContents contents;
  const Units units = table_units(table);
  contents.state_units(units);
  std::optional<double> gm = table.gm;
  if (!gm && table.mass) gm = *table.mass * kNewtonsConstant / 1e9;
  if (!gm && is_barycentre(table.target)) gm = known_gm(table.target);
  Snapshot& body = contents.snapshot;
  body.add(gm.value_or(0) * 1e9 / kNewtonsConstant / units.mass_in_kg, {state[0], state[1], state[2]},
           {state[3], state[4], state[5]}, kind_of(table.target));
  body.radius = {table.radius.value_or(0) * 1e3 / units.length_in_m};
  body.name = {name_of(table.target)};
  contents.centre = centre_of(table, has_elements, gm.value_or(0));
  if (has_elements) contents.orbits = {orbit_of(table, *epoch)};
  if (!gm && !has_elements) contents.without_mass = body.name;
  ask_for_masses(contents);

  const std::string& first_line = table.first_record.front();
  const bool is_universal =
      first_line.find(" UT") != kNone || (!table.titles.empty() && table.titles.front().ends_with("UT"));
  const bool is_off_centre = !table.site.empty() && table.site != "BODY CENTER";
  // Elements of different epochs can be brought to one.
  contents.reference_frame = fmt::format(
      "{}, centre {}{}, frame {}{}",
      has_elements ? "elements" : fmt::format("epoch JD {} {}", *epoch, is_universal ? "UT" : "TDB"),
      table.centre, is_off_centre ? " at " + table.site : "", table.frame,
      table.plane.empty() ? "" : " " + table.plane);
  return contents;
}

}  // namespace

bool is_horizons(const InputFile& file) {
  const bool is_json = trim(file.head()).starts_with('{');
  return std::ranges::any_of(first_lines(file), [&](const Line& line) {
    const std::string_view text = trim(line.text);
    return text == "$$SOE" || text.starts_with("Target body name:") ||
           (line.number == 2 && line.text.starts_with(" Revised: ")) ||
           (is_json && text.find("$$SOE") != kNone);
  });
}

void join_horizons(FileContents& system, const FileContents& more) {
  Snapshot& bodies = system.snapshot;
  const Snapshot& added = more.snapshot;
  if (system.orbits.empty() != more.orbits.empty())
    throw Error("tables of vectors and tables of elements cannot be put together; ask Horizons for one type");
  // A mismatch matters more than a missing mass, and stays the obstacle.
  const bool had_mismatch = system.obstacle && system.obstacle->code() == ErrorCode::BadValue;
  std::ranges::copy(more.without_mass, std::back_inserter(system.without_mass));
  if (!had_mismatch) ask_for_masses(system);
  const auto object = [&](const std::string& reason) {
    if (!system.obstacle || system.obstacle->code() != ErrorCode::BadValue)
      system.obstacle.emplace(ErrorCode::BadValue, reason);
  };
  if (bodies.size() + added.size() > kMostTables)
    throw Error(fmt::format("there are more than {} tables", kMostTables));
  if (more.reference_frame != system.reference_frame) {
    object(fmt::format("the Horizons tables do not match: {} has {}, but {} has {}", bodies.name.front(),
                       system.reference_frame, added.name.front(), more.reference_frame));
  }
  if (more.obstacle && more.obstacle->code() == ErrorCode::BadValue) object(more.obstacle->cause());
  const auto factor = [&](Dimension dimension) {
    return conversion_factor(dimension, added.units, bodies.units);
  };
  for (size_t i = 0; i < added.size(); ++i) {
    if (std::ranges::count(bodies.name, added.name[i]) > 0)
      object(fmt::format("{} has two Horizons tables", added.name[i]));
    bodies.add(added.mass[i] * factor(Dimension::Mass), added.position[i] * factor(Dimension::Length),
               added.velocity[i] * factor(Dimension::Velocity), added.kind[i]);
    bodies.name.back() = added.name[i];
    bodies.radius.back() = added.radius[i] * factor(Dimension::Length);
    if (!more.orbits.empty())
      system.orbits.emplace_back(more.orbits[i]).pericentre *= factor(Dimension::Length);
  }
}

void read_horizons(InputFile& file, const SourceSettings& /*settings*/, FileContents& contents) {
  if (trim(file.head()).starts_with('{')) throw Error("it is Horizons' JSON reply; ask for format=text");
  std::optional<FileContents> system;
  Table table;
  bool in_records = false;
  for_each_line_block(file, [&](std::span<const Line> lines) {
    for (const Line& line : lines) {
      const std::string_view text = trim(line.text);
      if (text == "$$SOE") {
        in_records = true;
      } else if (text == "$$EOE") {
        if (system) join_horizons(*system, contents_of(table));
        if (!system) system = contents_of(table);
        table = {};
        in_records = false;
      } else if (in_records) {
        table.read_record(text);
      } else {
        table.read_preamble(text);
      }
    }
  });
  if (!system && table.target.empty())
    throw Error("the file is cut off: it has no Horizons table, from $$SOE to $$EOE");
  if (!system || in_records || !table.target.empty()) {
    throw Error(
        fmt::format("the file is cut off: the Horizons table for {} has no $$EOE", excerpt(table.target)));
  }
  system->format = contents.format;
  contents = std::move(*system);
  contents.notes.push_back(fmt::format("Each table's first date is taken{}: {}.",
                                       contents.orbits.empty() ? ", as time 0" : "",
                                       contents.reference_frame));
}

}  // namespace orrery
