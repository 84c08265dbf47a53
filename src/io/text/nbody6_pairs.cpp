// A row has the centre of mass, the motion of the first star relative to the second, and the semi-major axis
// and eccentricity of that motion. Versions share widths, so the right reading is the one in which these
// agree.
#include "io/text/nbody6_pairs.hpp"

#include <fmt/format.h>

#include <cmath>

namespace orrery {
namespace {

// Columns count from 0. The relative velocity follows the separation, and the eccentricity follows the axis.
struct Layout {
  size_t width, separation, axis;
};

constexpr auto kLayouts = std::to_array<Layout>({
    {20, 11, 17}, {33, 11, 17}, {21, 11, 18}, {34, 11, 18}, {35, 11, 18}, {37, 21, 34}, {51, 21, 34},
    {43, 21, 40}, {57, 21, 40}, {39, 23, 36}, {53, 23, 36}, {45, 23, 42}, {59, 23, 42}, {45, 29, 42},
    {46, 29, 42}, {59, 29, 42}, {51, 29, 48}, {52, 29, 48}, {65, 29, 48},
});
constexpr size_t kSecondName = 1, kSecondMass = 4;

// The units of the centres, and in their unit of length, those of the separation and the axis.
struct Scale {
  std::string_view units;
  double separation, axis;
};

constexpr double kAuInPc = kAstronomicalUnit / kParsec;
constexpr auto kScales =
    std::to_array<Scale>({{"cluster", kAuInPc, kAuInPc}, {"cluster", 1, kAuInPc}, {"nbody", 1, 1}});

std::string title_of(size_t column) { return fmt::format("column {}", column + 1); }

class Reading {
 public:
  Reading(const Snapshot& pairs, Layout layout, Scale scale)
      : pairs_(&pairs),
        layout_(layout),
        scale_(scale),
        units_(parse_units(scale.units)),
        columns_(layout.width) {
    for (size_t c = 0; c < layout.width; ++c) {
      const std::string title = title_of(c);
      for (const ExtraColumn& column : pairs.extra) {
        if (column.info.name == title) columns_[c] = &std::get<std::vector<double>>(column.values);
      }
    }
    for (size_t k = pairs.size(); k-- > 0;) {
      if (fits(k)) continue;
      first_misfit = k;
      ++misfits;
    }
  }

  const Units& units() const { return units_; }
  double at(size_t column, size_t k) const { return (*columns_[column])[k]; }
  Vec3d separation(size_t k) const { return scale_.separation * vector_at(layout_.separation, k); }
  Vec3d relative_velocity(size_t k) const { return vector_at(layout_.separation + 3, k); }

  size_t misfits = 0, first_misfit = 0;

 private:
  Vec3d vector_at(size_t column, size_t k) const {
    return {at(column, k), at(column + 1, k), at(column + 2, k)};
  }

  // Stellar evolution may have changed the masses a little since the elements were found.
  bool fits(size_t k) const {
    constexpr double kTolerance = 0.05;
    const Vec3d r = separation(k), v = relative_velocity(k);
    const double gm = units_.gravitational_constant() * (pairs_->mass[k] + at(kSecondMass, k));
    const double eccentricity = norm((norm2(v) / gm - 1 / norm(r)) * r - dot(r, v) / gm * v);
    const double distance_over_axis = 2 - norm(r) * norm2(v) / gm;
    return std::abs(distance_over_axis - norm(r) / (scale_.axis * at(layout_.axis, k))) < kTolerance &&
           std::abs(eccentricity - at(layout_.axis + 1, k)) < kTolerance;
  }

  const Snapshot* pairs_;
  Layout layout_;
  Scale scale_;
  Units units_;
  std::vector<const std::vector<double>*> columns_;
};

Reading best_reading(size_t width, FileContents& contents) {
  const Snapshot& pairs = contents.snapshot;
  std::vector<Reading> readings;
  for (const Layout& layout : kLayouts) {
    if (layout.width != width) continue;
    for (const Scale& scale : kScales) readings.emplace_back(pairs, layout, scale);
  }
  std::ranges::stable_sort(readings, {}, &Reading::misfits);
  const Reading& best = readings.front();
  const std::string misfit =
      fmt::format("the separation and speed of binary {} do not fit its semi-major axis and eccentricity",
                  best.first_misfit + 1);
  if (2 * best.misfits >= pairs.size() || 2 * readings[1].misfits < pairs.size()) {
    throw Error(
        ErrorCode::UnsupportedFile,
        fmt::format("{} in just one of the known layouts of {} columns. Export both stars of each to a table",
                    misfit, width));
  }
  if (best.misfits > 0)
    contents.notes.push_back(fmt::format("Warning: {}. That holds for {} in all.", misfit, best.misfits));
  return best;
}

}  // namespace

Columns columns_of_pairs(size_t width) {
  if (std::ranges::count(kLayouts, width, &Layout::width) == 0) {
    throw Error(
        ErrorCode::UnsupportedFile,
        fmt::format(
            "no known version of NBODY6++ lists binaries in {} columns. Export both stars of each to a table",
            width));
  }
  Columns columns = columns_from_setting("id,-,-,m,-,x,y,z,vx,vy,vz");
  columns.resize(width);
  const auto want = [&](size_t first, size_t count) {
    for (size_t c = first; c < first + count; ++c)
      columns[c] = {.title = title_of(c), .must_be_number = true};
  };
  want(kSecondName, 1);
  want(kSecondMass, 1);
  for (const Layout& layout : kLayouts) {
    if (layout.width != width) continue;
    want(layout.separation, 6);
    want(layout.axis, 2);
  }
  return columns;
}

void split_pairs(size_t width, FileContents& contents) {
  const Snapshot& pairs = contents.snapshot;
  const Reading reading = best_reading(width, contents);
  Snapshot stars;
  stars.units = reading.units();
  stars.resize(2 * pairs.size());
  for (size_t k = 0; k < pairs.size(); ++k) {
    const double name = reading.at(kSecondName, k), mass = reading.at(kSecondMass, k);
    if (!(name >= 0 && name < 0x1p53))
      throw Error(ErrorCode::DamagedFile, fmt::format("binary {} has a star named {}", k + 1, name));
    for (const size_t i : {2 * k, 2 * k + 1}) {
      const bool is_first = i == 2 * k;
      const double lever = (is_first ? mass : -pairs.mass[k]) / (pairs.mass[k] + mass);
      stars.id[i] = is_first ? pairs.id[k] : static_cast<uint64_t>(name);
      stars.mass[i] = is_first ? pairs.mass[k] : mass;
      stars.position[i] = pairs.position[k] + lever * reading.separation(k);
      stars.velocity[i] = pairs.velocity[k] + lever * reading.relative_velocity(k);
    }
  }
  contents.snapshot = std::move(stars);
  contents.evidence_for_units = "the orbits of its binaries fit them";
}

}  // namespace orrery
