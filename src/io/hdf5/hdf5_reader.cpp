// GADGET's layout, as GADGET-4, AREPO, GIZMO and SWIFT write it: a /Header, and a /PartTypeK for each type.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "io/hdf5/hdf5_format.hpp"
#include "io/hdf5/other_datasets.hpp"
#include "io/hdf5/own_group.hpp"
#include "io/hdf5/run_facts.hpp"
#include "io/input_file.hpp"
#include "io/other_columns.hpp"

namespace orrery {
namespace {

namespace fs = std::filesystem;
using hdf5::Dataset;
using hdf5::find_number;
using hdf5::Group;
using hdf5::Names;

std::optional<std::string> find_member(const Group& group, Names names) {
  const auto* found = std::ranges::find_if(names, [&](const char* name) { return group.has(name); });
  return found == names.end() ? std::nullopt : std::optional<std::string>(*found);
}

std::string type_name(size_t type) { return fmt::format("PartType{}", type); }

uint64_t whole_count(double value) {
  if (!(value >= 0 && value <= 0x1p53))
    throw Error(ErrorCode::DamagedFile, fmt::format("its header counts {} bodies", value));
  return static_cast<uint64_t>(value);
}

void require_header(const Group& file) {
  if (file.has("Header")) return;
  if (file.has("AMUSE_INF") || file.has("particles")) {
    throw Error(ErrorCode::UnsupportedFile,
                "it is an AMUSE file, which Orrery does not read. In AMUSE, write the particles with "
                "write_set_to_file(particles, 'bodies.csv', 'csv')");
  }
  if (file.has("Step#0")) {
    throw Error(ErrorCode::UnsupportedFile,
                "it is in the H5Part layout of NBODY6++, which Orrery does not read. Save one step's masses, "
                "positions "
                "and velocities with h5py and numpy.savez, or use the run's text output");
  }
  throw Error(ErrorCode::UnsupportedFile,
              "it is HDF5, but has no /Header group, so it is not a snapshot in GADGET's layout");
}

void read_cosmology(const Group& file, PartHeader& header) {
  const auto a = find_number(file, {"Header"}, {"Scale-factor", "ExpansionFactor"});
  header.redshift = find_number(file, {"Header"}, {"Redshift"}).value_or(1 / a.value_or(1) - 1);
  header.omega_matter = find_number(file, {"Header", "Parameters"}, {"Omega0", "Omega_Matter"}).value_or(0);
  const auto comoving = find_number(file, {"Cosmology", "Parameters", "Header", "RuntimePars"},
                                    {"Cosmological run", "ComovingIntegrationOn"});
  const double lambda =
      find_number(file, {"Header"}, {"OmegaLambda", "Omega_Lambda", "Omega_lambda"}).value_or(0);
  header.is_cosmological =
      comoving ? *comoving != 0 : looks_cosmological(header, lambda) || a.value_or(1) < 1;
}

// Reads the parts of one snapshot.
class SnapshotReader {
 public:
  SnapshotReader(const Group& opened, const fs::path& path, const SourceSettings& settings)
      : root_(opened),
        is_own_(opened.has("Orrery")),
        keeps_others_(settings.other_columns),
        run_(read_header(path)),
        units_(opened, run_.scale_factor()),
        softenings_(opened, run_) {}

