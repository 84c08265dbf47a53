#include "io/text/columns.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <set>

#include "core/names.hpp"
#include "core/text.hpp"
#include "io/text/cells.hpp"
#include "io/text/lines.hpp"

namespace orrery {
namespace {

struct FieldInfo {
  std::string_view name;
  std::string_view other_spellings;  // lower case, letters and digits only
  Dimension dimension = Dimension::None;
};

// In the order of Field.
constexpr auto kFields = std::to_array<FieldInfo>({
    {"mass", "m masses particlemass", Dimension::Mass},
    {"x", "posx xpos rx positionx xposition particlepositionx coordx x1", Dimension::Length},
    {"y", "posy ypos ry positiony yposition particlepositiony coordy x2", Dimension::Length},
    {"z", "posz zpos rz positionz zposition particlepositionz coordz x3", Dimension::Length},
    {"vx", "velx xvel velocityx xvelocity particlevelocityx xdot dxdt v1", Dimension::Velocity},
    {"vy", "vely yvel velocityy yvelocity particlevelocityy ydot dydt v2", Dimension::Velocity},
    {"vz", "velz zvel velocityz zvelocity particlevelocityz zdot dzdt v3", Dimension::Velocity},
    {"radius", "", Dimension::Length},
    {"softening", "eps epsilon soft", Dimension::Length},
    {"time", "t", Dimension::Time},
    {"id", "ids particleid particleids iord"},
    {"component", ""},
    {"kind", "type parttype"},
    {"name", "names body label object planet"},
    {"-", ""},
});

Dimension dimension_of(Field field) { return kFields.at(static_cast<size_t>(field)).dimension; }

Field find_field(std::string_view title) {
  std::string key = lower_case(title);
  std::erase_if(key, [](char c) { return !(c >= 'a' && c <= 'z') && !(c >= '0' && c <= '9'); });
  for (size_t k = 0; k < kFields.size(); ++k) {
    if (key == kFields[k].name || is_one_of(key, kFields[k].other_spellings)) return static_cast<Field>(k);
  }
  return Field::Unused;
}

// Letter case is free in every other unit, but astropy means milliparsecs by this one.
bool has_ambiguous_mpc(std::string_view unit) {
  const size_t at = unit.find("mpc");
  return at != std::string_view::npos && (at == 0 || unit[at - 1] != 'k');
}

Column column_from_title(std::string_view title) {
  Column column{.field = find_field(title), .title = std::string(title)};
  if (column.field != Field::Unused || title.size() > 100) return column;
  // The unit follows a bracket, as in "x [kpc]", or some other mark, as in "x_kpc".
  for (size_t at = 1; at < title.size(); ++at) {
    const bool is_bracket = title[at] == '[' || title[at] == '(';
    if (!is_bracket && title[at] != '_' && title[at] != ' ' && title[at] != '/') continue;
    const Field field = find_field(title.substr(0, at));
    if (field == Field::Unused) continue;
    std::string_view rest = title.substr(at + 1);
    const std::string_view unit = take_until(rest, "])");
    if (!is_bracket && !parse_title_unit(unit, dimension_of(field))) continue;
    column.field = field;
    column.set_unit(unit);
    break;
  }
  return column;
}

// What the first rows hold in one column.
struct Values {
  static constexpr int kEqualMasses = 3;  // the greatest likeness

  std::vector<double> numbers;
  bool is_text = false;

  bool could_be_masses() const { return std::ranges::min(numbers) >= 0 && std::ranges::max(numbers) > 0; }

  // Several columns can be free of negative numbers; masses are also rarely zero, and often equal.
  int likeness_to_masses() const {
    if (!could_be_masses()) return 0;
    const auto [least, most] = std::ranges::minmax(numbers);
    return 1 + (least > 0) + (least == most && numbers.size() > 2);
  }

  bool is_of_the_size_of(const Values& other) const {
    const double ratio = std::ranges::max(numbers) / std::ranges::max(other.numbers);
    return ratio > 1.0 / 3 && ratio < 3;
  }

  bool is_placeholder() const {
    return numbers.front() <= 0 && numbers.size() > 1 &&
           std::ranges::min(numbers) == std::ranges::max(numbers);
  }

