#include <fmt/format.h>

#include "core/names.hpp"
#include "render/gl.hpp"
#include "ui/app.hpp"
#include "ui/panel.hpp"
#include "ui/parameter_control.hpp"

namespace orrery::ui {
namespace {

std::string bytes(uint64_t count) { return format_bytes(static_cast<double>(count)); }

void draw_memory(MemoryUse memory) {
  if (memory.total == 0) return;
  const uint64_t used = memory.total - memory.free;
  reading("Memory", fmt::format("{} used, {} free", bytes(used), bytes(memory.free)));
  progress_bar(static_cast<float>(used) / static_cast<float>(memory.total), ImGui::GetContentRegionAvail().x,
               color::kSeries[1]);
}

void draw_name(std::string_view role, std::string_view name, bool in_use) {
  heading(fmt::format("{}{}", role, in_use ? "  ·  in use" : ""));
  paragraph(name, color::kText, kBodyText);
}

void draw_gpu(const GpuProperties& gpu, MemoryUse memory) {
  draw_memory(memory);
  reading("Compute capability",
          fmt::format("{}.{}", gpu.compute_capability / 10, gpu.compute_capability % 10));
  reading("Multiprocessors", fmt::to_string(gpu.multiprocessors), "SMs: each runs whole blocks of threads");
  reading("Cores", gpu.cores ? with_commas(*gpu.cores) : "unknown", "Single-precision lanes");
  reading("Double precision", fmt::format("1/{} rate", gpu.single_to_double_ratio));
  reading("Clock", fmt::format("{} MHz", gpu.clock_mhz));
  reading("Memory clock", fmt::format("{} MHz, {} bits", gpu.memory_clock_mhz, gpu.memory_bus_bits));
  reading("L2 cache", bytes(gpu.l2_cache_bytes));
  reading("Shared memory", fmt::format("{} a block, {} an SM", bytes(gpu.shared_bytes_per_block),
                                       bytes(gpu.shared_bytes_per_multiprocessor)));
  reading("Registers", with_commas(gpu.registers_per_multiprocessor) + " an SM");
  reading("Warp", fmt::format("{} threads", gpu.warp_size));
  reading("Threads",
          fmt::format("{} a block, {} an SM", gpu.threads_per_block, gpu.threads_per_multiprocessor));
  reading("Blocks", fmt::format("{} an SM", gpu.blocks_per_multiprocessor));
}

class DevicesPanel final : public Panel {
 public:
  void draw(App& app) override {
    refresh_memory();
    const GpuSurvey& survey = gpu_survey();
    const Device in_use = app.status().setup->plan.device;
    for (const GpuProperties& gpu : survey.gpus) {
      draw_name(fmt::format("GPU {}", gpu.index), gpu.name, in_use.gpu == gpu.index);
      draw_gpu(gpu, memory_of(gpu.index + 1));
    }
    if (survey.gpus.empty()) {
      heading("No GPU");
      paragraph(sentence_case(survey.why_none));
    } else {
      reading("CUDA", fmt::format("driver {}, runtime {}", survey.driver_version, survey.runtime_version));
    }

    const CpuProperties& cpu = cpu_properties();
    draw_name("CPU", cpu.name, !in_use.gpu);
    draw_memory(memory_of(0));
    reading("Threads", fmt::to_string(cpu.threads));
    reading("Vector instructions", cpu.vector_instructions);

    draw_name("OpenGL", gl_renderer_name(), false);
    SettingsText changes;
    parameter_row(find_by_name(app.view.parameters(), "hand_over", "setting"), app.units(), changes, {},
                  "Hand-over");
    app.set_view(changes);
    paragraph(app.renderer.path().text, app.renderer.path().interop ? color::kGood : color::kDim);
  }

 private:
  MemoryUse memory_of(size_t slot) const { return slot < memory_.size() ? memory_[slot] : MemoryUse{}; }

  // On a thread of its own: the driver may make the question wait for a kernel, or start a card that is idle.
  void refresh_memory() {
    if (is_ready(next_memory_)) memory_ = next_memory_.get();
    if (next_memory_.valid() || ImGui::GetTime() < refresh_after_) return;
    refresh_after_ = ImGui::GetTime() + 1;
    next_memory_ = std::async(std::launch::async, [] {
      std::vector<MemoryUse> memory{host_memory()};
      for (const GpuProperties& gpu : gpu_survey().gpus) memory.push_back(gpu_memory(gpu.index));
      return memory;
    });
  }

  std::vector<MemoryUse> memory_;  // the host's, then each GPU's
  std::future<std::vector<MemoryUse>> next_memory_;
  double refresh_after_ = 0;
};

}  // namespace

std::unique_ptr<Panel> make_devices_panel(App& /*app*/) { return std::make_unique<DevicesPanel>(); }

}  // namespace orrery::ui
