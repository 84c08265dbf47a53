#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

#include "core/arithmetic.hpp"

namespace orrery {

// Runs task(0) to task(count - 1) on all cores, in no set order. An exception stops the rest and is rethrown.
void parallel_tasks(size_t count, const std::function<void(size_t)>& task);

// Runs body(begin, end) over [0, count). The cuts depend on `chunk` alone, never on the number of threads.
template <class Body>
void parallel_chunks(size_t count, size_t chunk, const Body& body) {
  if (count <= chunk) return body(size_t{0}, count);
  parallel_tasks(divide_up(count, chunk),
                 [&](size_t k) { body(k * chunk, std::min(count, (k + 1) * chunk)); });
}

}  // namespace orrery
