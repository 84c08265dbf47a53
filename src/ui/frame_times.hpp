#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

namespace orrery::ui {

// Percentiles of any number of frame times, in fixed memory, to within 1% and rounded up.
class FrameTimes {
 public:
  void add(double milliseconds) {
    const double bin = std::ceil(std::log(std::max(milliseconds, kShortest) / kShortest) / kBinWidth);
    ++bins_[std::min(static_cast<size_t>(bin), bins_.size() - 1)];
    ++count_;
    longest_ = std::max(longest_, milliseconds);
  }

  double percentile(double fraction) const {
    int64_t seen = 0;
    for (size_t bin = 0; bin < bins_.size(); ++bin) {
      seen += bins_[bin];
      if (static_cast<double>(seen) < fraction * static_cast<double>(count_)) continue;
      return std::min(kShortest * std::exp(kBinWidth * static_cast<double>(bin)), longest_);
    }
    return longest_;
  }

  double longest() const { return longest_; }

 private:
  static constexpr double kShortest = 0.1;
  static constexpr double kBinWidth = 0.01;

  std::array<int64_t, 1400> bins_{};
  int64_t count_ = 0;
  double longest_ = 0;
};

}  // namespace orrery::ui
