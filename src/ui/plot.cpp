#include "ui/plot.hpp"

#include <fmt/format.h>
#include <implot.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "ui/widgets.hpp"

namespace orrery::ui {
namespace {

constexpr size_t kRecentPoints = 150;
constexpr size_t kWholePoints = 512;

struct Range {
  double low = std::numeric_limits<double>::infinity();
  double high = -std::numeric_limits<double>::infinity();

  void include(double value) {
    low = std::min(low, value);
    high = std::max(high, value);
  }
};

Range vertical_range(std::span<const Series> lines, const PlotOptions& options) {
  Range range;
  for (const Series& line : lines) {
    for (const double y : line.y()) {
      if (std::isfinite(y) && (!options.logarithmic || y > 0)) range.include(y);
    }
  }
  if (options.logarithmic) {
    if (range.low > range.high) return {1e-16, 1};
    return {std::pow(10, std::floor(std::log10(range.low))),
            std::pow(10, std::floor(std::log10(range.high)) + 1)};
  }
  if (options.from_zero || range.low > range.high) range.include(0);
  const double margin = range.high > range.low ? 0.3 * (range.high - range.low) : 1;
  return {range.low == 0 ? 0 : range.low - margin, range.high + margin};
}

std::string newest(const Series& line, std::string_view unit) {
  if (line.y().empty()) return "";
  const double value = line.y().back();
  const std::string number = std::abs(value) >= 1000 && std::abs(value) < 1e6 ? fmt::format("{:.0f}", value)
                             : std::abs(value) < 1e-3 && value != 0           ? fmt::format("{:.1e}", value)
                                                                              : fmt::format("{:.3g}", value);
  return fmt::format("{}{}{}", number, unit.empty() ? "" : " ", unit);
}

ImU32 line_color(size_t index) { return color::kSeries[index % color::kSeries.size()]; }

void legend(std::span<const Series> lines, std::string_view unit) {
  const float width = (ImGui::GetContentRegionAvail().x - dp(16)) / 2;
  ImDrawList& list = *ImGui::GetWindowDrawList();
  ImGui::PushStyleVarY(ImGuiStyleVar_ItemSpacing, dp(2));
  for (size_t i = 0; i < lines.size(); ++i) {
    if (i % 2 == 1) ImGui::SameLine(0, dp(16));
    const ImVec2 left = ImGui::GetCursorScreenPos() + ImVec2(0, dp(8));
    ImGui::Dummy({width, dp(16)});
    list.AddCircleFilled(left + ImVec2(dp(3), 0), dp(3), line_color(i));
    draw_text(list, left + ImVec2(dp(11), 0), {0, 0.5F}, lines[i].name(), color::kDim, kSmallText);
    draw_text(list, left + ImVec2(width, 0), {1, 0.5F}, newest(lines[i], unit), color::kText, kSmallText);
  }
  ImGui::PopStyleVar();
}

// The ends of the vertical axis, inside the plot so that all plots are equally wide.
void label_axis(const Range& range, const PlotOptions& options) {
  ImDrawList& list = *ImPlot::GetPlotDrawList();
  const auto label = [&](double value) {
    return options.logarithmic ? fmt::format("{:.0e}", value) : fmt::format("{:.3g}", value);
  };
  const ImVec2 top = ImPlot::GetPlotPos() + ImVec2(dp(4), dp(1));
  draw_text(list, top, {0, 0}, label(range.high), color::kDim, kSmallText - 1);
  if (range.low == 0) return;
  draw_text(list, top + ImVec2(0, ImPlot::GetPlotSize().y - dp(2)), {0, 1}, label(range.low), color::kDim,
            kSmallText - 1);
}

}  // namespace

void Series::add(double x, double y) {
  const auto kept = static_cast<size_t>(std::ranges::lower_bound(x_, x) - x_.begin());
  for (std::vector<double>* values : {&x_, &y_}) {
    values->resize(kept);
    if (keep_ == Keep::Recent && kept == kRecentPoints) values->erase(values->begin());
  }
  if (keep_ == Keep::Whole && kept == kWholePoints) {
    // The points that stay are evenly spread, so early and late times keep the same detail.
    const double spacing = (x - x_.front()) / (kWholePoints / 2.0);
    size_t count = 1;
    for (size_t i = 1; i < kept; ++i) {
      if (x_[i] - x_[count - 1] < spacing) continue;
      x_[count] = x_[i];
      y_[count++] = y_[i];
    }
    x_.resize(count);
    y_.resize(count);
  }
  x_.push_back(x);
  y_.push_back(y);
}

void Series::clear() {
  x_.clear();
  y_.clear();
}

void plot(std::string_view title, std::span<const Series> lines, const PlotOptions& options) {
  ImGui::Dummy({0, 0});
  reading(title, lines.size() == 1 ? newest(lines[0], options.unit) : "");
  Range across;
  for (const Series& line : lines) {
    for (const double x : line.x()) across.include(x);
  }
  if (!(across.high > across.low)) across = {0, 1};
  const Range up = vertical_range(lines, options);

  ImGui::PushID(title.data(), title.data() + title.size());
  ImPlot::PushStyleVar(ImPlotStyleVar_PlotPadding, ImVec2(0, 0));
  if (ImPlot::BeginPlot("##plot", {-1, dp(options.height)}, ImPlotFlags_CanvasOnly | ImPlotFlags_NoInputs)) {
    ImPlot::SetupAxes(nullptr, nullptr, ImPlotAxisFlags_NoDecorations, ImPlotAxisFlags_NoDecorations);
    if (options.logarithmic) ImPlot::SetupAxisScale(ImAxis_Y1, ImPlotScale_Log10);
    ImPlot::SetupAxesLimits(across.low, across.high, up.low, up.high, ImPlotCond_Always);
    for (size_t i = 0; i < lines.size(); ++i) {
      std::vector<double> y = lines[i].y();
      for (double& value : y) value = std::clamp(value, up.low, up.high);
      const auto count = static_cast<int>(y.size());
      ImGui::PushID(static_cast<int>(i));
      ImPlot::SetNextFillStyle(ImColor(line_color(i)), lines.size() > 3 ? 0 : 0.1F);
      ImPlot::PlotShaded("##under", lines[i].x().data(), y.data(), count, up.low);
      ImPlot::SetNextLineStyle(ImColor(line_color(i)));
      ImPlot::PlotLine("##line", lines[i].x().data(), y.data(), count);
      ImGui::PopID();
    }
    if (std::ranges::any_of(lines, [](const Series& line) { return !line.x().empty(); }))
      label_axis(up, options);
    ImPlot::EndPlot();
  }
  ImPlot::PopStyleVar();
  ImGui::PopID();
  if (lines.size() > 1) legend(lines, options.unit);
}

}  // namespace orrery::ui
