#include "driver/history/checkpoints.hpp"

#include <algorithm>
#include <ranges>

namespace orrery {
namespace {

// However small they are, so that thinning stays quick.
constexpr size_t kMostCheckpoints = 1000;

}  // namespace

size_t bytes_held(const Snapshot& snapshot) {
  size_t bytes = sizeof snapshot;
  for_each_column(snapshot, [&]<class T>(const ColumnInfo& /*info*/, const std::vector<T>& values) {
    bytes += values.capacity() * sizeof(T);
    if constexpr (std::is_same_v<T, std::string>) {
      for (const std::string& text : values) bytes += text.size();
    }
  });
  return bytes + snapshot.restart.bytes();
}

const Checkpoint& Checkpoints::before(const TimelinePlace& place) const {
  const auto later = std::ranges::partition_point(kept_, [&](const Kept& kept) {
    return !kept.checkpoint.place.is_after(place) && kept.checkpoint.place.clock.time <= place.clock.time;
  });
  return later == kept_.begin() ? first() : std::prev(later)->checkpoint;
}

void Checkpoints::add(Checkpoint checkpoint) {
  const size_t bytes = bytes_held(checkpoint.snapshot);
  kept_.push_back({std::move(checkpoint), bytes});
  bytes_ += bytes;
}

void Checkpoints::drop(size_t index) {
  bytes_ -= kept_[index].bytes;
  kept_.erase(kept_.begin() + static_cast<ptrdiff_t>(index));
}

void Checkpoints::drop_after(const TimelinePlace& place) {
  while (!empty() && last().place.is_after(place)) drop(count() - 1);
}

void Checkpoints::shrink_to(size_t bytes) {
  const auto gap_without = [&](size_t k) {
    return kept_[k + 1].checkpoint.work - kept_[k - 1].checkpoint.work;
  };
  while (bytes_ > bytes || count() > kMostCheckpoints) {
    drop(count() <= 2 ? count() - 1
                      : std::ranges::min(std::views::iota(size_t{1}, count() - 1), {}, gap_without));
  }
}

}  // namespace orrery
