#include <fmt/format.h>

#include <array>

#include "core/error.hpp"
#include "io/atomic_file.hpp"
#include "io/gadget/parts.hpp"
#include "io/hdf5/hdf5_format.hpp"
#include "io/hdf5/other_datasets.hpp"
#include "io/hdf5/own_group.hpp"

namespace orrery {
namespace {

using hdf5::Checksum;
using hdf5::Group;

constexpr size_t kRowsAtOnce = 1 << 15;

// N-body units are written as GADGET does it: the usual sizes, and G set to 1.
void write_units(Group& group) {
  group.set("UnitLength_in_cm", kGalacticUnits.length_in_m * 1e2);
  group.set("UnitMass_in_g", kGalacticUnits.mass_in_kg * 1e3);
  group.set("UnitVelocity_in_cm_per_s", kGalacticUnits.velocity_in_m_per_s * 1e2);
}

// No HubbleParam, with which pynbody would apply cosmological factors.
void write_header(Group& file, const std::vector<uint32_t>& counts, double time, bool is_physical) {
  Group header = file.add_group("Header");
  header.set("NumPart_ThisFile", counts);
  header.set("NumPart_Total", counts);
  header.set("NumPart_Total_HighWord", std::vector<uint32_t>(kStandardTypes));
  header.set("MassTable", std::vector<double>(kStandardTypes));
  header.set("Time", time);
  header.set("Redshift", 0.0);
  header.set("BoxSize", 0.0);
  header.set("NumFilesPerSnapshot", int32_t{1});
  header.set("Flag_DoublePrecision", int32_t{1});
  header.set("Flag_Entropy_ICs", int32_t{0});
  Group parameters = file.add_group("Parameters");
  parameters.set("ComovingIntegrationOn", int32_t{0});
  parameters.set("GravityConstantInternal", is_physical ? 0.0 : 1.0);
  for (Group* group : {&header, &parameters}) {
    write_units(*group);
    group->set("Time_GYR", time * kGalacticUnits.in_si(Dimension::Time) / (1e9 * kYear));
  }
}

// In the words that pynbody looks for.
void describe_unit(hdf5::Dataset& dataset, Dimension dimension) {
  constexpr std::array kUnitNames{"no unit", "U_L [cm]", "U_M [g]", "U_V [cm/s]"};
  constexpr std::array kCgsPerSi{1.0, 1e2, 1e3, 1e2};
  const auto row = static_cast<size_t>(dimension);
  dataset.set_text("VarDescription", fmt::format("In {}", kUnitNames.at(row)));
  dataset.set("CGSConversionFactor", kGalacticUnits.in_si(dimension) * kCgsPerSi.at(row));
  dataset.set("aexp-scale-exponent", 0.0);
  dataset.set("h-scale-exponent", 0.0);
}

// Writes the bodies of one type, which may lie scattered through the snapshot.
struct TypeWriter {
  const Snapshot& snapshot;
  Group group;
  size_t type;
  size_t count;
  size_t first;  // among the bodies of all types, in the file's order
  Checksum& checksum;

  template <class T>
  void write(const std::string& name, const std::vector<T>& column, Dimension dimension = {},
             Checksum::Column tag = {}) {
    const double factor = conversion_factor(dimension, snapshot.units, hdf5::public_units(snapshot.units));
    hdf5::Dataset dataset = group.add_dataset(name, hdf5::row_type(column.data()), count);
    describe_unit(dataset, dimension);
    std::vector<T> rows(std::min(count, kRowsAtOnce));
    for (size_t done = 0, i = 0; done < count;) {
      const size_t wanted = std::min(rows.size(), count - done);
      for (size_t k = 0; k < wanted; ++i) {
        if (type_of_kind(snapshot.kind[i]) == type) rows[k++] = column[i];
      }
      if constexpr (!std::is_integral_v<T>) {
        for (size_t k = 0; k < wanted; ++k) rows[k] *= factor;
        checksum.add(tag, rows.data(), first + done, wanted);
      }
      dataset.write(rows.data(), done, wanted);
      done += wanted;
    }
    dataset.close();
  }
};

void write_contents(Group& file, const Snapshot& snapshot) {
  std::vector<uint32_t> counts(kStandardTypes);
  for (const Kind kind : snapshot.kind) ++counts[type_of_kind(kind)];
  const double time =
      snapshot.time * conversion_factor(Dimension::Time, snapshot.units, hdf5::public_units(snapshot.units));
  write_header(file, counts, time, snapshot.units.is_physical());

  Checksum checksum;
  checksum.add(Checksum::kTime, &time, 0, 1);
  for (size_t type = 0, first = 0; type < kStandardTypes; first += counts[type++]) {
    if (counts[type] == 0) continue;
    TypeWriter writer{snapshot, file.add_group(fmt::format("PartType{}", type)), type, counts[type], first,
                      checksum};
    writer.write("Coordinates", snapshot.position, Dimension::Length, Checksum::kPosition);
    writer.write("Velocities", snapshot.velocity, Dimension::Velocity, Checksum::kVelocity);
    writer.write("Masses", snapshot.mass, Dimension::Mass, Checksum::kMass);
    writer.write("ParticleIDs", snapshot.id);
    hdf5::write_other_datasets(writer.group, type, snapshot);
  }
  hdf5::write_own_group(file, snapshot, checksum);
}

}  // namespace

Notes write_hdf5(const Snapshot& snapshot, AtomicFile& file) {
  const auto lock = hdf5::lock_library();
  try {
    Group root = Group::create_file(file.temporary_path());
    write_contents(root, snapshot);
    root.close();
  } catch (const Error& error) {
    file.fail(error.what());
  }
  return {};
}

}  // namespace orrery
