#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace orrery::ui {

// The points of one line of a live plot, in bounded memory.
class Series {
 public:
  // When full, a series either forgets its oldest points or drops every other one.
  enum class Keep { Recent, Whole };

  explicit Series(std::string name = {}, Keep keep = Keep::Recent) : name_(std::move(name)), keep_(keep) {}

  // Points at or after `x` are dropped first, as when a run is rewound.
  void add(double x, double y);
  void clear();

  const std::string& name() const { return name_; }
  const std::vector<double>& x() const { return x_; }
  const std::vector<double>& y() const { return y_; }

 private:
  std::string name_;
  Keep keep_;
  std::vector<double> x_;
  std::vector<double> y_;
};

struct PlotOptions {
  std::string_view unit;  // of the newest values, in the legend
  bool logarithmic = false;
  bool from_zero = true;
  float height = 76;  // at a display scale of 1
};

// A titled plot across the card, over a legend with each line's newest value. With one line, that value
// stands beside the title.
void plot(std::string_view title, std::span<const Series> lines, const PlotOptions& options = {});

}  // namespace orrery::ui
