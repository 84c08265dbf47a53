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

template <class Visit>
void for_each_row(const std::filesystem::path& path, const Visit& visit) {
  std::ifstream file(path, std::ios::binary);
  std::string row;
  if (!std::getline(file, row) || !row.starts_with(kHeader.substr(0, kHeader.find("kinetic")))) return;
  // A last row with no line end was cut off.
  while (std::getline(file, row) && !file.eof()) {
    double time = 0;
    if (std::from_chars(row.data(), row.data() + row.size(), time).ec == std::errc()) visit(time, row);
  }
}

void keep_rows_before(const std::filesystem::path& path, double end, bool overwrite) {
  std::string text(kHeader);
  for_each_row(path, [&](double time, const std::string& row) {
    if (time < end) text += row + '\n';
  });
  write_file(path, text, overwrite);
}

std::string cells(Vec3d vector) { return fmt::format("{},{},{}", vector.x, vector.y, vector.z); }

}  // namespace

DiagnosticsLog::DiagnosticsLog(std::filesystem::path path, double keep_before, bool overwrite)
    : path_(std::move(path)) {
  keep_rows_before(path_, keep_before, overwrite);
  file_.open(path_, std::ios::binary | std::ios::app);
}

std::vector<double> DiagnosticsLog::times_in(const std::filesystem::path& path) {
  std::vector<double> times;
  for_each_row(path, [&](double time, const std::string& /*row*/) { times.push_back(time); });
  return times;
}

void DiagnosticsLog::cut_after(const std::filesystem::path& path, double time) {
  keep_rows_before(path, std::nextafter(time, INFINITY), true);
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
