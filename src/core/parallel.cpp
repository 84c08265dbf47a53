#include "core/parallel.hpp"

#include <oneapi/tbb/parallel_for.h>

namespace orrery {

void parallel_tasks(size_t count, const std::function<void(size_t)>& task) {
  tbb::parallel_for(size_t{0}, count, task);
}

}  // namespace orrery
