#include "core/memory.hpp"

#include <fmt/format.h>

#include <array>

#include "core/error.hpp"

#ifdef _WIN32
#include <windows.h>
#else
#include <unistd.h>

#include <fstream>
#endif

namespace orrery {

#ifdef _WIN32
MemoryUse host_memory() {
  MEMORYSTATUSEX status{.dwLength = sizeof status};
  GlobalMemoryStatusEx(&status);
  return {status.ullTotalPhys, status.ullAvailPhys};
}
#else
MemoryUse host_memory() {
  const uint64_t total = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  // Unlike sysconf's count of free pages, MemAvailable includes the caches that Linux would give up.
  std::ifstream table("/proc/meminfo");
  for (std::string word; table >> word;) {
    if (uint64_t kibibytes = 0; word == "MemAvailable:" && table >> kibibytes)
      return {total, kibibytes * 1024};
  }
  return {total, total};
}
#endif

std::string format_bytes(double bytes) {
  constexpr std::array kNames{"B", "KiB", "MiB", "GiB", "TiB"};
  size_t power = 0;
  for (; bytes >= 1000 && power + 1 < kNames.size(); ++power) bytes /= 1024;
  return fmt::format("{:.3g} {}", bytes, kNames[power]);
}

void require_host_memory(double bytes, std::string_view what) {
  constexpr double kAlwaysFits = 1 << 24;
  if (bytes < kAlwaysFits) return;
  const auto available = static_cast<double>(host_memory().free);
  if (bytes > available) {
    throw Error(ErrorCode::OutOfMemory, fmt::format("not enough memory for {}: {} needed, {} free", what,
                                                    format_bytes(bytes), format_bytes(available)));
  }
}

}  // namespace orrery
