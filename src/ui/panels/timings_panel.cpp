#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "ui/app.hpp"
#include "ui/panel.hpp"
#include "ui/plot.hpp"

namespace orrery::ui {
namespace {

constexpr double kSecondsPerPoint = 0.2;

std::string rate_text(double rate) { return rate > 0 ? with_prefix(rate) : "–"; }

class TimingsPanel final : public Panel {
 public:
  void update(App& app) override {
    if (app.source() == nullptr) return;
    const WorkerStatus& status = app.status();
    if (std::exchange(openings_, app.openings()) != app.openings()) energy_.clear();
    if (status.health && std::exchange(health_, status.health) != status.health) {
      // The first measurement is what the others are compared with.
      if (health_->energy_error != 0 || !energy_.x().empty())
        energy_.add(health_->now.time, std::abs(health_->energy_error));
    }

    const RenderTimings render = app.renderer.timings();
    sums_[0] += app.frame_is_new() ? render.hand_over_milliseconds : 0;
    sums_[1] += render.draw_milliseconds;
    sums_[2] += app.timings.interface_milliseconds;
    ++frames_;
    seconds_ += app.timings.frame_milliseconds / 1e3;
    if (seconds_ < kSecondsPerPoint) return;
    clock_ += seconds_;
    for (size_t i = 0; i < sums_.size(); ++i)
      frame_lines_[i].add(clock_, std::exchange(sums_[i], 0) / frames_);
    const double rate = std::exchange(frames_, 0) / std::exchange(seconds_, 0);
    frames_per_second_ = frames_per_second_ > 0 ? std::lerp(frames_per_second_, rate, 0.4) : rate;
    if (status.playing) add_phases(status.phases);
  }

  void draw(App& app) override {
    const WorkerStatus& status = app.status();
    const double step_rate = status.step_milliseconds > 0 ? 1e3 / status.step_milliseconds : 0;
    const auto count = static_cast<double>(status.count);
    const bool all_pairs = status.setup->plan.solver->all_pairs;
    const float third = shared_width(3);
    figure(fmt::format("{:.0f}", frames_per_second_), "frames/s", third);
    ImGui::SameLine();
    figure(rate_text(status.steps_per_second), "steps/s", third);
    tooltip("At the present playback speed", fmt::format("At full speed, about {}", rate_text(step_rate)));
    ImGui::SameLine();
    figure(
        rate_text(count * (count - static_cast<double>(status.setup->statistics.tracer_count())) * step_rate),
        "pairs/s", third);
    tooltip("Interactions a second: N², less the pulls of tracers, over the time of a step",
            all_pairs ? ""
                      : "This solver does not visit every pair, so this is what summing them all would need");

    plot("One step", step_lines_, {.unit = "ms"});
    plot("One frame", frame_lines_, {.unit = "ms"});
    plot("Energy error", {&energy_, 1}, {.logarithmic = true, .height = 56});
    const HandOverPath path = app.renderer.path();
    paragraph(path.text, path.interop ? color::kGood : color::kDim);
  }

 private:
  void add_phases(const std::vector<PhaseTime>& phases) {
    if (phases.empty()) return;
    std::erase_if(step_lines_, [&](const Series& line) {
      return std::ranges::count(phases, line.name(), &PhaseTime::name) == 0;
    });
    for (const PhaseTime& phase : phases) {
      auto line = std::ranges::find(step_lines_, phase.name, &Series::name);
      if (line == step_lines_.end()) line = step_lines_.emplace(line, std::string(phase.name));
      line->add(clock_, phase.milliseconds);
    }
  }

  std::vector<Series> step_lines_;
  std::array<Series, 3> frame_lines_{Series("hand-over"), Series("drawing"), Series("interface")};
  Series energy_{"energy", Series::Keep::Whole};
  std::shared_ptr<const Health> health_;
  uint64_t openings_ = 0;

  // Since the last point.
  std::array<double, 3> sums_{};
  double frames_ = 0;
  double seconds_ = 0;

  double clock_ = 0;
  double frames_per_second_ = 0;
};

}  // namespace

std::unique_ptr<Panel> make_timings_panel(App& /*app*/) { return std::make_unique<TimingsPanel>(); }

}  // namespace orrery::ui
