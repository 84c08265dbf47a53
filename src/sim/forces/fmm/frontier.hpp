#pragma once

#include <algorithm>

#include "sim/forces/fmm/cell_lists.hpp"

namespace orrery::tree {

inline constexpr uint32_t kStepSize = 32;

// The walk is depth first, so the stack never holds more than kStepSize cells of one level.
using OpenedStack = Children[kStepSize * kMostLevels];

// The cells that a team has yet to look at: a list, and a stack of the cells that it has opened.
template <class Team>
class Frontier {
 public:
  ORRERY_HD Frontier(const uint32_t* pool, uint32_t head, OpenedStack& stack)
      : pool_(pool), list_(pool, head), stack_(stack) {}

  // Calls look(cell) for the children of the last four cells opened, or else for the next part of the list.
  // A lane with nothing to look at gets kNone. Returns false when no cell is left.
  template <class Look>
  ORRERY_HD bool step(const Look& look) {
    const uint32_t families = std::min(opened_, kStepSize / kMostChildren);
    opened_ -= families;
    const Range entries = families > 0 ? Range{} : list_.take(kStepSize);
    if (families == 0 && entries.count == 0) return false;
    uint32_t candidates[kStepSize / Team::kSize];
    for (uint32_t own = 0; own < kStepSize / Team::kSize; ++own) {
      const uint32_t slot = own + Team::lane();
      candidates[own] = slot < entries.count ? pool_[entries.first + slot] : kNone;
      if (slot / kMostChildren >= families) continue;
      const Range children = stack_[opened_ + slot / kMostChildren].range();
      if (slot % kMostChildren < children.count) candidates[own] = children.first + slot % kMostChildren;
    }
    Team::synchronize();
    for (const uint32_t cell : candidates) {
      if (Team::kSize > 1 || cell != kNone) look(cell);
    }
    Team::synchronize();
    return true;
  }

  ORRERY_HD void open_if(bool wanted, Children children) {
    Team::append_if(wanted, stack_, opened_, children);
  }

 private:
  const uint32_t* pool_;
  ListReader list_;
  Children* stack_;
  uint32_t opened_ = 0;
};

}  // namespace orrery::tree
