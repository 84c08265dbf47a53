#pragma once

// Relaxed atomics for the body of a for_each, on either device. Each returns the value before it.

#include <atomic>
#include <functional>

#include "core/host_device.hpp"

namespace orrery {
namespace detail {

template <class T, class IsBetter>
T atomic_keep(T* address, T value, IsBetter is_better) {
  const std::atomic_ref cell(*address);
  T before = cell.load(std::memory_order_relaxed);
  while (is_better(value, before) && !cell.compare_exchange_weak(before, value, std::memory_order_relaxed)) {
  }
  return before;
}

}  // namespace detail

template <class T>
ORRERY_HD T atomic_load(T* address) {
#ifdef __CUDA_ARCH__
  return *static_cast<volatile T*>(address);
#else
  return std::atomic_ref(*address).load(std::memory_order_relaxed);
#endif
}

template <class T>
ORRERY_HD T atomic_add(T* address, T value) {
#ifdef __CUDA_ARCH__
  return atomicAdd(address, value);
#else
  return std::atomic_ref(*address).fetch_add(value, std::memory_order_relaxed);
#endif
}

template <class T>
ORRERY_HD T atomic_swap(T* address, T value) {
#ifdef __CUDA_ARCH__
  return atomicExch(address, value);
#else
  return std::atomic_ref(*address).exchange(value, std::memory_order_relaxed);
#endif
}

template <class T>
ORRERY_HD T atomic_min(T* address, T value) {
#ifdef __CUDA_ARCH__
  return atomicMin(address, value);
#else
  return detail::atomic_keep(address, value, std::less<>());
#endif
}

template <class T>
ORRERY_HD T atomic_max(T* address, T value) {
#ifdef __CUDA_ARCH__
  return atomicMax(address, value);
#else
  return detail::atomic_keep(address, value, std::greater<>());
#endif
}

}  // namespace orrery
