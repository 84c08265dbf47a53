#include <hwy/contrib/sort/vqsort.h>

#include <array>
#include <numeric>

#include "exec/cpu_exec.hpp"
#include "exec/sort.hpp"

namespace orrery {
namespace {

constexpr size_t kChunk = size_t{1} << 14;
constexpr size_t kBuckets = 256;

// Keys that cut the whole into buckets of about one size.
class Splitters {
 public:
  Splitters(const uint64_t* keys, size_t count) {
    constexpr size_t kSamplesPerBucket = 8;
    std::array<uint64_t, kBuckets * kSamplesPerBucket> sample{};
    for (size_t k = 0; k < sample.size(); ++k) sample[k] = keys[k * count / sample.size()];
    hwy::VQSort(sample.data(), sample.size(), hwy::SortAscending());
    for (size_t b = 0; b < kBuckets; ++b) lowest_[b] = sample[b * kSamplesPerBucket];
  }

  size_t bucket_of(uint64_t key) const {
    size_t bucket = 0;
    for (size_t step = kBuckets / 2; step > 0; step /= 2) bucket += step * (lowest_[bucket + step] <= key);
    return bucket;
  }

 private:
  std::array<uint64_t, kBuckets> lowest_{};
};

// Sorts [begin, end) of the spare arrays into the main ones. The position breaks ties, which keeps it stable.
void sort_bucket(const SortArrays& arrays, size_t begin, size_t end) {
  std::vector<hwy::uint128_t> pairs(end - begin);
  for (size_t i = begin; i < end; ++i) pairs[i - begin] = {i, arrays.spare_keys[i]};
  hwy::VQSort(pairs.data(), pairs.size(), hwy::SortAscending());
  for (size_t i = begin; i < end; ++i) {
    arrays.keys[i] = pairs[i - begin].hi;
    arrays.values[i] = arrays.spare_values[pairs[i - begin].lo];
  }
}

}  // namespace

// A sample sort: the threads deal their chunks into buckets, and Highway's vector sort orders each bucket.
void sort_pairs(CpuExec& exec, SortArrays& arrays, size_t count, int /*bits*/) {
  if (count <= kChunk) {
    std::swap(arrays.keys, arrays.spare_keys);
    std::swap(arrays.values, arrays.spare_values);
    return sort_bucket(arrays, 0, count);
  }
  const Splitters splitters(arrays.keys, count);
  std::vector<std::array<size_t, kBuckets>> cursors(divide_up(count, kChunk));
  const auto each_cursor = [&](const auto& use) {
    exec.run_tasks(cursors.size(), [&](size_t k) {
      for (size_t i = k * kChunk; i < std::min(count, (k + 1) * kChunk); ++i)
        use(i, cursors[k][splitters.bucket_of(arrays.keys[i])]);
    });
  };
  each_cursor([](size_t, size_t& cursor) { ++cursor; });
  size_t total = 0;
  for (size_t b = 0; b < kBuckets; ++b) {
    for (auto& chunk : cursors) chunk[b] = std::exchange(total, total + chunk[b]);
  }
  each_cursor([&](size_t i, size_t& cursor) {
    arrays.spare_keys[cursor] = arrays.keys[i];
    arrays.spare_values[cursor++] = arrays.values[i];
  });
  const auto& ends = cursors.back();
  exec.run_tasks(kBuckets, [&](size_t b) { sort_bucket(arrays, b == 0 ? 0 : ends[b - 1], ends[b]); });
}

size_t select_flagged(CpuExec& exec, const uint8_t* flags, size_t count, uint32_t* indices) {
  const size_t chunks = divide_up(count, kChunk);
  const auto end_of = [&](size_t k) { return std::min(count, (k + 1) * kChunk); };
  std::vector<size_t> before(chunks + 1);
  const auto count_chunk = [&](size_t k) {
    before[k + 1] = std::count_if(flags + k * kChunk, flags + end_of(k), std::identity());
  };
  exec.for_each(chunks, count_chunk, 1);
  std::partial_sum(before.begin(), before.end(), before.begin());
  const auto write_chunk = [&](size_t k) {
    uint32_t* next = indices + before[k];
    for (size_t i = k * kChunk; i < end_of(k); ++i) {
      if (flags[i] != 0) *next++ = static_cast<uint32_t>(i);
    }
  };
  exec.for_each(chunks, write_chunk, 1);
  return before.back();
}

// One thread keeps up with the memory.
void exclusive_scan(CpuExec& /*exec*/, uint32_t* values, size_t count) {
  std::exclusive_scan(values, values + count, values, uint32_t{0});
}

}  // namespace orrery
