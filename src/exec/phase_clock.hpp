#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "exec/exec.hpp"

namespace orrery {

// Splits a stretch of work into named phases. A Stamp is a moment on the host's clock or in a CUDA stream.
template <class Stamp>
class PhaseClock {
 public:
  bool is_running() const { return !marks_.empty(); }
  void mark(std::string_view phase, Stamp stamp) { marks_.emplace_back(phase, std::move(stamp)); }

  // Phases of one name are added together.
  template <class Elapsed>
  std::vector<PhaseTime> stop(Stamp end, Elapsed milliseconds_between) {
    mark({}, std::move(end));
    const auto marks = std::exchange(marks_, {});
    std::vector<PhaseTime> phases;
    for (size_t i = 0; i + 1 < marks.size(); ++i) {
      auto phase = std::ranges::find(phases, marks[i].first, &PhaseTime::name);
      if (phase == phases.end()) phase = phases.insert(phase, {marks[i].first});
      phase->milliseconds += milliseconds_between(marks[i].second, marks[i + 1].second);
    }
    return phases;
  }

 private:
  std::vector<std::pair<std::string_view, Stamp>> marks_;
};

}  // namespace orrery
