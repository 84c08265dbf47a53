#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/arithmetic.hpp"
#include "core/simulation_settings.hpp"
#include "core/text.hpp"
#include "io/atomic_file.hpp"
#include "io/byte_order.hpp"
#include "io/input_file.hpp"
#include "io/other_columns.hpp"
#include "io/tipsy/files_beside.hpp"
#include "io/tipsy/tipsy_format.hpp"
#include "io/tipsy/tipsy_layout.hpp"

namespace orrery {
namespace {

using namespace tipsy;

size_t family_of(Kind kind) { return kind == Kind::Gas ? 0 : kind == Kind::Dark ? 1 : 2; }

std::optional<double> chosen_softening(const Snapshot& snapshot) {
  const auto found = snapshot.settings.find("softening");
  if (found == snapshot.settings.end() || found->second == "auto") return {};
  const double softening = parse_quantity(found->second, Dimension::Length, snapshot.units);
  return softening == 0 ? -0.0 : softening;
}

// Two bodies whose distance single precision would change by over 1%. Each body is compared with as many of
// the next as time allows; files list the stars of a binary together.
std::optional<std::pair<size_t, size_t>> find_spoilt_pair(const Snapshot& snapshot) {
  constexpr size_t kMostPairs = 1 << 22;
  const size_t reach = divide_up(kMostPairs, std::max<size_t>(1, snapshot.size()));
  const std::optional<double> softening = chosen_softening(snapshot);
  for (size_t i = 0; i < snapshot.size(); ++i) {
    const Vec3d a = snapshot.position[i];
    const double softening2 =
        square(softening.value_or(snapshot.softening.empty() ? 0 : snapshot.softening[i]));
    for (size_t j = i + 1; j < snapshot.size() && j <= i + reach; ++j) {
      const Vec3d b = snapshot.position[j];
      const Vec3d error = (a.as<float>() - b.as<float>()).as<double>() - (a - b);
      if (norm2(error) > 1e-4 * (norm2(a - b) + softening2)) return std::pair(i, j);
    }
  }
  return {};
}

// Keeps the start of the file, as a reader will see it.
struct Output {
  AtomicFile& file;
  std::string head;

