#pragma once

// What GADGET's binary files and the HDF5 files of its descendants have in common.

#include <filesystem>
#include <functional>
#include <vector>

#include "io/file_contents.hpp"

namespace orrery {

inline constexpr size_t kStandardTypes = 6;
inline constexpr size_t kMostTypes = 64;

// Types beyond the six, such as SWIFT's neutrinos, are dark.
inline Kind kind_of_type(size_t type) { return type < kStandardTypes ? static_cast<Kind>(type) : Kind::Dark; }
inline size_t type_of_kind(Kind kind) {
  return static_cast<size_t>(kind > Kind::BlackHole ? Kind::Star : kind);
}

// The header of one of a snapshot's files.
struct PartHeader {
  struct Type {
    uint64_t count = 0;
    uint64_t total = 0;  // over all parts; initial conditions often leave it zero
    double mass = 0;     // zero if each body has its own
  };

  std::vector<Type> types;
  double time = 0;
  double redshift = 0;
  double box_size = 0;
  double omega_matter = 0;
  int64_t part_count = 1;
  bool is_cosmological = false;

  double scale_factor() const { return is_cosmological ? 1 / (1 + redshift) : 1; }

  // Throws an Error past the limit on bodies.
  uint64_t count() const;
};

// For files that do not say whether they are cosmological: in those that are, "time" is 1 / (1 + redshift).
bool looks_cosmological(const PartHeader& header, double omega_lambda);

struct PartReader {
  // Also checks that the file is large enough for what its header counts.
  std::function<PartHeader(const std::filesystem::path&)> read_header;
  // Fills the bodies from `first` on, type after type. Kinds and the masses of the header's table are set.
  std::function<void(const std::filesystem::path&, const PartHeader&, Snapshot&, size_t first)> read_bodies;
};

// Reads every part of the snapshot that `path` is one part of, and returns the first one's header.
PartHeader read_parts(const std::filesystem::path& path, const PartReader& reader, FileContents& contents);

// Says what Orrery leaves out of such a run. Finds a cosmological box's units, unless they are stated.
void describe_run(const PartHeader& header, FileContents& contents, bool units_have_factors = false);

// Whether it is named as one of that many parts is: snap.3 or snap.3.hdf5.
bool is_named_as_part(const std::filesystem::path& path, int64_t part_count);
bool has_other_parts(const std::filesystem::path& path, int64_t part_count);

// "snap.0" or "snap.0.hdf5" if there is no "snap", which is how GADGET's parameter files name a snapshot.
std::filesystem::path first_part_if_missing(const std::filesystem::path& path);

}  // namespace orrery
