#pragma once

// The group /Orrery holds what GADGET's layout has no place for: the order of the bodies, their names, the
// settings, the restart state, and the exact numbers of a system that is not in galactic units.

#include "io/file_contents.hpp"
#include "io/hdf5/hdf5_objects.hpp"

namespace orrery::hdf5 {

// Of what other tools see, and may have edited. A sum over rows, so it can be taken piece by piece.
class Checksum {
 public:
  enum Column : uint64_t { kNone, kTime, kMass, kPosition, kVelocity };

  template <class T>
  void add(Column column, const T* rows, size_t first, size_t count) {
    constexpr size_t kWords = sizeof(T) / sizeof(uint64_t);
    add_words(rows, (column << 40) + first * kWords, count * kWords);
  }

  std::string text() const { return std::to_string(sum_); }

 private:
  void add_words(const void* words, uint64_t first, size_t count);

  uint64_t sum_ = 0;
};

// Of these rows of the bodies, in this order.
std::string checksum_of_rows(const Snapshot& bodies, std::span<const uint32_t> rows);

// The units of the PartType groups.
Units public_units(const Units& own);

void write_own_group(Group& file, const Snapshot& snapshot, const Checksum& checksum);

// `contents` holds what the PartType groups gave, type after type. Returns the body that each of those rows
// becomes.
std::vector<uint32_t> read_own_group(const Group& own, FileContents& contents);

// See read_checkpoint_outline.
Snapshot read_outline(const Group& file, std::string_view section);

// Throws an Error if a later Orrery wrote it.
void require_known_version(const Group& own);

}  // namespace orrery::hdf5
