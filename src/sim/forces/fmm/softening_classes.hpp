#pragma once

// An expansion has one softening width. So where softening matters, bodies of different widths must not share
// cells: they are sorted into classes, and each class fills a part of the tree of its own. The classes decide
// only the speed, since the opening rule looks at the widths that each cell really holds.

#include <array>
#include <span>

#include "exec/buffer.hpp"
#include "sim/forces/fmm/key_order.hpp"

namespace orrery::tree {

// The classes are the first cuts of the subdivision, above those of space.
inline constexpr int kClassBits = 6;

// A width that many bodies share is a class. The others are grouped within a factor of four.
class WidthClasses {
 public:
  struct Sample {
    double width;
    bool has_mass;
  };

  WidthClasses(std::span<Sample> samples, double widest) : widest_exponent_(detail::exponent_of(widest)) {
    std::ranges::sort(samples, {}, &Sample::width);
    const auto narrowest = std::ranges::find_if(samples, &Sample::has_mass);
    if (narrowest != samples.end()) narrowest_ = narrowest->width;
    for (auto run = narrowest; run != samples.end() && count_ < kMostShared;) {
      const auto end = std::ranges::upper_bound(run, samples.end(), run->width, {}, &Sample::width);
      if (end - run > 1) shared_[count_++] = run->width;
      run = end;
    }
  }

  // It rises with the width. A pair takes the larger width, so those below nearly every source's are all
  // alike.
  ORRERY_HD uint32_t of(double width) const {
    width = std::max(width, narrowest_);
    int index = width > 0 ? 32 - std::clamp((widest_exponent_ - detail::exponent_of(width)) / 2, 0, 31) : 0;
    for (int k = 0; k < count_; ++k) index += (width >= shared_[k] ? 1 : 0) + (width > shared_[k] ? 1 : 0);
    return static_cast<uint32_t>(index);
  }

 private:
  static constexpr int kMostShared = 15;
  static_assert(32 + 2 * kMostShared < 1 << kClassBits);

  int widest_exponent_;
  double narrowest_ = 0;
  int count_ = 0;
  std::array<double, kMostShared> shared_{};
};

// Of a body, from its place in the order of space.
struct ClassOfBody {
  Input input;
  WidthClasses classes;
  const uint32_t* order;

  ORRERY_HD uint32_t operator()(size_t rank) const {
    const double width = input.width(order[rank]);
    if (input.source_softening.kernel == SofteningKernel::Plummer) return classes.of(width);
    // Where a spline ends within a leaf or so, only the near field feels it, and one class is quicker than
    // two.
    const auto is_beyond_reach = [&](size_t other) {
      return other >= input.count() ||
             norm(input.position(order[other]) - input.position(order[rank])) > 1.5 * width;
    };
    return classes.of(is_beyond_reach(rank - kLeafSize) && is_beyond_reach(rank + kLeafSize) ? 0 : width);
  }
};

// Writes a body's index in the new order, and the depth of the cut before it.
struct PlaceInClass {
  Input input;
  Scaling scaling;
  int resolved;
  const uint32_t* spatial_order;
  const uint64_t* classes;
  const uint32_t* ranks;
  uint32_t* order;
  uint8_t* depth;

  ORRERY_HD void operator()(size_t i) const {
    order[i] = spatial_order[ranks[i]];
    depth[i] = static_cast<uint8_t>(i == 0 ? 0 : cut_before(i));
  }

  ORRERY_HD int cut_before(size_t i) const {
    if (classes[i - 1] != classes[i]) return leading_zeros(classes[i - 1] ^ classes[i]) - (63 - kClassBits);
    const auto place = [&](size_t k) {
      return KeyDigits::on_grid(input.position(spatial_order[ranks[k]]), scaling);
    };
    const Vec3<uint64_t> a = place(i - 1);
    const Vec3<uint64_t> b = place(i);
    int cut = KeyDigits::kTiedDepth;
    for (int axis = 0; axis < 3; ++axis)
      cut = std::min(cut, 3 * (leading_zeros(a[axis] ^ b[axis]) - (64 - KeyDigits::kAll)) + axis + 1);
    return kClassBits + (cut > resolved ? KeyDigits::tied_depth(i) : cut);
  }
};

template <class Exec>
class ClassSorter {
 public:
  // Takes what sort_bodies left, and leaves the same by class and then by space. Returns each body's rank in
  // the order of space alone, or null if there is only one class and nothing was changed.
  const uint32_t* sort(Exec& exec, const Input& input, const Scaling& scaling, SortArrays& arrays,
                       uint8_t* depth, int resolved) {
    if (input.sources.softening == nullptr) return nullptr;
    constexpr size_t kSamples = 256;
    exec.for_each(kSamples, TakeSample{input, samples_.resize(kSamples)});
    std::vector<WidthClasses::Sample> samples = samples_.download(exec);
    const double widest =
        Softening{input.source_softening.shared, nullptr, input.source_softening.kernel}.width_of(0);
    const WidthClasses classes(samples, widest);
    if (classes.of(0) == classes.of(widest)) return nullptr;

    const size_t count = input.count();
    SortArrays by_class{arrays.keys, arrays.spare_keys, ranks_.resize(2 * count), ranks_.data() + count};
    exec.for_each(count, WriteKey{{input, classes, arrays.values}, by_class});
    sort_pairs(exec, by_class, count, kClassBits);
    exec.for_each(count, PlaceInClass{input, scaling, resolved, arrays.values, by_class.keys, by_class.values,
                                      arrays.spare_values, depth});
    std::swap(arrays.values, arrays.spare_values);
    return by_class.values;
  }

  struct TakeSample {
    Input input;
    WidthClasses::Sample* samples;

    // Steps of the golden ratio fall into no pattern of the rows.
    ORRERY_HD void operator()(size_t k) const {
      const size_t i = uint64_t{static_cast<uint32_t>(k * 0x9e3779b9)} * input.count() >> 32;
      samples[k] = {input.width(i), input.mass(i) > 0};
    }
  };

  struct WriteKey {
    ClassOfBody class_of;
    SortArrays arrays;

    ORRERY_HD void operator()(size_t rank) const {
      arrays.keys[rank] = class_of(rank);
      arrays.values[rank] = static_cast<uint32_t>(rank);
    }
  };

 private:
  Buffer<WidthClasses::Sample, Exec> samples_;
  Buffer<uint32_t, Exec> ranks_;
};

}  // namespace orrery::tree