  void write(std::string_view bytes) {
    head += bytes.substr(0, InputFile::kHeadBytes - head.size());
    file.write(bytes);
  }
};

const std::vector<double>* find_reals(const Snapshot& snapshot, std::string_view name) {
  for (const ExtraColumn& column : snapshot.extra) {
    const auto* values = std::get_if<std::vector<double>>(&column.values);
    if (!name.empty() && column.info.name == name && values != nullptr && !values->empty()) return values;
  }
  return nullptr;
}

// Masses are multiplied by G, so lengths, velocities and times keep their numbers.
void write_family(const Snapshot& snapshot, size_t f, Widths widths, Output& file) {
  const Family& family = kFamilies[f];
  std::array<const std::vector<double>*, 4> others{};
  for (size_t slot = 0; slot < others.size(); ++slot)
    others[slot] = find_reals(snapshot, family.others[slot]);
  const double g = snapshot.units_are_doubtful ? 1 : snapshot.units.gravitational_constant();
  const std::optional<double> softening = chosen_softening(snapshot);
  std::string records(std::min(kRecordsAtOnce, snapshot.size()) * widths.record(family), '\0');
  size_t used = 0;
  for (size_t i = 0; i < snapshot.size(); ++i) {
    if (family_of(snapshot.kind[i]) != f) continue;
    const double mass = g * snapshot.mass[i];
    bool fits = mass == 0 || std::isnormal(static_cast<float>(mass));
    const auto put = [&](double value, size_t width = 4) {
      fits &= std::isfinite(static_cast<float>(value));
      store_real(&records[used], value, width, std::endian::big);
      used += width;
    };
    put(mass);
    for (int axis = 0; axis < 3; ++axis) put(snapshot.position[i][axis], widths.position);
    for (int axis = 0; axis < 3; ++axis) put(snapshot.velocity[i][axis], widths.velocity);
    std::array<double, 5> extras{};
    for (size_t slot = 0; slot < others.size(); ++slot) {
      if (others[slot] != nullptr && std::isfinite((*others[slot])[i])) extras[slot] = (*others[slot])[i];
    }
    // The sign of this slot tells a black hole from a star.
    if (const bool is_hole = snapshot.kind[i] == Kind::BlackHole;
        family.kind == Kind::Star && is_hole != (extras[kFormationTimeSlot] < 0)) {
      extras[kFormationTimeSlot] = is_hole ? -1 : 0;
    }
    extras[family.softening_slot] =
        softening.value_or(snapshot.softening.empty() ? 0 : snapshot.softening[i]);
    extras[family.extra_floats - 1] = snapshot.units_are_doubtful ? 0 : kOwnPotential;
    for (size_t k = 0; k < family.extra_floats; ++k) put(extras[k]);
    if (!fits) {
      file.file.fail(fmt::format("{} is beyond the range of Tipsy's single precision; write .hdf5 or .csv",
                                 snapshot.describe(i)));
    }
    if (used == records.size()) file.write({records.data(), std::exchange(used, 0)});
  }
  file.write({records.data(), used});
}

std::vector<std::string> columns_without_place(const Snapshot& snapshot) {
  std::vector<std::string> names;
  uint64_t number = 0;
  if (std::ranges::any_of(snapshot.id, [&](uint64_t id) { return id != ++number; })) names.emplace_back("id");
  const auto has_place = [](Kind kind) {
    return kind <= Kind::Dark || kind == Kind::Star || kind == Kind::BlackHole;
  };
  if (!std::ranges::all_of(snapshot.kind, has_place)) names.emplace_back("kind");
  for_each_column(snapshot, [&](const ColumnInfo& info, const auto& values) {
    const bool has_slot =
        is_one_of(info.name, "rho temp metals tform") && find_reals(snapshot, info.name) != nullptr;
    if (!values.empty() && !has_slot && !is_one_of(info.name, "id kind mass position velocity softening"))
      names.push_back(info.name);
  });
  return names;
}

Notes notes_on_writing(const Snapshot& snapshot) {
  Notes notes;
  if (const Units& units = snapshot.units; units.is_physical() && !snapshot.units_are_doubtful) {
    const double mass_unit = 1 / units.gravitational_constant();
    notes.push_back(fmt::format(
        "Tipsy is written with G = 1, in units of {}, {} and {} (dKpcUnit = {:.9g}, dMsolUnit = {:.9g}).",
        unit_name(Dimension::Length, units), format_quantity(mass_unit, Dimension::Mass, units),
        unit_name(Dimension::Velocity, units), units.length_in_m / (1e3 * kParsec),
        mass_unit * units.mass_in_kg / kSolarMass));
  }
  std::vector<std::string_view> lost;
  for (const Parameter& parameter : SimulationSettings().parameters()) {
    if (is_numerical_setting(parameter.name) && snapshot.settings.contains(parameter.name))
      lost.push_back(parameter.name);
  }
  if (!lost.empty()) {
    notes.push_back(fmt::format("Tipsy has no place for these settings, which .hdf5 and .csv keep: {}.",
                                fmt::join(lost, ", ")));
  }
  if (const std::vector<std::string> names = columns_without_place(snapshot); !names.empty())
    notes.push_back(
        fmt::format("Tipsy cannot hold these columns, which .hdf5 and .csv keep: {}.", listed(names)));
  if (!std::ranges::is_sorted(snapshot.kind, {}, family_of)) {
    notes.emplace_back(
        "Tipsy lists gas, dark and star bodies in that order, so the order of bodies changes.");
  }
  return notes;
}

}  // namespace

Notes write_tipsy(const Snapshot& snapshot, AtomicFile& file) {
  std::array<uint32_t, 5> counts{static_cast<uint32_t>(snapshot.size()), 3};
  for (const Kind kind : snapshot.kind) ++counts[2 + family_of(kind)];
  std::array<char, kPaddedHeader> header{};
  store(header.data(), snapshot.time, std::endian::big);
  for (size_t k = 0; k < counts.size(); ++k) store(&header[8 + 4 * k], counts[k], std::endian::big);
  Output output{file};
  output.write({header.data(), header.size()});
  const auto spoilt = find_spoilt_pair(snapshot);
  for (size_t f = 0; f < kFamilies.size(); ++f)
    write_family(snapshot, f, spoilt ? Widths{8, 8} : Widths{}, output);
  Notes notes = notes_on_writing(snapshot);
  write_forces(file.path(), output.head, snapshot, notes);
  if (spoilt) {
    notes.push_back(fmt::format(
        "Single precision cannot tell {} and {} apart, so positions and velocities are written in double. "
        "ChaNGa and pynbody need bDoublePos = 1 and bDoubleVel = 1 in their parameter file.",
        snapshot.describe(spoilt->first), snapshot.describe(spoilt->second)));
  }
  return notes;
}

}  // namespace orrery
