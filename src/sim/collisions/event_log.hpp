#pragma once

#include <algorithm>
#include <map>
#include <span>

#include "sim/diagnostics/diagnostics.hpp"

namespace orrery {

// A body has gone: into another, or, for a tracer whose steps could no longer advance, out of the run.
struct Event {
  bool is_merger;
  double time;
  uint64_t id;
  std::optional<uint64_t> other_id;  // what it hit or fell towards, unless that is a potential
  double mass;
  double other_mass;
  double speed;  // relative to the other

  std::string_view kind() const { return is_merger ? "merger" : "removal"; }
};

class EventLog {
 public:
  const std::vector<Event>& events() const { return events_; }

  std::string_view name_of(std::optional<uint64_t> id) const {
    const auto found = id ? names_.find(*id) : names_.end();
    return found != names_.end() ? std::string_view(found->second) : "";
  }

  // A body that is its own survivor had no partner.
  void add(std::span<const MergerEvent> found, bool is_merger, const Labels& labels) {
    const size_t first = events_.size();
    // Growing by doubling would touch twice as much fresh memory, which shows beside a GPU's step.
    if (first + found.size() > events_.capacity())
      events_.reserve(std::min(16 * (first + found.size()), first + labels.size()));
    events_.resize(first + found.size());
    // With nothing else in this loop, the processor waits for many scattered ids at once.
    std::ranges::transform(found, events_.data() + first, [&](const MergerEvent& event) {
      return Event{
          is_merger,
          event.time,
          labels.id[event.row],
          event.survivor_row != event.row ? std::optional(labels.id[event.survivor_row]) : std::nullopt,
          event.mass,
          event.survivor_mass,
          event.relative_speed};
    });
    if (labels.name.empty()) return;
    for (const MergerEvent& event : found) {
      for (const uint32_t row : {event.row, event.survivor_row}) {
        if (!labels.name[row].empty()) names_[labels.id[row]] = labels.name[row];
      }
    }
  }

 private:
  std::vector<Event> events_;
  std::map<uint64_t, std::string> names_;
};

}  // namespace orrery
