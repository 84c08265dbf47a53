#pragma once

// Kernels work in units in which the system's size and mass are near 1, so that kilograms and metres fit
// single precision. The factors are powers of two, which round nothing.

#include <algorithm>
#include <type_traits>

#include "sim/forces/force_solver.hpp"

namespace orrery {

// Added in place of a softening of zero. It is far below the rounding of any distance, and it keeps the
// pull of a body on itself at 0 x finite, so that no kernel needs a branch.
template <class Real>
inline constexpr Real kLeastSoftening2 = static_cast<Real>(std::is_same_v<Real, float> ? 0x1p-80 : 0x1p-600);

template <class Real>
struct alignas(16) ScaledBody {
  Vec3<Real> position;
  Real mass;
};

template <class Real>
struct SoftenedBody : ScaledBody<Real> {
  Real width2;  // kLeastSoftening2 or more
};

template <class Real, SofteningCase kCase>
using BodyFor =
    std::conditional_t<kCase == SofteningCase::OnePlummerLength, ScaledBody<Real>, SoftenedBody<Real>>;

template <class Real>
struct Scaling {
  Vec3d origin;
  double per_length;
  double per_mass;
  Real softening2;  // if that is one Plummer length
  double potential_unit;
  double acceleration_unit;

  ORRERY_HD Vec3<Real> position(Vec3d point) const {
    const Vec3<Real> offset = ((point - origin) * per_length).template as<Real>();
    // A squared distance must stay finite. From this far, the pull has underflowed anyway.
    const Real limit = static_cast<Real>(std::is_same_v<Real, float> ? 0x1p60 : 0x1p500);
    return lower(upper(offset, Vec3<Real>{-limit, -limit, -limit}), Vec3<Real>{limit, limit, limit});
  }

  ORRERY_HD ScaledBody<Real> body(const Sources& sources, size_t i) const {
    return {position(sources.position[i]), static_cast<Real>(sources.mass[i] * per_mass)};
  }

  ORRERY_HD Real width2(const Softening& softening, size_t i) const {
    const double width = softening.width_of(i) * per_length;
    return static_cast<Real>(std::max(width * width, double{kLeastSoftening2<Real>}));
  }

  // `Body` is ScaledBody or SoftenedBody. A target has no mass.
  template <class Body>
  ORRERY_HD Body source(const ForceRequest& request, size_t i) const {
    return with_width<Body>(body(request.sources, i), request.source_softening(), i);
  }
  template <class Body>
  ORRERY_HD Body target(const ForceRequest& request, size_t i) const {
    return with_width<Body>({position(request.targets().position[i]), 0}, request.target_softening(), i);
  }
  template <class Body>
  ORRERY_HD Body with_width(const ScaledBody<Real>& scaled, const Softening& softening, size_t i) const {
    if constexpr (std::is_same_v<Body, ScaledBody<Real>>) {
      return scaled;
    } else {
      return {scaled, width2(softening, i)};
    }
  }

  // `depth` is the sum of mass / distance.
  ORRERY_HD void store(const ForceRequest& request, size_t i, Vec3d acceleration, double depth) const {
    request.acceleration[i] = acceleration * acceleration_unit;
    if (request.potential != nullptr) request.potential[i] = -depth * potential_unit;
  }
};

namespace detail {

template <class T>
ORRERY_HD Vec3<T> median_of_five(const Vec3<T> (&v)[5]) {
  const Vec3<T> low = upper(lower(v[0], v[1]), lower(v[2], v[3]));
  const Vec3<T> high = lower(upper(v[0], v[1]), upper(v[2], v[3]));
  return upper(lower(low, high), lower(upper(low, high), v[4]));
}

ORRERY_HD inline double longest_side(Vec3d v) {
  return std::fmax(std::fabs(v.x), std::fmax(std::fabs(v.y), std::fabs(v.z)));
}

ORRERY_HD inline int exponent_of(double value) {
  int exponent = 0;
  std::frexp(value, &exponent);
  return exponent;
}

}  // namespace detail

// Looks at five bodies, which is cheap enough for every block of a kernel to repeat, and takes medians, which
// a distant outlier cannot move. The origin moves only for a system that lies far from it and has digits to
// lose.
template <class Real>
ORRERY_HD Scaling<Real> choose_scaling(const ForceRequest& request) {
  using namespace detail;
  const Sources& sources = request.sources;
  Vec3d sample[5];
  bool fits = true;
  for (size_t k = 0; k < 5; ++k) {
    sample[k] = sources.position[(2 * k + 1) * sources.count / 10];
    fits = fits && sample[k].template as<Real>().template as<double>() == sample[k];
  }
  const Vec3d middle = median_of_five(sample);
  Vec3d widest{};
  for (Vec3d& point : sample) {
    point = upper(point - middle, middle - point);
    widest = upper(widest, point);
  }
  double size = longest_side(median_of_five(sample));
  if (size == 0) size = longest_side(widest);
  const Vec3d origin = !fits && longest_side(middle) > 4 * size ? middle : Vec3d{};
  if (size == 0) size = longest_side(middle - request.targets().position[request.targets().count - 1]);
  if (size == 0) size = longest_side(middle);

  const int length_exponent = exponent_of(std::fmax(size, request.softening));
  const int mass_exponent = exponent_of(sources.total_mass);
  const double per_length = std::ldexp(1.0, -length_exponent);
  const double softening = request.softening * per_length;
  const double potential_unit = std::ldexp(request.gravitational_constant, mass_exponent - length_exponent);
  return {origin,
          per_length,
          std::ldexp(1.0, -mass_exponent),
          static_cast<Real>(std::fmax(softening * softening, double{kLeastSoftening2<Real>})),
          potential_unit,
          potential_unit * per_length};
}

}  // namespace orrery
