#include "driver/run/diagnostics_log.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstring>

#include "core/error.hpp"
#include "io/atomic_file.hpp"

namespace orrery {
namespace {

constexpr std::string_view kHeader =
    "time,steps,bodies,mass,kinetic_energy,potential_energy,energy,energy_error,momentum_error,"
    "angular_momentum_error,virial_ratio,center_x,center_y,center_z,momentum_x,momentum_y,momentum_z,"
    "angular_momentum_x,angular_momentum_y,angular_momentum_z\n";

std::string rows_before(const std::filesystem::path& path, double end) {
  std::ifstream file(path, std::ios::binary);
  std::string rows;
  // A last row with no line end was cut off.
  for (std::string row; std::getline(file, row) && !file.eof();) {
    double time = 0;
    const bool has_time = std::from_chars(row.data(), row.data() + row.size(), time).ec == std::errc();
    if (has_time && time < end) rows += row + '\n';
  }
  return rows;
}

std::string cells(Vec3d vector) { return fmt::format("{},{},{}", vector.x, vector.y, vector.z); }

}  // namespace

DiagnosticsLog::DiagnosticsLog(std::filesystem::path path, double keep_before, bool overwrite)
    : path_(std::move(path)) {
  write_file(path_, std::string(kHeader) + rows_before(path_, keep_before), overwrite);
  file_.open(path_, std::ios::binary | std::ios::app);
}

int64_t DiagnosticsLog::count_rows(const std::filesystem::path& path) {
  return std::ranges::count(rows_before(path, INFINITY), '\n');
}

void DiagnosticsLog::add(const Health& health, int64_t steps, size_t bodies) {
  const Diagnostics& now = health.now;
  const std::array scalars{now.mass,
                           now.kinetic_energy,
                           now.potential_energy,
                           now.energy(),
                           health.energy_error,
                           health.momentum_error,
                           health.angular_momentum_error,
                           now.virial_ratio()};
  file_ << fmt::format("{},{},{},{},{},{},{}\n", now.time, steps, bodies, fmt::join(scalars, ","),
                       cells(now.center_of_mass), cells(now.momentum), cells(now.angular_momentum))
        << std::flush;
  if (!file_)
    throw Error(ErrorCode::CannotWrite,
                fmt::format("cannot write {}: {}", path_.string(), std::strerror(errno)));
}

}  // namespace orrery
