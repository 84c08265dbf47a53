#pragma once

// Finds the point that a camera follows.

#include <algorithm>

#include "core/arithmetic.hpp"
#include "sim/state/particles.hpp"

namespace orrery {

struct WeightedSum {
  Vec3d moment;
  double weight;
};

// The centre of the mass within about `reach` of `start`, from every `stride`-th body.
template <class Exec>
Vec3d center_near(Exec& exec, const Particles<Exec>& bodies, Vec3d start, double reach, size_t stride) {
  const Sources sources = bodies.sources();
  const auto term = [=] ORRERY_HD(size_t k) {
    const Vec3d offset = sources.position[k * stride] - start;
    const double falloff = 1 / (1 + norm2(offset) / square(reach));
    const double weight = (sources.total_mass > 0 ? sources.mass[k * stride] : 1) * falloff * square(falloff);
    return WeightedSum{offset * weight, weight};
  };
  const auto add = [] ORRERY_HD(WeightedSum a, WeightedSum b) {
    return WeightedSum{a.moment + b.moment, a.weight + b.weight};
  };
  const WeightedSum sum = exec.reduce(divide_up(bodies.size(), stride), WeightedSum{}, term, add);
  return sum.weight > 0 ? start + sum.moment / sum.weight : start;
}

template <class Exec>
class Follower {
 public:
  // `body` is the index of the one that `what` names, if any. Empty for "none", or a body that is not there.
  std::optional<Vec3d> find(Exec& exec, const Particles<Exec>& bodies, std::string_view what,
                            std::optional<size_t> body, double length_scale) {
    if (what != "densest") densest_.reset();
    const auto center = [&] {
      return center_near(exec, bodies, {}, std::numeric_limits<double>::infinity(), 1);
    };
    if (what == "center") return center();
    if (body) return exec.read(bodies.position() + bodies.slot_of(exec, *body));
    if (what != "densest") return std::nullopt;
    // A sphere that shrinks onto a peak. Starting from the last one keeps it from jumping between two
    // galaxies.
    const size_t stride = (bodies.size() >> 14) | 1;
    double reach = length_scale * (densest_ ? 0.3 : 2);
    Vec3d peak = densest_ ? *densest_ : center();
    for (; reach > length_scale / 20; reach *= 0.88) peak = center_near(exec, bodies, peak, reach, stride);
    return densest_ = peak;
  }

 private:
  std::optional<Vec3d> densest_;
};

}  // namespace orrery
