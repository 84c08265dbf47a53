#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "ui/app.hpp"
#include "ui/panel.hpp"
#include "ui/widgets.hpp"

namespace orrery::ui {
namespace {

// Measures the force error on the worker's thread, within the time that costly readings are given.
class ErrorGauge final : public WorkerObserver {
 public:
  void loaded(Driver& /*driver*/) override { publish({}); }
  void changed(Driver& /*driver*/) override { publish({}); }

  void measure(Driver& driver) override {
    constexpr size_t kSamples = 256;
    if (!is_watched_.exchange(false) || driver.plan().solver->all_pairs) return;
    publish(driver.simulation().force_error(kSamples));
  }

  // Nothing is measured while nobody looks.
  std::optional<ForceError> look() {
    is_watched_ = true;
    const std::scoped_lock lock(mutex_);
    return error_;
  }

 private:
  void publish(std::optional<ForceError> error) {
    const std::scoped_lock lock(mutex_);
    error_ = error;
  }

  std::atomic<bool> is_watched_ = false;
  std::mutex mutex_;
  std::optional<ForceError> error_;
};

// Only a slice is drawn, through the point that the camera looks at: boxes behind boxes cannot be read.
void draw_box(App& app, const CellBox& box) {
  constexpr ImU32 kEdgeColor = IM_COL32(110, 200, 255, 60);
  std::array<std::optional<ScreenPoint>, 8> corners;
  for (size_t k = 0; k < corners.size(); ++k) {
    Vec3d corner{};
    for (int axis = 0; axis < 3; ++axis) corner[axis] = ((k >> axis & 1) != 0 ? box.high : box.low)[axis];
    corners[k] = app.camera.project(corner, app.viewport);
  }
  const auto is_beyond = [&](const auto& corner) { return corner && corner->depth > app.camera.distance; };
  if (std::ranges::all_of(corners, is_beyond) || std::ranges::none_of(corners, is_beyond)) return;
  const auto pixel = [](const ScreenPoint& at) {
    return ImVec2(static_cast<float>(at.x), static_cast<float>(at.y));
  };
  for (size_t k = 0; k < corners.size(); ++k) {
    for (const size_t bit : {1, 2, 4}) {
      if ((k & bit) != 0 || !corners[k] || !corners[k | bit]) continue;
      ImGui::GetBackgroundDrawList()->AddLine(pixel(*corners[k]), pixel(*corners[k | bit]), kEdgeColor);
    }
  }
}

// The tree solver's measured error, and its cells over the picture.
class TreePanel final : public Panel {
 public:
  explicit TreePanel(App& app) { app.worker.observe(gauge_); }

  void update(App& app) override {
    if (asked_.valid() && is_ready(asked_)) boxes_ = asked_.get();
    if (most_cells_ == "0" || app.source() == nullptr) return boxes_.clear();
    is_stale_ = is_stale_ || app.frame_is_new() || (boxes_.empty() && uses_tree(app));
    if (asked_.valid() || !std::exchange(is_stale_, false)) return;
    const size_t most = std::stoul(most_cells_);
    asked_ = app.worker.ask("", [most](Driver& driver) { return driver.simulation().cell_boxes(most); });
  }

  void draw(App& app) override {
    if (!uses_tree(app)) return;
    heading("Tree");
    const std::optional<ForceError> error = gauge_->look();
    reading("Force error",
            error ? fmt::format("{:.1e}, median {:.1e}", error->p99, error->median) : "Measuring…",
            fmt::format("The 99th percentile, against exact sums for a sample of bodies. Asked for: {:g}",
                        app.status().setup->plan.solver_options.force_error));
    landmark(error ? "Measured force error" : "Force error to come");
    static const std::array<Option, 3> kDetails{{{"0", "Off"}, {"1000", "Coarse"}, {"6000", "Fine"}}};
    row_label("Cells", "Draws a slice through one level of the tree, as a box around each cell");
    if (const auto picked = choice("Cells", kDetails, most_cells_)) {
      most_cells_ = *picked;
      is_stale_ = true;
    }
    if (!boxes_.empty()) {
      reading("In this level", with_commas(std::ssize(boxes_)) + " cells");
      landmark("Cells on show");
    }
  }

  void draw_overlay(App& app) override {
    for (const CellBox& box : boxes_) draw_box(app, box);
  }

 private:
  static bool uses_tree(const App& app) { return !app.status().setup->plan.solver->all_pairs; }

  std::shared_ptr<ErrorGauge> gauge_ = std::make_shared<ErrorGauge>();
  std::string most_cells_ = "0";
  std::future<std::vector<CellBox>> asked_;
  std::vector<CellBox> boxes_;
  bool is_stale_ = false;
};

}  // namespace

std::unique_ptr<Panel> make_tree_panel(App& app) { return std::make_unique<TreePanel>(app); }

}  // namespace orrery::ui
