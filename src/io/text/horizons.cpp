// A vector table of JPL's Horizons is one body at many dates, between $$SOE and $$EOE. The first date is
// taken. The body's GM and radius stand only in the free text above. A file may hold several tables.
#include "io/text/horizons.hpp"

#include <fmt/format.h>

#include <array>
#include <charconv>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"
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

// "Earth (399)   {source: DE441}" without its source.
std::string without_source(std::string_view text) { return std::string(trim(take_until(text, "{"))); }

struct Table {
  std::string target, centre, site, frame, plane, units, type;
  std::optional<double> gm;      // km^3/s^2
  std::optional<double> radius;  // km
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
    if (!has_first_record_ended && !trim(line).empty()) first_record.emplace_back(line);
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

// Horizons numbers the Sun 10, and planets, moons and their barycentres below 1000.
void name_body(Snapshot& body, std::string_view target) {
  const size_t bracket = target.rfind(" (");
  const auto number =
      bracket == kNone ? std::nullopt : parse_number(target.substr(bracket + 2, target.size() - bracket - 3));
  const bool is_major = number && *number >= 0 && *number < 1000;
  body.name = {std::string(target.substr(0, bracket))};
  body.kind = {number == 10 ? Kind::Star : is_major ? Kind::Planet : Kind::Asteroid};
}

FileContents contents_of(const Table& table) {
  const std::vector<double> state = table.first_record.empty() ? std::vector<double>() : table.state();
  const auto epoch = table.first_record.empty() ? std::nullopt : leading_number(table.first_record.front());
  if (state.size() != 6 || !epoch || (!table.type.empty() && table.type.find("cartesian states") == kNone)) {
    throw Error(fmt::format(
        "the table for {} has no positions and velocities; ask Horizons for a vector table of type 2",
        excerpt(table.target)));
  }
  FileContents contents;
  const Units units = table_units(table);
  contents.state_units(units);
  Snapshot& body = contents.snapshot;
  body.add(table.gm.value_or(0) * 1e9 / kNewtonsConstant / units.mass_in_kg, {state[0], state[1], state[2]},
           {state[3], state[4], state[5]});
  body.radius = {table.radius.value_or(0) * 1e3 / units.length_in_m};
  name_body(body, table.target);

  const std::string& first_line = table.first_record.front();
  const bool is_universal =
      first_line.find(" UT") != kNone || (!table.titles.empty() && table.titles.front().ends_with("UT"));
  const bool is_off_centre = !table.site.empty() && table.site != "BODY CENTER";
  contents.reference_frame = fmt::format(
      "epoch JD {} {}, centre {}{}, frame {}{}", *epoch, is_universal ? "UT" : "TDB", table.centre,
      is_off_centre ? " at " + table.site : "", table.frame, table.plane.empty() ? "" : " " + table.plane);
  if (!table.gm) {
    contents.obstacle.emplace(fmt::format(
        "Horizons gives no GM for {}. Add a line such as 'GM = 62.6' (in km^3/s^2; 0 for a massless body) "
        "above its table",
        body.name.front()));
  }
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
  const auto object = [&](std::string reason) {
    if (!system.obstacle) system.obstacle.emplace(std::move(reason));
  };
  if (bodies.size() + added.size() > kMostTables)
    throw Error(fmt::format("there are more than {} tables", kMostTables));
  if (more.reference_frame != system.reference_frame) {
    object(fmt::format("the Horizons tables do not match: {} has {}, but {} has {}", bodies.name.front(),
                       system.reference_frame, added.name.front(), more.reference_frame));
  }
  if (!system.obstacle) system.obstacle = more.obstacle;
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
  contents.notes.push_back(
      fmt::format("Each table's first date is taken, as time 0: {}.", contents.reference_frame));
}

}  // namespace orrery
