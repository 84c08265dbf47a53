#pragma once

// Sorting, compaction and prefix sums. They stand apart from the executors so that CUB is compiled once.

#include <cstddef>
#include <cstdint>

#include "exec/exec.hpp"

namespace orrery {

// Keys with their values, and as much room again. All four are in the memory of the Exec.
struct SortArrays {
  uint64_t* keys;
  uint64_t* spare_keys;
  uint32_t* values;
  uint32_t* spare_values;
};

// A stable sort of keys that are all below 2^bits. It may swap each array with its spare, so look for the
// result in `arrays.keys` and `arrays.values` afterwards.
void sort_pairs(CpuExec& exec, SortArrays& arrays, size_t count, int bits);
void sort_pairs(CudaExec& exec, SortArrays& arrays, size_t count, int bits);

// Writes the index of every flag that is set, in rising order, and returns how many there are.
size_t select_flagged(CpuExec& exec, const uint8_t* flags, size_t count, uint32_t* indices);
size_t select_flagged(CudaExec& exec, const uint8_t* flags, size_t count, uint32_t* indices);

// The same, for a caller that knows how many there are and need not wait to be told.
inline void list_flagged(CpuExec& exec, const uint8_t* flags, size_t count, uint32_t* indices) {
  select_flagged(exec, flags, count, indices);
}
void list_flagged(CudaExec& exec, const uint8_t* flags, size_t count, uint32_t* indices);

// Replaces each value by the sum of those before it.
void exclusive_scan(CpuExec& exec, uint32_t* values, size_t count);
void exclusive_scan(CudaExec& exec, uint32_t* values, size_t count);

}  // namespace orrery
