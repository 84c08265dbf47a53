#pragma once

#include "core/arithmetic.hpp"
#include "exec/buffer.hpp"
#include "sim/forces/exact_sum.hpp"
#include "sim/forces/force_error.hpp"

namespace orrery {

// The error of the accelerations that a solver left in `request`, against exact sums for some of its targets.
// It has the floor of compare_forces, so a solver keeps its promise if p99 is below `force_error`.
template <class Exec>
ForceError sampled_error(Exec& exec, const ForceRequest& request, size_t wanted, double force_error) {
  // Each sum is cut into slices, so that a few targets still fill a GPU.
  constexpr size_t kSlice = 4096;
  constexpr size_t kSlicesPerYield = Exec::kIsGpu ? 1 << 17 : 1 << 10;
  const Sources sources = request.sources;
  const Points targets = request.targets();
  const Buffer<size_t, Exec> chosen(exec, sample_indices(targets.count, wanted));
  const size_t samples = chosen.size();
  const size_t jobs = samples * divide_up(sources.count, kSlice);
  Buffer<Field, Exec> parts(jobs);
  Buffer<Vec3d, Exec> found(samples);
  Buffer<Vec3d, Exec> exact(samples);
  Buffer<double, Exec> sums_of_sizes(samples);

  const size_t* index = chosen.data();
  Field* part = parts.data();
  for (size_t first = 0; first < jobs; first += kSlicesPerYield) {
    const auto sum_slice = [=] ORRERY_HD(size_t k) {
      const size_t job = first + k;
      const size_t begin = job / samples * kSlice;
      const size_t end = begin + kSlice < sources.count ? begin + kSlice : sources.count;
      part[job] = exact_field(request, index[job % samples], begin, end);
    };
    exec.for_each(std::min(jobs - first, size_t{kSlicesPerYield}), sum_slice, 16);
    exec.yield(static_cast<double>(first) / static_cast<double>(jobs));
  }

  const Vec3d* acceleration = request.acceleration;
  const double constant = request.gravitational_constant;
  Vec3d* found_out = found.data();
  Vec3d* exact_out = exact.data();
  double* sizes_out = sums_of_sizes.data();
  exec.for_each(samples, [=] ORRERY_HD(size_t sample) {
    Field total;
    for (size_t job = sample; job < jobs; job += samples) {
      total.acceleration += part[job].acceleration;
      total.sum_of_sizes += part[job].sum_of_sizes;
    }
    exact_out[sample] = constant * total.acceleration;
    sizes_out[sample] = constant * total.sum_of_sizes;
    found_out[sample] = acceleration[index[sample]];
  });
  return compare_forces(found.download(exec), exact.download(exec), sums_of_sizes.download(exec),
                        force_error);
}

}  // namespace orrery
