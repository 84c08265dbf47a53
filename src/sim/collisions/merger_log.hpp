#pragma once

// The events of a step's mergers, which gather on the device and come to the host together.

#include "sim/collisions/merged_groups.hpp"
#include "sim/diagnostics/diagnostics.hpp"

namespace orrery::collisions {

// One event for each member. A survivor's own is dropped on the host.
struct Record {
  ContactTest test;
  MergedGroups groups;
  Lookup rows;
  double time;
  MergerEvent* events;

  ORRERY_HD void operator()(size_t k) const {
    const uint32_t slot = groups.members[k].slot;
    const uint32_t survivor = groups.survivor(groups.members[k]);
    const auto [wait, speed] = slot != survivor ? test.impact(slot, survivor) : ContactTest::Impact{};
    events[k] = {time + wait,
                 static_cast<uint32_t>(rows(slot)),
                 static_cast<uint32_t>(rows(survivor)),
                 test.mass[slot],
                 test.mass[survivor],
                 speed};
  }
};

template <class Exec>
class MergerLog {
 public:
  // Before the groups merge. Earlier events may go to `out` now, to make room.
  void record(Exec& exec, const ContactTest& test, const MergedGroups& groups, Lookup rows, double time,
              std::vector<MergerEvent>& out) {
    if (count_ + groups.count > events_.size()) {
      hand_over(exec, out);
      events_.resize(groups.count + groups.count / 4 + 64);
    }
    exec.for_each(groups.count, Record{test, groups, rows, time, events_.data() + count_});
    count_ += groups.count;
  }

  void hand_over(Exec& exec, std::vector<MergerEvent>& out) {
    host_.resize(std::exchange(count_, 0));
    exec.copy(host_.data(), events_.data(), host_.size());
    exec.synchronize();
    std::erase_if(host_, [](const MergerEvent& event) { return event.row == event.survivor_row; });
    out.insert(out.end(), host_.begin(), host_.end());
  }

 private:
  size_t count_ = 0;
  Buffer<MergerEvent, Exec> events_;
  std::vector<MergerEvent> host_;
};

}  // namespace orrery::collisions
