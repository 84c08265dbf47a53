#pragma once

#include <type_traits>

#include "core/host_device.hpp"

namespace orrery {

template <class T>
ORRERY_HD constexpr T divide_up(T count, std::type_identity_t<T> step) {
  return (count + step - 1) / step;
}

template <class T>
ORRERY_HD constexpr T round_up(T count, std::type_identity_t<T> step) {
  return divide_up(count, step) * step;
}

template <class T>
ORRERY_HD constexpr T square(T value) {
  return value * value;
}

}  // namespace orrery
