// GADGET's layout, as GADGET-4, AREPO, GIZMO and SWIFT write it: a /Header, and a /PartTypeK for each type.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "io/gadget/parts.hpp"
#include "io/hdf5/hdf5_format.hpp"
#include "io/hdf5/own_group.hpp"
#include "io/input_file.hpp"

namespace orrery {
namespace {

using hdf5::Group;
using Names = std::initializer_list<const char*>;

// The codes keep the same facts under different names, in different groups.
std::optional<double> find_number(const Group& file, Names groups, Names attributes) {
  for (const char* group : groups) {
    if (!file.has(group)) continue;
    for (const char* attribute : attributes) {
      if (const auto value = file.group(group).number(attribute)) return value;
    }
  }
  return {};
}

std::optional<std::string> find_member(const Group& group, Names names) {
  const auto* found = std::ranges::find_if(names, [&](const char* name) { return group.has(name); });
  return found == names.end() ? std::nullopt : std::optional<std::string>(*found);
}

std::string type_name(size_t type) { return fmt::format("PartType{}", type); }

uint64_t whole_count(double value) {
  if (!(value >= 0 && value <= 0x1p53)) throw Error(fmt::format("its header counts {} bodies", value));
  return static_cast<uint64_t>(value);
}

// AREPO's Monte Carlo tracers have ids, but no place of their own.
bool holds_no_bodies(const Group& file, size_t type) {
  return file.has(type_name(type)) && file.group(type_name(type)).has("TracerID");
}

PartHeader read_header(const std::filesystem::path& path) {
  const Group file = Group::open_file(path);
  if (!file.has("Header"))
    throw Error("it is HDF5, but has no /Header group, so it is not a snapshot in GADGET's layout");
  const Group stated = file.group("Header");
  std::vector<double> counts = stated.numbers("NumPart_ThisFile");
  std::vector<double> totals = stated.numbers("NumPart_Total");
  std::vector<double> masses = stated.numbers("MassTable");
  if (counts.empty()) counts = totals;
  if (counts.empty() || counts.size() > kMostTypes) throw Error("its /Header has no usable NumPart_ThisFile");
  totals.resize(counts.size());
  masses.resize(counts.size());

  PartHeader header{
      .time = stated.number("Time").value_or(0),
      .redshift = stated.number("Redshift").value_or(0),
      .box_size = stated.number("BoxSize").value_or(0),
      .part_count = static_cast<int64_t>(whole_count(stated.number("NumFilesPerSnapshot").value_or(1)))};
  const auto comoving =
      find_number(file, {"Cosmology", "Parameters", "Header"}, {"Cosmological run", "ComovingIntegrationOn"});
  const double lambda = find_number(file, {"Header"}, {"OmegaLambda", "Omega_Lambda"}).value_or(0);
  header.is_cosmological = comoving ? *comoving != 0 : looks_cosmological(header, lambda);
  for (size_t type = 0; type < counts.size(); ++type) {
    PartHeader::Type& entry = header.types.emplace_back();
    if (holds_no_bodies(file, type)) continue;
    entry = {whole_count(counts[type]), whole_count(totals[type]), masses[type]};
    const bool has_places = file.has(type_name(type)) && file.group(type_name(type)).has("Coordinates");
    if (entry.count > 0 || has_places)
      file.group(type_name(type)).dataset("Coordinates").require_shape(entry.count, 3);
  }
  return header;
}

void read_bodies(const std::filesystem::path& path, const PartHeader& header, Snapshot& bodies,
                 size_t first) {
  const Group file = Group::open_file(path);
  for (size_t type = 0; type < header.types.size(); first += header.types[type++].count) {
    const size_t count = header.types[type].count;
    if (count == 0) continue;
    const Group group = file.group(type_name(type));
    group.dataset("Coordinates").read(&bodies.position[first], count);
    group.dataset(find_member(group, {"Velocities", "Velocity"}).value_or("Velocities"))
        .read(&bodies.velocity[first], count);
    if (group.has("ParticleIDs")) group.dataset("ParticleIDs").read(&bodies.id[first], count);
    // As in GADGET, the table wins. SWIFT's black holes pull with their dynamical mass.
    if (header.types[type].mass == 0) {
      const auto masses = find_member(group, {"Masses", "Mass", "DynamicalMasses"});
      group.dataset(masses.value_or("Masses")).read(&bodies.mass[first], count);
    }
    if (group.has("Softenings")) {
      bodies.softening.resize(bodies.size());
      group.dataset("Softenings").read(&bodies.softening[first], count);
    }
  }
}

void read_units(const Group& file, FileContents& contents) {
  const Names groups{"Units", "Parameters", "Header"};
  const auto cm =
      find_number(file, groups, {"UnitLength_in_cm", "UnitLength_In_CGS", "Unit length in cgs (U_L)"});
  const auto grams =
      find_number(file, groups, {"UnitMass_in_g", "UnitMass_In_CGS", "Unit mass in cgs (U_M)"});
  const auto seconds = find_number(file, groups, {"UnitTime_in_s", "Unit time in cgs (U_t)"});
  auto speed = find_number(file, groups, {"UnitVelocity_in_cm_per_s", "UnitVelocity_In_CGS"});
  if (!speed && cm && seconds) speed = *cm / *seconds;
  // A run may set its own G, most often 1. Zero stands for Newton's.
  auto own_g = find_number(file, groups, {"GravityConstantInternal", "Gravitational_Constant_In_Code_Inits"});
  if (!own_g && file.has("PhysicalConstants"))
    own_g = find_number(file.group("PhysicalConstants"), {"InternalUnits"}, {"newton_G"});
  const double g = own_g.value_or(0);

  if (!cm || !grams || !speed) {
    if (g == 1) contents.state_units({});
    return;
  }
  Units units = make_units(*cm / 1e2, *grams / 1e3, *speed / 1e2);
  const double excess = g / units.gravitational_constant();
  if (g > 0 && std::abs(excess - 1) > 0.01) {
    units = g == 1 ? Units{}
                   : make_units(units.length_in_m, units.mass_in_kg * excess, units.velocity_in_m_per_s);
    if (g != 1)
      contents.notes.push_back(
          fmt::format("The file's run set G to {:.6g}, so its unit of mass is scaled to match.", g));
  }
  contents.state_units(units);
}

// The Plummer softening of one type, from the parameters of the run that wrote the file.
std::optional<double> type_softening(const Group& file, size_t type) {
  if (file.has("Parameters")) {
    const Group parameters = file.group("Parameters");
    for (const char* word : {"Class", "Type"}) {
      const auto slot = parameters.number(fmt::format("Softening{}OfPartType{}", word, type));
      if (slot) return parameters.number(fmt::format("SofteningComoving{}{}", word, *slot));
    }
  }
  // GIZMO states where its spline kernel ends.
  constexpr double kSplinePerPlummer = 2.8;
  const std::vector<double> extents =
      file.group("Header").numbers("Fixed_ForceSoftening_Keplerian_Kernel_Extent");
  return type < extents.size() ? std::optional(extents[type] / kSplinePerPlummer) : std::nullopt;
}

void read_softenings(const Group& file, Snapshot& bodies) {
  std::array<double, kStandardTypes> by_type{};
  for (size_t type = 0; type < kStandardTypes; ++type) by_type[type] = type_softening(file, type).value_or(0);
  if (bodies.softening.empty() && std::ranges::max(by_type) > 0) {
    bodies.softening.resize(bodies.size());
    for (size_t i = 0; i < bodies.size(); ++i) bodies.softening[i] = by_type[type_of_kind(bodies.kind[i])];
  }
}

}  // namespace

bool is_hdf5(const InputFile& file) {
  // The signature may follow a block of the user's, whose size is a power of two.
  const std::string_view head = file.head();
  for (size_t offset = 0; offset < head.size(); offset = std::max<size_t>(512, 2 * offset)) {
    if (head.substr(offset).starts_with("\x89HDF\r\n\x1a\n")) return true;
  }
  return false;
}

void read_hdf5(InputFile& file, const SourceSettings& /*settings*/, FileContents& contents) {
  const auto lock = hdf5::lock_library();
  const Group root = Group::open_file(file.path());
  const bool is_own = root.has("Orrery");
  if (is_own) hdf5::require_known_version(root.group("Orrery"));
  read_parts(file.path(), {read_header, read_bodies}, contents);
  if (is_own) return hdf5::read_own_group(root.group("Orrery"), contents);
  read_units(root, contents);
  read_softenings(root, contents.snapshot);
}

}  // namespace orrery
