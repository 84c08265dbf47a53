#include "io/gadget/parts.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numbers>
#include <numeric>

#include "core/error.hpp"
#include "io/input_file.hpp"
#include "io/notes.hpp"

namespace orrery {
namespace {

namespace fs = std::filesystem;

struct Part {
  fs::path path;
  PartHeader header;
};

bool has_part_number(const fs::path& path) {
  const std::string extension = path.extension().string();
  return extension.size() > 1 && extension.find_first_not_of("0123456789", 1) == std::string::npos;
}

// The parts are NAME.0, NAME.1, ... or NAME.0.hdf5, NAME.1.hdf5, ...
fs::path part_path(fs::path path, int64_t number, int64_t part_count) {
  const fs::path ending = has_part_number(path) ? fs::path() : path.extension();
  if (!ending.empty()) path.replace_extension();
  if (!has_part_number(path)) {
    throw Error(fmt::format(
        "it is one of {} parts, but its name has no part number, as snap.0 or snap.0.hdf5 has", part_count));
  }
  return path.replace_extension(fmt::to_string(number)) += ending;
}

template <class Work>
auto naming_part(const fs::path& part, const fs::path& opened, const Work& work) {
  try {
    return work();
  } catch (const Error& error) {
    if (part == opened) throw;
    throw error.within("its part " + part.filename().string());
  }
}

std::vector<Part> find_parts(const fs::path& path, const PartReader& reader) {
  const PartHeader opened = reader.read_header(path);
  const bool is_whole = std::ranges::all_of(opened.types, [](auto type) { return type.count == type.total; });
  if (opened.part_count <= 1 || is_whole) return {{path, opened}};
  std::vector<Part> parts;
  for (int64_t number = 0; number < opened.part_count; ++number) {
    const fs::path part = part_path(path, number, opened.part_count);
    naming_part(part, path, [&] {
      if (std::error_code ignored; !fs::exists(part, ignored)) {
        throw Error(fmt::format("missing; the snapshot has {} parts", opened.part_count));
      }
      const PartHeader& header = parts.emplace_back(part, reader.read_header(part)).header;
      if (header.time != opened.time || header.types.size() != opened.types.size()) {
        throw Error("it is from another snapshot: its time or its types differ");
      }
    });
  }
  if (std::ranges::count(parts, path, &Part::path) == 0) {
    throw Error(
        fmt::format("its header counts {} parts, and its own number is not among them", opened.part_count));
  }
  return parts;
}

// Tools that cut bodies out of a single file often leave its totals stale, and GADGET accepts that.
// SWIFT's totals count a type that it was told not to write.
void check_totals(const std::vector<Part>& parts, Notes& notes) {
  const auto& stated = parts.front().header.types;
  if (std::ranges::all_of(stated, [](auto type) { return type.total == 0; })) return;
  for (size_t type = 0; type < stated.size(); ++type) {
    uint64_t count = 0;
    for (const Part& part : parts) count += part.header.types[type].count;
    if (count == stated[type].total) continue;
    const std::string mismatch = fmt::format("header counts {} bodies of type {} in all, but {} are stored",
                                             stated[type].total, type, count);
    if (parts.size() > 1 && count > 0) throw Error("its " + mismatch);
    notes.push_back(fmt::format("The {}.", mismatch));
  }
}

// A whole box has the mean density of its universe, less the baryons if they were left out. With h in the
// units of both length and mass, that density is 3 Ω (100 km/s/Mpc)² / (8 π G).
void find_units_of_box(const PartHeader& header, FileContents& contents) {
  contents.likely_units = {"galactic", "Mpc,1e10Msun,km/s"};
  const std::vector<double>& masses = contents.snapshot.mass;
  const double density = std::accumulate(masses.begin(), masses.end(), 0.0) / std::pow(header.box_size, 3);
  for (const std::string_view name : contents.likely_units) {
    const Units units = parse_units(name);
    const double hubble = 100 * units.length_in_m / (1e6 * kParsec);
    const double critical = 3 * hubble * hubble / (8 * std::numbers::pi * units.gravitational_constant());
    const double ratio = density / (header.omega_matter * critical);
    if (!(ratio > 0.7 && ratio < 1.1)) continue;
    contents.snapshot.units = units;
    contents.evidence_for_units =
        fmt::format("the box's mean density shows lengths in {}/h", unit_name(Dimension::Length, units));
  }
}

}  // namespace

uint64_t PartHeader::count() const {
  uint64_t sum = 0;
  for (const Type& type : types) {
    if (type.count > kMaxBodies - sum)
      throw Error(fmt::format("its header counts more than {} bodies", kMaxBodies));
    sum += type.count;
  }
  return sum;
}

bool looks_cosmological(const PartHeader& header, double omega_lambda) {
  return std::abs(header.time * (1 + header.redshift) - 1) < 1e-3 &&
         (header.redshift > 1e-6 || (omega_lambda > 0 && header.box_size > 0));
}

PartHeader read_parts(const fs::path& path, const PartReader& reader, FileContents& contents) {
  const std::vector<Part> parts = find_parts(path, reader);
  check_totals(parts, contents.notes);
  uint64_t count = 0;
  for (const Part& part : parts) count += part.header.count();
  Snapshot& bodies = contents.snapshot;
  allocate_bodies(bodies, count, sizeof(double));

  size_t next = 0;
  for (const Part& part : parts) {
    const size_t first = next;
    for (size_t type = 0; type < part.header.types.size(); ++type) {
      const PartHeader::Type& stated = part.header.types[type];
      std::fill_n(bodies.kind.data() + next, stated.count, kind_of_type(type));
      if (stated.mass != 0) std::fill_n(bodies.mass.data() + next, stated.count, stated.mass);
      next += stated.count;
    }
    if (next > first)
      naming_part(part.path, path, [&] { reader.read_bodies(part.path, part.header, bodies, first); });
  }

  const PartHeader& header = parts.front().header;
  bodies.time = header.time;
  if (parts.size() > 1)
    contents.notes.push_back(fmt::format("Read all {} parts of the snapshot.", parts.size()));
  return header;
}

void describe_run(const PartHeader& header, FileContents& contents, bool units_have_factors) {
  if (header.is_cosmological) {
    note_cosmology(contents, header.scale_factor(), units_have_factors);
    if (contents.units_origin != UnitsOrigin::File) find_units_of_box(header, contents);
  } else {
    note_box(contents, header.box_size);
  }
  note_gas(contents, std::ranges::count(contents.snapshot.kind, Kind::Gas));
}

bool is_named_as_part(const fs::path& path, int64_t part_count) {
  const fs::path name = has_part_number(path) ? path : path.stem();
  const int64_t number =
      has_part_number(name) ? std::strtoll(name.extension().string().c_str() + 1, nullptr, 10) : part_count;
  return number < part_count && part_path(path, number, part_count) == path;
}

bool has_other_parts(const fs::path& path, int64_t part_count) {
  if (!has_part_number(path) && !has_part_number(path.stem())) return false;
  constexpr int64_t kMostTried = 1 << 14;
  for (int64_t number = 0; number < std::min(part_count, kMostTried); ++number) {
    const fs::path part = part_path(path, number, part_count);
    if (std::error_code ignored; part != path && fs::exists(part, ignored)) return true;
  }
  return false;
}

fs::path first_part_if_missing(const fs::path& path) {
  std::error_code ignored;
  if (fs::exists(path, ignored)) return path;
  for (const char* ending : {".0", ".0.hdf5"}) {
    if (const fs::path part = fs::path(path) += ending; fs::exists(part, ignored)) return part;
  }
  return path;
}

}  // namespace orrery