  void read(const fs::path& path, FileContents& contents) {
    const PartHeader header =
        read_parts(path,
                   {[this](const fs::path& part) { return read_header(part); },
                    [this](const fs::path& part, const PartHeader& own, Snapshot& bodies, size_t first) {
                      read_bodies(part, own, bodies, first);
                    }},
                   contents);
    if (is_own_) {
      const std::vector<uint32_t> rows = hdf5::read_own_group(root_.group("Orrery"), contents);
      if (keeps_others_) read_others(root_, header, rows, contents.snapshot);
      if (!keeps_others_) contents.snapshot.extra.clear();
    } else {
      units_.apply(root_, contents);
      describe_run(header, contents, units_.has_cosmological_factors());
      hdf5::StatedSoftenings::fill_gaps(contents);
      if (!contents.snapshot.softening.empty()) contents.snapshot.settings["softening_kernel"] = "spline";
      contents.notes.insert(contents.notes.end(), notes_.begin(), notes_.end());
      note_other_columns(contents);
    }
    if (left_out_.empty()) return;
    contents.notes.push_back(fmt::format(
        "Datasets left out, which have no value for each body, cannot be read or are too large: {}.",
        listed({left_out_.begin(), left_out_.end()})));
  }

 private:
  // The datasets say how many bodies there are, since tools that cut some out leave the header as it was.
  PartHeader read_header(const fs::path& path) {
    const Group file = Group::open_file(path);
    require_header(file);
    const Group stated = file.group("Header");
    std::vector<double> counts = stated.numbers("NumPart_ThisFile");
    std::vector<double> totals = stated.numbers("NumPart_Total");
    std::vector<double> masses = stated.numbers("MassTable");
    if (counts.empty()) counts = totals;
    if (counts.size() > kMostTypes)
      throw Error(ErrorCode::DamagedFile, "its /Header has no usable NumPart_ThisFile");
    for (auto* values : {&counts, &totals, &masses}) values->resize(kMostTypes);

    PartHeader header{
        .time = stated.number("Time").value_or(0),
        .box_size = stated.number("BoxSize").value_or(0),
        .part_count = static_cast<int64_t>(whole_count(stated.number("NumFilesPerSnapshot").value_or(1)))};
    read_cosmology(file, header);
    bool was_cut = false;
    for (size_t type = 0; type < kMostTypes; ++type) {
      PartHeader::Type& entry = header.types.emplace_back(0, whole_count(totals[type]), masses[type]);
      if (file.has(type_name(type))) {
        const Group group = file.group(type_name(type));
        // AREPO's Monte Carlo tracers have ids, but no place of their own.
        if (group.has("TracerID")) {
          entry = {};
          continue;
        }
        if (group.has("Coordinates") || (counts[type] > 0 && !group.members().empty())) {
          const Dataset places = group.dataset("Coordinates");
          entry.count = places.value_count() / 3;
          places.require_shape(entry.count, 3);
        }
      }
      was_cut |= entry.count > 0 && static_cast<double>(entry.count) != counts[type];
      if (static_cast<double>(entry.count) != counts[type] && counts[type] != totals[type]) {
        notes_.insert(fmt::format("The header counts {} bodies of type {}, but {} are stored.", counts[type],
                                  type, entry.count));
      }
    }
    const bool is_whole =
        std::ranges::all_of(header.types, [](auto type) { return type.count == type.total; });
    if (header.part_count <= 1 || is_whole || has_other_parts(path, header.part_count)) return header;
    if (!was_cut && is_named_as_part(path, header.part_count)) {
      throw Error(fmt::format(
          "its header counts {} parts, and the others are missing. To read it alone, as a cut-out, "
          "give it a name with no number between dots",
          header.part_count));
    }
    notes_.insert(fmt::format("The header counts {} parts, but {}, so it is read alone, as a cut-out.",
                              std::exchange(header.part_count, 1),
                              was_cut ? "bodies were cut from this file and no other part is there"
                                      : "the file's name has the number of none"));
    return header;
  }

  template <class T>
  void read_quantity(const Dataset& dataset, Dimension dimension, std::span<T> values) {
    dataset.read(values.data(), values.size());
    if (const double factor = units_.factor_for(dataset, dimension); factor != 1) {
      for (T& value : values) value *= factor;
    }
  }

