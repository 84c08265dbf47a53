#include "io/gadget/parts.hpp"

#include <algorithm>
#include <cmath>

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
void check_totals(const std::vector<Part>& parts, Notes& notes) {
  const auto& stated = parts.front().header.types;
  if (std::ranges::all_of(stated, [](auto type) { return type.total == 0; })) return;
  for (size_t type = 0; type < stated.size(); ++type) {
    uint64_t count = 0;
    for (const Part& part : parts) count += part.header.types[type].count;
    if (count == stated[type].total) continue;
    const std::string mismatch = fmt::format("header counts {} bodies of type {} in all, but {} are stored",
                                             stated[type].total, type, count);
    if (parts.size() > 1) throw Error("its " + mismatch);
    notes.push_back(fmt::format("The {}.", mismatch));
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

void read_parts(const fs::path& path, const PartReader& reader, FileContents& contents) {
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
  if (header.is_cosmological) {
    note_cosmology(contents, 1 / (1 + header.redshift));
  } else {
    note_box(contents, header.box_size);
  }
  note_gas(contents, std::ranges::count(bodies.kind, Kind::Gas));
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
