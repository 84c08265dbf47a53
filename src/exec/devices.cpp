#include "exec/devices.hpp"

#include "exec/vector_targets.hpp"

#include <fmt/format.h>
#include <hwy/targets.h>
#include <hwy/timer.h>
#include <oneapi/tbb/info.h>

#include <array>
#include <charconv>

#include "core/error.hpp"

namespace orrery {

const CpuProperties& cpu_properties() {
  static const CpuProperties properties = [] {
    std::array<char, 100> brand{};
    const bool named = hwy::platform::GetCpuString(brand.data());
    std::string name = named ? brand.data() : "unknown";
    name.erase(name.find_last_not_of(' ') + 1);
    return CpuProperties{name, hwy::TargetName(hwy::SupportedAndGeneratedTargets().front()),
                         tbb::info::default_concurrency()};
  }();
  return properties;
}

Device parse_device(std::string_view text) {
  if (text == "cpu") return {};
  int index = text == "gpu" ? 0 : -1;
  if (text.starts_with("gpu:")) {
    const char* end = text.data() + text.size();
    if (std::from_chars(text.data() + 4, end, index).ptr != end) index = -1;
  }
  if (index < 0)
    throw UsageError(fmt::format("unknown device '{}'. Choose from: auto, cpu, gpu, gpu:K.", text));
  const GpuSurvey& survey = gpu_survey();
  if (survey.gpus.empty()) throw Error("cannot use a GPU: " + survey.why_none);
  if (index >= std::ssize(survey.gpus)) {
    throw Error(fmt::format("there is no gpu:{}; the last is gpu:{}", index, survey.gpus.size() - 1));
  }
  return {index};
}

std::vector<Device> available_devices() {
  std::vector<Device> devices{{}};
  for (const GpuProperties& gpu : gpu_survey().gpus) devices.push_back({gpu.index});
  return devices;
}

}  // namespace orrery
