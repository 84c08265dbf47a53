#include "io/arrays/named_arrays.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/text.hpp"
#include "io/input_file.hpp"
#include "io/other_columns.hpp"
#include "io/text/cells.hpp"
#include "io/text/columns.hpp"
#include "io/text/lines.hpp"

namespace orrery {
namespace {

constexpr size_t kRowsForOrder = 200;

std::string text_at(const ExtraColumn& column, size_t i) {
  return std::visit(
      [&]<class T>(const std::vector<T>& values) {
        if constexpr (std::is_same_v<T, Vec3d>)
          return std::string();
        else
          return fmt::to_string(values[i]);
      },
      column.values);
}

double number_at(const ExtraColumn& column, size_t i) {
  if (const auto* reals = std::get_if<std::vector<double>>(&column.values)) return (*reals)[i];
  if (const auto* integers = std::get_if<std::vector<int64_t>>(&column.values))
    return static_cast<double>((*integers)[i]);
  throw Error(fmt::format("{} holds text, where numbers are needed", excerpt(column.info.name)));
}

void give_titles(NamedArray& array) {
  const size_t width = array.columns.size();
  const bool is_vector = width == 2 || width == 3;
  // A vector's unit, as in pos_pc or "vel [km/s]", goes to each of its columns.
  const size_t mark =
      is_vector ? std::min(array.name.size(), array.name.find_first_of("_ [(")) : array.name.size();
  const std::string rest = array.name.substr(mark);
  const bool has_unit = std::ranges::any_of(std::array{"x", "vx"}, [&](const char* axis) {
    return columns_from_titles({axis + rest}).front().unit_in_si.has_value();
  });
  const std::string key = lower_case(has_unit ? array.name.substr(0, mark) : array.name);
  const bool is_position = is_vector && is_one_of(key, "x r xyz pos position positions coordinates coords");
  const bool is_velocity = is_vector && is_one_of(key, "v vxyz vel vels velocity velocities");
  for (size_t c = 0; c < width; ++c) {
    std::string& title = array.columns[c].info.name;
    title = width == 1 ? array.name : fmt::format("{}_{}", array.name.empty() ? "column" : array.name, c);
    if (is_position || is_velocity) title = fmt::format("{}{}{}", is_velocity ? "v" : "", "xyz"[c], rest);
    if (key == "radii") title = "radius";
    if (key == "kinds") title = "kind";
  }
}

// By the same rules as for a table with no header.
Columns guess_columns(const std::vector<ExtraColumn>& sources, size_t count) {
  std::vector<std::vector<std::string>> texts(std::min(count, kRowsForOrder));
  std::vector<Row> rows;
  for (size_t i = 0; i < texts.size(); ++i) {
    for (const ExtraColumn& source : sources) texts[i].push_back(text_at(source, i));
    rows.emplace_back(texts[i].begin(), texts[i].end());
  }
  try {
    return columns_from_values(rows, false);
  } catch (const Error&) {
    throw Error(ErrorCode::ColumnsNeeded,
                fmt::format("its {} columns have no names, and their order cannot be known", sources.size()),
                {{"Name them, with - for one to skip, as in", "columns", "mass,x,y,z,vx,vy,vz,id"}});
  }
}

void take_ids(const ExtraColumn& source, Snapshot& bodies) {
  std::vector<size_t> without_id;
  for (size_t i = 0; i < bodies.size(); ++i) {
    const std::string text = text_at(source, i);
    const auto id = parse_id(text);
    bodies.id[i] = id.value_or(0);
    if (!id) without_id.push_back(i);
    if (!id || has_leading_zero(text)) bodies.column(kGivenId)[i] = text;
  }
  uint64_t next = std::ranges::max(bodies.id);
  for (const size_t i : without_id) bodies.id[i] = ++next;
}

void take_column(const Column& column, const ExtraColumn& source, Snapshot& bodies) {
  const Field field = column.field;
  const size_t count = bodies.size();
  if (field == Field::Id) return take_ids(source, bodies);
  if (field == Field::Radius) bodies.radius.resize(count);
  if (field == Field::Softening) bodies.softening.resize(count);
  if (field == Field::Name) bodies.name.resize(count);
  for (size_t i = 0; i < count; ++i) {
    const auto number = [&] { return number_at(source, i) * column.scale; };
    const int index = static_cast<int>(field);
    if (field == Field::Mass) bodies.mass[i] = number();
    if (field >= Field::X && field <= Field::Z)
      bodies.position[i][index - static_cast<int>(Field::X)] = number();
    if (field >= Field::Vx && field <= Field::Vz)
      bodies.velocity[i][index - static_cast<int>(Field::Vx)] = number();
    if (field == Field::Radius) bodies.radius[i] = number();
    if (field == Field::Softening) bodies.softening[i] = number();
    if (field == Field::Name) bodies.name[i] = text_at(source, i);
    if (field == Field::Time && i > 0 && number() != bodies.time)
      throw Error("its times differ; a file must hold the bodies at one time");
    if (field == Field::Time) bodies.time = number();
    if (field != Field::Kind) continue;
    const std::string word = text_at(source, i);
    const auto kind = parse_kind(word);
    bodies.kind[i] = kind ? *kind : nearest_kind(word);
    if (!kind) bodies.column(kGivenKind)[i] = word;
  }
}

}  // namespace

size_t row_count(const NamedArray& array) {
  return array.columns.empty()
             ? 0
             : std::visit([](const auto& values) { return values.size(); }, array.columns.front().values);
}

void bodies_from_arrays(std::vector<NamedArray> arrays, const SourceSettings& settings,
                        FileContents& contents) {
  const size_t count = arrays.empty() ? 0 : row_count(arrays.front());
  Snapshot& bodies = contents.snapshot;
  allocate_bodies(bodies, count, 2 * sizeof(double) + sizeof(std::string));
  std::vector<ExtraColumn> sources;
  for (NamedArray& array : arrays) {
    if (row_count(array) != count) {
      throw Error(fmt::format("{} has {} rows, but {} has {}", excerpt(array.name), row_count(array),
                              excerpt(arrays.front().name), count));
    }
    give_titles(array);
    std::ranges::move(array.columns, std::back_inserter(sources));
    if (sources.size() > kMostOtherColumns)
      throw Error(fmt::format("it has more than {} columns", kMostOtherColumns));
  }

  Row titles;
  for (const ExtraColumn& source : sources) titles.emplace_back(source.info.name);
  Columns columns =
      settings.columns == "auto" ? columns_from_titles(titles) : columns_from_setting(settings.columns);
  if (settings.columns == "auto" && arrays.size() == 1) {
    columns = guess_columns(sources, count);
    contents.notes.push_back(
        fmt::format("The columns have no names, and are taken as {}; set the columns to change that.",
                    columns_text(columns)));
  }
  if (columns.size() != sources.size())
    throw Error(ErrorCode::ColumnsNeeded,
                fmt::format("it has {} columns, but {} are named", sources.size(), columns.size()));
  try {
    require_complete(columns);
  } catch (const Error& error) {
    throw Error(error.code(),
                fmt::format("{} among {}", error.cause(), listed({titles.begin(), titles.end()})),
                {{"Name the arrays mass, pos and vel, or name their columns, as in", "columns",
                  "mass,x,y,z,vx,vy,vz"}});
  }
  if (const auto units = units_from_titles(columns)) contents.state_units(*units);
  if (contents.units_origin != UnitsOrigin::File) contents.obstacle = doubt_about_titles(columns);

  for (size_t c = 0; c < columns.size(); ++c) {
    if (columns[c].field == Field::Component) columns[c].field = Field::Unused;
    if (columns[c].field != Field::Unused) take_column(columns[c], sources[c], bodies);
    if (columns[c].is_other() && settings.other_columns)
      bodies.extra.push_back({{free_column_name(bodies, columns[c].title)}, std::move(sources[c].values)});
  }
  note_other_columns(contents);
}

}  // namespace orrery
