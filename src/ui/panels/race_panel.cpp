// Every solver timed on the bodies on show, as bars that arrive one by one.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/names.hpp"
#include "driver/race.hpp"
#include "ui/app.hpp"
#include "ui/panel.hpp"
#include "ui/widgets.hpp"

namespace orrery::ui {
namespace {

constexpr RacePatience kPatience{.measuring_seconds = 0.06, .longest_evaluation_seconds = 0.25};

struct Lane {
  SimulationSettings settings;
  const SolverInfo* solver = nullptr;
  Device device;
  std::optional<RaceRow> result;
  std::string failure;

  bool is_waiting() const { return !result && failure.empty(); }
};

struct StartingGrid {
  std::shared_ptr<const Snapshot> bodies;
  std::vector<Lane> lanes;
};

StartingGrid line_up(Simulation& simulation) {
  Snapshot bodies = simulation.snapshot();
  bodies.restart.clear();
  SimulationSettings common = simulation.plan().pinned_settings();
  common.integrator = integrator_for(Regime::Collisionless).name;
  common.threads = simulation.plan().settings.threads;
  StartingGrid grid{std::make_shared<const Snapshot>(std::move(bodies))};
  for (const SimulationSettings& entrant : race_entrants(simulation.statistics(), common)) {
    grid.lanes.push_back(
        {entrant, &find_by_name(solver_table(), entrant.solver, "solver"), parse_device(entrant.device)});
  }
  return grid;
}

// The limits lie where rounding would bring in an exponent.
std::string time_text(double milliseconds) {
  if (milliseconds < 0.9995) return fmt::format("{:.3g} µs", milliseconds * 1e3);
  if (milliseconds < 999.5) return fmt::format("{:.3g} ms", milliseconds);
  if (milliseconds < 999'500) return fmt::format("{:.3g} s", milliseconds / 1e3);
  return milliseconds < 3.6e6 ? fmt::format("{:.0f} min", milliseconds / 6e4)
                              : fmt::format("{:.1f} h", milliseconds / 3.6e6);
}

std::string ratio_text(double ratio) {
  return ratio < 10 ? fmt::format("{:.2g}×", ratio) : with_commas(std::llround(ratio)) + "×";
}

class RacePanel final : public Panel {
 public:
  void update(App& app) override {
    if (std::exchange(openings_, app.openings()) != app.openings()) {
      if (running_) stop(app);
      grid_ = {};
    }
    try {
      if (is_ready(lining_up_)) grid_ = lining_up_.get();
      if (is_ready(timing_)) finish_lane();
    } catch (const Cancelled&) {
      running_ = false;
    }
    if (running_ && !lining_up_.valid() && !timing_.valid()) start_next_lane(app);
  }

  void draw(App& app) override {
    if (button(running_ ? "Stop the race" : "Start the race", shared_width(1),
               running_ ? Emphasis::Plain : Emphasis::Primary)) {
      running_ ? stop(app) : start(app);
    }
    if (grid_.lanes.empty()) {
      paragraph(
          "Times a step of every solver on the present bodies, from a plain loop to the tensor cores, and "
          "says why each beats the one before.");
    } else {
      paragraph(fmt::format(
          "One step of {} bodies. The bars show speed, on a logarithmic scale. Click one to run it.",
          with_commas(static_cast<int64_t>(grid_.bodies->size()))));
      for (const Lane& lane : grid_.lanes) draw_lane(app, lane);
      draw_block_size(app);
    }
    if (gpu_survey().gpus.empty()) draw_absent_rungs();
  }

 private:
  // With no GPU, the ladder can still be read.
  static void draw_absent_rungs() {
    paragraph("The CUDA kernels cannot take part: " + gpu_survey().why_none + ".", color::kWarning);
    if (!fold("Why each beats the one before")) return;
    for (const SolverInfo& solver : solver_table()) {
      if (solver.on_cpu != nullptr) continue;
      text(solver.name);
      landmark("absent/" + std::string(solver.name));
      paragraph(solver.advantage);
    }
  }

  void stop(App& app) {
    app.worker.cancel_questions();
    running_ = false;
    lining_up_ = {};
    timing_ = {};
  }

  void start(App& app) {
    running_ = true;
    grid_ = {};
    lining_up_ = app.worker.ask("Copying the bodies for the race",
                                [](Driver& driver) { return line_up(driver.simulation()); });
  }

  void start_next_lane(App& app) {
    const auto lane = std::ranges::find_if(grid_.lanes, &Lane::is_waiting);
    running_ = lane != grid_.lanes.end();
    if (!running_) return;
    timed_lane_ = lane - grid_.lanes.begin();
    timed_block_size_ = lane->settings.block_size;
    timing_ = app.worker.ask("Timing " + lane->settings.solver,
                             [bodies = grid_.bodies, settings = lane->settings](Driver& driver) {
                               return race(*bodies, settings, kPatience, driver.control());
                             });
  }

  void finish_lane() {
    Lane& lane = grid_.lanes[timed_lane_];
    try {
      const RaceRow row = timing_.get();
      if (lane.settings.block_size == timed_block_size_) lane.result = row;
    } catch (const Error& error) {
      lane.failure = error.what();
    } catch (const std::bad_alloc&) {
      lane.failure = "Out of memory";
    }
  }

  // The slowest result gets a stub of a bar, and the fastest the whole width.
  float bar_fraction(const RaceRow& row) const {
    double slowest = row.step_milliseconds;
    double fastest = row.step_milliseconds;
    for (const Lane& lane : grid_.lanes) {
      if (!lane.result) continue;
      slowest = std::max(slowest, lane.result->step_milliseconds);
      fastest = std::min(fastest, lane.result->step_milliseconds);
    }
    return static_cast<float>(std::log(2 * slowest / row.step_milliseconds) /
                              std::log(2 * slowest / fastest));
  }

  std::string speed_text(const RaceRow& row) const {
    std::string words = (row.is_partial() ? "about " : "") + time_text(row.step_milliseconds);
    const std::optional<RaceRow>& first = grid_.lanes.front().result;
    return first ? words + "  ·  " + ratio_text(first->step_milliseconds / row.step_milliseconds) : words;
  }

  static std::string rate_text(const RaceRow& row) {
    std::string words =
        (row.solver->all_pairs ? "" : "as if ") + with_prefix(row.interactions_per_second()) + " pairs/s";
    if (const auto share = row.share_of_peak())
      words += fmt::format("  ·  {:.{}f}% of peak", 100 * *share, *share < 0.01 ? 3 : 0);
    return words + (row.error.p99 == 0 ? "  ·  error 0" : fmt::format("  ·  error {:.0e}", row.error.p99));
  }

  static std::string detail_text(const RaceRow& row) {
    std::string words;
    if (row.kernel) {
      words = fmt::format("{} registers, {} of shared memory and {} threads a block: {:.0f}% occupancy. ",
                          row.kernel->registers, format_bytes(row.kernel->shared_bytes), row.kernel->threads,
                          100 * row.kernel->occupancy);
    }
    words +=
        fmt::format("In {} precision, the error is {:.1e} at the median and {:.1e} at the 99th percentile.",
                    precision_name(row.precision), row.error.median, row.error.p99);
    if (row.is_partial())
      words += fmt::format(" Too slow to finish: timed on {} bodies, and scaled up.",
                           with_commas(static_cast<int64_t>(row.timed_count)));
    return words;
  }

  void draw_lane(App& app, const Lane& lane) const {
    const Plan& plan = app.status().setup->plan;
    const bool is_live = plan.solver_name() == lane.solver->name && plan.device == lane.device;
    const std::string name = fmt::format("{}/{}", lane.solver->name, lane.device.name());
    const ImVec2 size{ImGui::GetContentRegionAvail().x, dp(38)};
    if (ImGui::InvisibleButton(name.c_str(), size)) {
      app.configure({{"solver", lane.settings.solver},
                     {"device", lane.settings.device},
                     {"precision", lane.settings.precision}});
    }
    landmark(lane.result ? "race/" + name : "waiting/" + name);
    tooltip(lane.solver->advantage, lane.result ? detail_text(*lane.result) : lane.failure);

    ImDrawList& list = *ImGui::GetWindowDrawList();
    const ImVec2 min = ImGui::GetItemRectMin();
    const ImVec2 max = ImGui::GetItemRectMax();
    const float rounding = dp(5);
    const float left = min.x + dp(8);
    const float right = max.x - dp(8);
    list.AddRectFilled(min, max, ImGui::IsItemHovered() ? color::kHovered : color::kField, rounding);
    const ImU32 tint = lane.device.gpu ? color::kGood : color::kSeries[1];
    if (lane.result) {
      list.AddRectFilled(min, {min.x + size.x * bar_fraction(*lane.result), max.y},
                         color::with_alpha(tint, 56), rounding);
      draw_text(list, {right, min.y + dp(2)}, {1, 0}, speed_text(*lane.result));
    }
    const bool is_timed = timing_.valid() && &lane == &grid_.lanes[timed_lane_];
    const std::string second_line = lane.result             ? rate_text(*lane.result)
                                    : !lane.failure.empty() ? "failed"
                                    : is_timed              ? "timing…"
                                                            : "";
    draw_text(list, {left, min.y + dp(2)}, {0, 0}, lane.solver->name,
              is_live ? color::kAccent : color::kText);
    draw_text(list, {left, max.y - dp(2)}, {0, 1}, second_line, color::kDim, kSmallText);
    draw_text(list, {right, max.y - dp(2)}, {1, 1}, lane.device.gpu ? "GPU" : "CPU", tint, kSmallText);
    if (!is_live) return;
    list.AddRect(min, max, color::kAccent, rounding);
    paragraph(lane.solver->advantage, color::kText);
    if (lane.result) paragraph(detail_text(*lane.result));
  }

  // A new block size goes to the live solver, and the rungs that it affects run again.
  void draw_block_size(App& app) {
    if (std::ranges::none_of(grid_.lanes, [](const Lane& lane) { return lane.solver->free_block_size; }))
      return;
    const int64_t size = app.status().setup->plan.settings.block_size;
    const std::vector<Option> sizes{{"64"}, {"128"}, {"256"}, {"512"}, {"1024"}};
    row_label("Block size", "Threads in a CUDA block, for the kernels that leave it free");
    if (auto picked = choice("race block size", sizes, fmt::to_string(size)))
      app.configure({{"block_size", *picked}});
    for (Lane& lane : grid_.lanes) {
      if (!lane.solver->free_block_size || lane.settings.block_size == size) continue;
      lane = {lane.settings, lane.solver, lane.device};
      lane.settings.block_size = size;
      running_ = true;
    }
  }

  uint64_t openings_ = 0;
  bool running_ = false;
  StartingGrid grid_;
  std::future<StartingGrid> lining_up_;
  std::future<RaceRow> timing_;
  size_t timed_lane_ = 0;
  int64_t timed_block_size_ = 0;
};

}  // namespace

std::unique_ptr<Panel> make_race_panel(App& /*app*/) { return std::make_unique<RacePanel>(); }

}  // namespace orrery::ui
