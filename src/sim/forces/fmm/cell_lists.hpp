#pragma once

// A list of source cells for each target cell, as chains of segments in one pool. Where a segment lands
// depends on timing; what a list holds does not.

#include "exec/atomic.hpp"
#include "sim/forces/fmm/cells.hpp"

namespace orrery::tree {

struct CellLists {
  // A segment is the place of the next one, a count, and that many cells.
  static constexpr uint32_t kHeader = 2;
  using Counter = unsigned long long;

  uint32_t* pool;
  uint32_t capacity;
  Counter* used;
  uint32_t* overflowed;  // then the lists are incomplete, and the walk is done again with a larger pool

  // Returns the new head of the list.
  template <class Team>
  ORRERY_HD uint32_t prepend(Team team, uint32_t head, const uint32_t* cells, uint32_t count) const {
    const Counter start =
        team.from_first_lane(team.lane() == 0 ? atomic_add(used, Counter{kHeader + count}) : 0);
    if (start + kHeader + count > capacity) {
      atomic_swap(overflowed, 1U);
      return kNone;
    }
    uint32_t* segment = pool + start;
    if (team.lane() == 0) {
      segment[0] = head;
      segment[1] = count;
    }
    team.share(count, [&](uint32_t k, int) { segment[kHeader + k] = cells[k]; });
    return static_cast<uint32_t>(start);
  }
};

class ListReader {
 public:
  ORRERY_HD ListReader(const uint32_t* pool, uint32_t head) : pool_(pool), next_segment_(head) {}

  // Up to `most` more entries, as a range of the pool. It is empty at the end of the list.
  ORRERY_HD Range take(uint32_t most) {
    if (left_.count == 0 && next_segment_ != kNone) {
      left_ = {next_segment_ + CellLists::kHeader, pool_[next_segment_ + 1]};
      next_segment_ = pool_[next_segment_];
    }
    const Range taken{left_.first, left_.count < most ? left_.count : most};
    left_ = {taken.end(), left_.count - taken.count};
    return taken;
  }

 private:
  const uint32_t* pool_;
  uint32_t next_segment_;
  Range left_{};
};

}  // namespace orrery::tree