  // SWIFT's black holes pull with their dynamical mass. Beside a mass in the table, zeros only hold a place.
  void read_masses(const Group& group, size_t type, double in_table, std::span<double> masses) {
    const auto name = find_member(group, {"Masses", "Mass", "DynamicalMasses"});
    if (!name && in_table != 0) return;
    read_quantity(group.dataset(name.value_or("Masses")), Dimension::Mass, masses);
    if (in_table == 0) return;
    if (std::ranges::max(masses) == 0) std::ranges::fill(masses, in_table);
    if (std::ranges::any_of(masses, [&](double mass) { return std::abs(mass / in_table - 1) > 1e-6; })) {
      notes_.insert(fmt::format(
          "The masses of type {} are those of its dataset; the header's MassTable differs.", type));
    }
  }

  void read_bodies(const fs::path& path, const PartHeader& header, Snapshot& bodies, const size_t start) {
    const Group file = Group::open_file(path);
    for (size_t type = 0, first = start; type < header.types.size(); first += header.types[type++].count) {
      const size_t count = header.types[type].count;
      if (count == 0) continue;
      const auto rows_of = [&](auto& column) { return std::span(column).subspan(first, count); };
      const Group group = file.group(type_name(type));
      read_quantity(group.dataset("Coordinates"), Dimension::Length, rows_of(bodies.position));
      read_quantity(group.dataset(find_member(group, {"Velocities", "Velocity"}).value_or("Velocities")),
                    Dimension::Velocity, rows_of(bodies.velocity));
      if (group.has("ParticleIDs")) group.dataset("ParticleIDs").read(&bodies.id[first], count);
      read_masses(group, type, header.types[type].mass, rows_of(bodies.mass));
      if (is_own_) continue;
      softenings_.read(group, type, first, count, units_, bodies);
      // SWIFT has the background of a zoom simulation and sink particles where GADGET has discs and bulges.
      if ((type == 2 || type == 3) && hdf5::is_from_swift(file)) {
        std::ranges::fill(rows_of(bodies.kind), type == 2 ? Kind::Dark : Kind::Star);
        if (type == 3) std::ranges::fill(rows_of(bodies.column(kGivenKind)), "sink");
      }
    }
    if (is_own_ || !keeps_others_) return;
    std::vector<uint32_t> rows(header.count());
    std::iota(rows.begin(), rows.end(), start);
    read_others(file, header, rows, bodies);
  }

  void read_others(const Group& file, const PartHeader& header, std::span<const uint32_t> rows,
                   Snapshot& bodies) {
    for (size_t type = 0, first = 0; type < header.types.size(); first += header.types[type++].count) {
      if (const size_t count = header.types[type].count; count > 0)
        hdf5::read_other_datasets(file.group(type_name(type)), rows.subspan(first, count), bodies, left_out_);
    }
  }

  const Group& root_;
  const bool is_own_;
  const bool keeps_others_;
  std::set<std::string> notes_;
  std::set<std::string> left_out_;
  const PartHeader run_;
  hdf5::StatedUnits units_;
  const hdf5::StatedSoftenings softenings_;
};

}  // namespace

bool is_hdf5(const InputFile& file) {
  // The signature may follow a block of the user's, whose size is a power of two.
  const std::string_view head = file.head();
  for (size_t offset = 0; offset < head.size(); offset = std::max<size_t>(512, 2 * offset)) {
    if (head.substr(offset).starts_with("\x89HDF\r\n\x1a\n")) return true;
  }
  return false;
}

Snapshot read_checkpoint_outline(const fs::path& path, std::string_view section) {
  const auto lock = hdf5::lock_library();
  return hdf5::read_outline(Group::open_file(path), section);
}

void read_hdf5(InputFile& file, const SourceSettings& settings, FileContents& contents) {
  const auto lock = hdf5::lock_library();
  const Group root = Group::open_file(file.path());
  if (root.has("Orrery")) hdf5::require_known_version(root.group("Orrery"));
  SnapshotReader(root, file.path(), settings).read(file.path(), contents);
}

}  // namespace orrery
