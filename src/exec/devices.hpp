#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/memory.hpp"

namespace orrery {

struct CpuProperties {
  std::string name;
  std::string vector_instructions;  // the best set that this CPU and this build share
  int threads = 0;
};

struct GpuProperties {
  int index = 0;
  std::string name;
  int compute_capability = 0;  // 90 for 9.0
  int multiprocessors = 0;
  std::optional<int> cores;  // single-precision lanes; unknown for a generation that we have not met
  int single_to_double_ratio = 0;
  int clock_mhz = 0;
  int memory_clock_mhz = 0;
  int memory_bus_bits = 0;
  uint64_t memory_bytes = 0;
  uint64_t l2_cache_bytes = 0;
  uint64_t shared_bytes_per_block = 0;
  uint64_t shared_bytes_per_multiprocessor = 0;
  int registers_per_multiprocessor = 0;
  int warp_size = 0;
  int threads_per_block = 0;
  int threads_per_multiprocessor = 0;
  int blocks_per_multiprocessor = 0;
};

struct GpuSurvey {
  std::vector<GpuProperties> gpus;
  std::string why_none;  // set when `gpus` is empty
  std::string driver_version;
  std::string runtime_version;
};

const CpuProperties& cpu_properties();

// The first call starts the driver, which can take a good part of a second.
const GpuSurvey& gpu_survey();

MemoryUse gpu_memory(int index);

// A place to compute.
struct Device {
  std::optional<int> gpu;  // empty for the CPU

  std::string name() const { return gpu ? "gpu:" + std::to_string(*gpu) : "cpu"; }
  bool operator==(const Device&) const = default;
};

// Reads cpu, gpu or gpu:K. Throws an Error that says why, if that GPU cannot be had.
Device parse_device(std::string_view text);

// The CPU, then every GPU.
std::vector<Device> available_devices();

}  // namespace orrery
