#include "exec/devices.hpp"

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/report.hpp"

namespace orrery::cli {
namespace {

Json describe_cpu() {
  const CpuProperties& cpu = cpu_properties();
  const MemoryUse memory = host_memory();
  return {{"device", "cpu"},
          {"name", cpu.name},
          {"threads", cpu.threads},
          {"vector_instructions", cpu.vector_instructions},
          {"memory_bytes", memory.total},
          {"free_memory_bytes", memory.free}};
}

Json describe(const GpuProperties& gpu) {
  return {
      {"device", Device{gpu.index}.name()},
      {"name", gpu.name},
      {"compute_capability", fmt::format("{}.{}", gpu.compute_capability / 10, gpu.compute_capability % 10)},
      {"multiprocessors", gpu.multiprocessors},
      {"cores", gpu.cores ? Json(*gpu.cores) : Json()},
      {"single_to_double_ratio", gpu.single_to_double_ratio},
      {"clock_mhz", gpu.clock_mhz},
      {"memory_clock_mhz", gpu.memory_clock_mhz},
      {"memory_bus_bits", gpu.memory_bus_bits},
      {"memory_bytes", gpu.memory_bytes},
      {"free_memory_bytes", gpu_memory(gpu.index).free},
      {"l2_cache_bytes", gpu.l2_cache_bytes},
      {"shared_bytes_per_block", gpu.shared_bytes_per_block},
      {"shared_bytes_per_multiprocessor", gpu.shared_bytes_per_multiprocessor},
      {"registers_per_multiprocessor", gpu.registers_per_multiprocessor},
      {"warp_size", gpu.warp_size},
      {"threads_per_block", gpu.threads_per_block},
      {"threads_per_multiprocessor", gpu.threads_per_multiprocessor},
      {"blocks_per_multiprocessor", gpu.blocks_per_multiprocessor},
      {"driver_version", gpu_survey().driver_version},
      {"runtime_version", gpu_survey().runtime_version}};
}

void print_device(const Json& device) {
  constexpr std::string_view kBytes = "_bytes";
  fmt::print("{}: {}\n", device["device"].get<std::string>(), device["name"].get<std::string>());
  Json lines;
  for (const auto& [key, value] : device.items()) {
    if (const size_t at = key.find(kBytes); at != std::string::npos) {
      lines[std::string(key).erase(at, kBytes.size())] = format_bytes(value.get<double>());
    } else if (key != "device" && key != "name") {
      lines[key] = value;
    }
  }
  print_members(lines, "  ");
}

}  // namespace

void devices_command(const Invocation& invocation) {
  const GpuSurvey& survey = gpu_survey();
  Json devices = Json::array({describe_cpu()});
  for (const GpuProperties& gpu : survey.gpus) devices.push_back(describe(gpu));
  if (survey.gpus.empty()) devices[0]["why_no_gpu"] = survey.why_none;
  if (invocation.json) return print_json(devices);
  for (const Json& device : devices) print_device(device);
}

}  // namespace orrery::cli
