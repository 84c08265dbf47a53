#pragma once

#include <cmath>

#include "core/host_device.hpp"

namespace orrery {

template <class T>
struct Vec3 {
  T x, y, z;

  ORRERY_HD constexpr T& operator[](int axis) { return axis == 0 ? x : axis == 1 ? y : z; }
  ORRERY_HD constexpr const T& operator[](int axis) const { return axis == 0 ? x : axis == 1 ? y : z; }

  template <class U>
  ORRERY_HD constexpr Vec3<U> as() const {
    return {static_cast<U>(x), static_cast<U>(y), static_cast<U>(z)};
  }

  ORRERY_HD friend constexpr Vec3 operator+(Vec3 a, Vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  ORRERY_HD friend constexpr Vec3 operator-(Vec3 a, Vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  ORRERY_HD friend constexpr Vec3 operator-(Vec3 a) { return {-a.x, -a.y, -a.z}; }
  ORRERY_HD friend constexpr Vec3 operator*(Vec3 a, T s) { return {a.x * s, a.y * s, a.z * s}; }
  ORRERY_HD friend constexpr Vec3 operator*(T s, Vec3 a) { return a * s; }
  ORRERY_HD friend constexpr Vec3 operator/(Vec3 a, T s) { return {a.x / s, a.y / s, a.z / s}; }
  ORRERY_HD friend constexpr bool operator==(Vec3 a, Vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
  }
  ORRERY_HD constexpr Vec3& operator+=(Vec3 b) { return *this = *this + b; }
  ORRERY_HD constexpr Vec3& operator-=(Vec3 b) { return *this = *this - b; }
  ORRERY_HD constexpr Vec3& operator*=(T s) { return *this = *this * s; }
};

using Vec3d = Vec3<double>;
using Vec3f = Vec3<float>;

template <class T>
ORRERY_HD constexpr T dot(Vec3<T> a, Vec3<T> b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

template <class T>
ORRERY_HD constexpr Vec3<T> cross(Vec3<T> a, Vec3<T> b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

template <class T>
ORRERY_HD constexpr T norm2(Vec3<T> a) {
  return dot(a, a);
}

template <class T>
ORRERY_HD T norm(Vec3<T> a) {
  return std::sqrt(norm2(a));
}

template <class T>
ORRERY_HD constexpr Vec3<T> lower(Vec3<T> a, Vec3<T> b) {
  return {a.x < b.x ? a.x : b.x, a.y < b.y ? a.y : b.y, a.z < b.z ? a.z : b.z};
}

template <class T>
ORRERY_HD constexpr Vec3<T> upper(Vec3<T> a, Vec3<T> b) {
  return {a.x > b.x ? a.x : b.x, a.y > b.y ? a.y : b.y, a.z > b.z ? a.z : b.z};
}

template <class T>
ORRERY_HD bool is_finite(Vec3<T> a) {
  return std::isfinite(a.x) && std::isfinite(a.y) && std::isfinite(a.z);
}

}  // namespace orrery
