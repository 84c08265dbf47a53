#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace orrery {

struct MemoryUse {
  uint64_t total = 0;
  uint64_t free = 0;
};

MemoryUse host_memory();

// For example "1.5 GiB".
std::string format_bytes(double bytes);

// Throws an Error, before anything is allocated, if `what` would not fit in the host's memory.
void require_host_memory(double bytes, std::string_view what);

}  // namespace orrery