  // Whole numbers that differ, or a placeholder such as -1.
  bool could_be_ids() const {
    const std::set<double> distinct(numbers.begin(), numbers.end());
    return std::ranges::all_of(numbers, [](double value) { return value == std::floor(value); }) &&
           (distinct.size() == numbers.size() || (distinct.size() == 1 && numbers.front() <= 0));
  }
};

}  // namespace

Error columns_needed(std::string cause) {
  return {ErrorCode::ColumnsNeeded,
          std::move(cause),
          {{"Name the columns in a header row, or, with - for one to skip, as in", "columns",
            "mass,x,y,z,vx,vy,vz"}}};
}

std::optional<Kind> parse_kind(std::string_view cell, bool decimal_comma) {
  const std::string word = lower_case(cell);
  for (int k = 0; k < kKindCount; ++k) {
    if (word == kind_name(static_cast<Kind>(k))) return static_cast<Kind>(k);
  }
  if (is_one_of(word, "dm halo")) return Kind::Dark;
  if (word == "disk") return Kind::Disc;
  if (is_one_of(word, "bh blackhole black_hole") || word == "black hole") return Kind::BlackHole;
  const auto type = parse_whole(cell, decimal_comma);
  if (type && *type <= static_cast<uint64_t>(Kind::BlackHole)) return static_cast<Kind>(*type);
  return {};
}

Kind nearest_kind(std::string_view cell) { return lower_case(cell) == "moon" ? Kind::Planet : Kind::Star; }

std::optional<double> parse_title_unit(std::string_view text, Dimension dimension) {
  if (const auto size = parse_unit(text, dimension)) return size;
  const size_t length = text.size();
  for (const std::string_view power : {"**-1", "^-1", "^{-1}", "-1"}) {
    if (text.size() == length && text.ends_with(power)) text.remove_suffix(power.size());
  }
  // "km_s" and "kmps" are how "km/s" is spelt where a slash is not allowed.
  static constexpr std::array<std::string_view, 4> kPer{"_per_", " per ", "_", "p"},
      kTimes{" * ", "*", ".", " "};
  for (const std::string_view mark : text.size() == length ? kPer : kTimes) {
    const size_t at = text.rfind(mark);
    if (at == std::string_view::npos) continue;
    const std::string with_slash = fmt::format("{}/{}", text.substr(0, at), text.substr(at + mark.size()));
    if (const auto size = parse_unit(with_slash, dimension)) return size;
  }
  return {};
}

void Column::set_unit(std::string_view unit) {
  if (unit.empty() || dimension_of(field) == Dimension::None) return;
  unit_in_si = has_ambiguous_mpc(unit) ? std::nullopt : parse_title_unit(unit, dimension_of(field));
  if (!unit_in_si) unknown_unit = unit;
}

std::string_view field_name(Field field) { return kFields.at(static_cast<size_t>(field)).name; }

bool has_field(const Columns& columns, Field field) {
  return std::ranges::count(columns, field, &Column::field) > 0;
}

Columns columns_from_titles(const Row& titles) {
  Columns columns;
  for (const std::string_view title : titles) columns.push_back(column_from_title(title));
  // Among titles in lower case, a capital T is a temperature, and a Z beside the z is a metallicity.
  const bool has_lower_case = std::ranges::any_of(columns, [](const Column& column) {
    return column.field == Field::X && column.title.find('x') != std::string::npos;
  });
  for (Column& column : columns) {
    const std::string word = column.title.substr(0, column.title.find_first_of(" [("));
    const bool is_abundance =
        is_one_of(word, "X Y Z") && std::ranges::count(columns, column.field, &Column::field) > 1;
    if (has_lower_case && (word == "T" || is_abundance) && !column.unit_in_si)
      column = {.title = column.title};
  }
  // Of "body" and "name", or "type" and "kind", the proper title wins.
  for (const Field field : {Field::Id, Field::Kind, Field::Name}) {
    const auto is_proper = [&](const Column& column) {
      return lower_case(column.title) == field_name(field);
    };
    auto kept = std::ranges::find_if(columns, is_proper);
    if (kept == columns.end()) kept = std::ranges::find(columns, field, &Column::field);
    for (auto column = columns.begin(); column != columns.end(); ++column) {
      if (column->field == field && column != kept) column->field = Field::Unused;
    }
  }
  return columns;
}

Columns columns_from_setting(std::string_view setting) {
  Row titles;
  split_cells(setting, setting.find(',') == std::string_view::npos ? ' ' : ',', titles);
  Columns columns = columns_from_titles(titles);
  for (const Column& column : columns) {
    if (column.field == Field::Unused) find_by_name(kFields, column.title, "column");
  }
  return columns;
}

Columns columns_from_values(std::span<const Row> rows, bool decimal_comma) {
  const size_t width = rows.front().size();
  std::vector<Values> values(width);
  for (size_t c = 0; c < width; ++c) {
    values[c].is_text = !parse_number(rows.front()[c], decimal_comma);
    for (const Row& row : rows) {
      const auto number = row.size() == width ? parse_number(row[c], decimal_comma) : std::nullopt;
      if (number && std::isfinite(*number)) values[c].numbers.push_back(*number);
    }
    if (values[c].numbers.empty()) values[c].numbers.push_back(0);
  }

  Columns columns(width);
  std::vector<size_t> numeric;
  for (size_t c = 0; c < width; ++c) {
    if (!values[c].is_text) numeric.push_back(c);
    if (values[c].is_text && has_field(columns, Field::Name))
      columns[c].title = fmt::format("column_{}", c + 1);
    if (values[c].is_text && !has_field(columns, Field::Name)) columns[c].field = Field::Name;
  }
  const size_t numbers = numeric.size();
  const bool has_ids =
      numbers == 8 && values[numeric[0]].could_be_ids() && values[numeric[1]].could_be_masses();
  if (has_ids) {
    if (!values[numeric[0]].is_placeholder()) columns[numeric[0]].field = Field::Id;
    numeric.erase(numeric.begin());
  }
  const int first = numeric.size() == 7 ? values[numeric.front()].likeness_to_masses() : 0;
  const int last = numeric.size() == 7 ? values[numeric.back()].likeness_to_masses() : 0;
  // In x,y,z,mass,vx,vy,vz from a box, x could hold masses too.
  const int fourth = numeric.size() == 7 ? values[numeric[3]].likeness_to_masses() : 0;
  const auto is_like_x = [&](size_t k) { return values[numeric[k]].is_of_the_size_of(values[numeric[0]]); };
  const bool could_be_box = first > last && first != Values::kEqualMasses && fourth > 0 && rows.size() > 8 &&
                            is_like_x(1) && is_like_x(2) && !is_like_x(3);
  if (first == last || could_be_box || (fourth == Values::kEqualMasses && fourth > std::max(first, last)) ||
      (has_ids && first < last)) {
    throw columns_needed(
        fmt::format("it has no header, and the order of its {} columns of numbers cannot be known", numbers));
  }
  if (first < last) std::ranges::rotate(numeric, numeric.end() - 1);
  for (size_t k = 0; k < numeric.size(); ++k) columns[numeric[k]].field = static_cast<Field>(k);
  return columns;
}

void require_complete(const Columns& columns) {
  // A flat system has neither z nor vz.
  const bool is_flat = !has_field(columns, Field::Z) && !has_field(columns, Field::Vz);
  for (int k = 0; k < static_cast<int>(Field::Unused); ++k) {
    const auto field = static_cast<Field>(k);
    const auto count = std::ranges::count(columns, field, &Column::field);
    const bool is_needed = field <= Field::Vz && !(is_flat && (field == Field::Z || field == Field::Vz));
    if (count > 1 || (count == 0 && is_needed)) {
      throw columns_needed(fmt::format("it has {} for {}", count > 1 ? "more than one column" : "no column",
                                       field_name(field)));
    }
  }
}

std::optional<Units> units_from_titles(Columns& columns) {
  const auto stated = [&](Dimension dimension) -> std::optional<double> {
    for (const Field field : {Field::Mass, Field::X, Field::Y, Field::Z, Field::Vx, Field::Vy, Field::Vz}) {
      const auto column = std::ranges::find(columns, field, &Column::field);
      if (dimension_of(field) == dimension && column != columns.end() && column->unit_in_si)
        return column->unit_in_si;
    }
    return {};
  };
  const auto length = stated(Dimension::Length), mass = stated(Dimension::Mass),
             speed = stated(Dimension::Velocity);
  const bool is_known = std::ranges::all_of(columns, &std::string::empty, &Column::unknown_unit);
  const auto units =
      is_known && length && mass && speed ? std::optional(make_units(*length, *mass, *speed)) : std::nullopt;
  for (Column& column : columns) {
    const Dimension dimension = dimension_of(column.field);
    const auto base = units ? units->in_si(dimension) : stated(dimension);
    if (column.unit_in_si && base) column.scale = *column.unit_in_si / *base;
  }
  return units;
}

std::optional<Error> doubt_about_titles(const Columns& columns) {
  std::vector<std::string> with_units;
  for (const Column& column : columns) {
    if (has_ambiguous_mpc(column.unknown_unit)) {
      return Error(ErrorCode::UnitsNeeded,
                   fmt::format("the unit of {} is ambiguous: mpc may be megaparsecs or, as in astropy, "
                               "milliparsecs. Write Mpc or 0.001pc",
                               excerpt(column.title)),
                   {{"Or state all three units, as in", "units", "0.001pc,Msun,km/s"}});
    }
    if (column.unit_in_si || !column.unknown_unit.empty()) with_units.push_back(excerpt(column.title));
  }
  if (with_units.empty()) return {};
  return Error(ErrorCode::UnitsNeeded,
               fmt::format("the header's units ({}) do not give a known length, mass and velocity",
                           fmt::join(with_units, ", ")),
               {{"State all three, as in", "units", "au,kg,km/s"}});
}

std::string columns_text(const Columns& columns) {
  std::string text;
  for (const Column& column : columns)
    text += fmt::format("{}{}", text.empty() ? "" : ",", field_name(column.field));
  return text;
}

}  // namespace orrery
