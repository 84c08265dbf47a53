#include <thrust/iterator/counting_iterator.h>

#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "exec/cuda_exec.cuh"
#include "exec/sort.hpp"

namespace orrery {

void sort_pairs(CudaExec& exec, SortArrays& arrays, size_t count, int bits) {
  if (count == 0) return;
  cub::DoubleBuffer keys(arrays.keys, arrays.spare_keys);
  cub::DoubleBuffer values(arrays.values, arrays.spare_values);
  size_t bytes = 0;
  const auto sort = [&](void* scratch) {
    check(cub::DeviceRadixSort::SortPairs(scratch, bytes, keys, values, static_cast<uint32_t>(count), 0, bits,
                                          exec.stream()),
          "sorting");
  };
  sort(nullptr);  // only sets `bytes`
  sort(exec.scratch(bytes));
  arrays = {keys.Current(), keys.Alternate(), values.Current(), values.Alternate()};
}

namespace {

// Returns where the GPU will put their number.
const uint32_t* queue_selection(CudaExec& exec, const uint8_t* flags, size_t count, uint32_t* indices) {
  size_t bytes = 0;
  const auto select = [&](void* scratch, uint32_t* selected) {
    check(cub::DeviceSelect::Flagged(scratch, bytes, thrust::counting_iterator<uint32_t>(0), flags, indices,
                                     selected, static_cast<int64_t>(count), exec.stream()),
          "selecting");
  };
  select(nullptr, nullptr);
  auto* selected = static_cast<uint32_t*>(exec.scratch(sizeof(uint32_t) + bytes));
  select(selected + 1, selected);
  return selected;
}

}  // namespace

size_t select_flagged(CudaExec& exec, const uint8_t* flags, size_t count, uint32_t* indices) {
  return count > 0 ? exec.read(queue_selection(exec, flags, count, indices)) : 0;
}

void list_flagged(CudaExec& exec, const uint8_t* flags, size_t count, uint32_t* indices) {
  if (count > 0) queue_selection(exec, flags, count, indices);
}

void exclusive_scan(CudaExec& exec, uint32_t* values, size_t count) {
  size_t bytes = 0;
  const auto scan = [&](void* scratch) {
    check(cub::DeviceScan::ExclusiveSum(scratch, bytes, values, static_cast<uint32_t>(count), exec.stream()),
          "scanning");
  };
  scan(nullptr);
  scan(exec.scratch(bytes));
}

}  // namespace orrery
