#pragma once

#include <cmath>
#include <numbers>

#include "core/vec3.hpp"

namespace orrery {

// A number and its rate of change in time (forward automatic differentiation). A force that is written for
// any type of number gives its own jerk when it is called with these.
struct Dual {
  double value = 0;
  double rate = 0;

  constexpr Dual() = default;
  ORRERY_HD constexpr Dual(double number, double change = 0) : value(number), rate(change) {}

  ORRERY_HD friend Dual operator-(Dual a) { return {-a.value, -a.rate}; }
  ORRERY_HD friend Dual operator+(Dual a, Dual b) { return {a.value + b.value, a.rate + b.rate}; }
  ORRERY_HD friend Dual operator-(Dual a, Dual b) { return {a.value - b.value, a.rate - b.rate}; }
  ORRERY_HD friend Dual operator*(Dual a, Dual b) {
    return {a.value * b.value, a.rate * b.value + a.value * b.rate};
  }
  ORRERY_HD friend Dual operator/(Dual a, Dual b) {
    const double quotient = a.value / b.value;
    return {quotient, (a.rate - quotient * b.rate) / b.value};
  }
  ORRERY_HD friend bool operator<(Dual a, Dual b) { return a.value < b.value; }
  ORRERY_HD friend bool operator==(Dual a, Dual b) { return a.value == b.value; }

  ORRERY_HD friend Dual sqrt(Dual a) {
    const double root = std::sqrt(a.value);
    return {root, a.rate / (2 * root)};
  }
  ORRERY_HD friend Dual exp(Dual a) { return std::exp(a.value) * Dual(1, a.rate); }
  ORRERY_HD friend Dual log(Dual a) { return {std::log(a.value), a.rate / a.value}; }
  ORRERY_HD friend Dual log1p(Dual a) { return {std::log1p(a.value), a.rate / (1 + a.value)}; }
  ORRERY_HD friend Dual sin(Dual a) { return {std::sin(a.value), a.rate * std::cos(a.value)}; }
  ORRERY_HD friend Dual cos(Dual a) { return {std::cos(a.value), -a.rate * std::sin(a.value)}; }
  ORRERY_HD friend Dual erf(Dual a) {
    return {std::erf(a.value), a.rate * 2 * std::numbers::inv_sqrtpi * std::exp(-a.value * a.value)};
  }
};

ORRERY_HD inline double value_of(double number) { return number; }
ORRERY_HD inline double value_of(Dual number) { return number.value; }

ORRERY_HD inline Vec3<Dual> with_rate(Vec3d value, Vec3d rate) {
  return {{value.x, rate.x}, {value.y, rate.y}, {value.z, rate.z}};
}
ORRERY_HD inline Vec3d value_of(Vec3<Dual> a) { return {a.x.value, a.y.value, a.z.value}; }
ORRERY_HD inline Vec3d rate_of(Vec3<Dual> a) { return {a.x.rate, a.y.rate, a.z.rate}; }

}  // namespace orrery
