#pragma once

// The groups of one round of mergers, as a list of their members, and the body that each will become.

#include <bit>

#include "exec/greatest.hpp"
#include "sim/collisions/contacts.hpp"
#include "sim/state/particles.hpp"

namespace orrery::collisions {

// The list is in order of groups and then of slots, so a group's bodies with mass come before its tracers.
struct Member {
  uint32_t slot;
  uint32_t first;  // these three are places in the list: those of its group
  uint32_t massive_end;
  uint32_t end;
};

// One number of each body: a column, or one component of a column of vectors.
struct Lane {
  double* values;
  uint32_t stride;
  OnMerge on_merge;

  ORRERY_HD double& operator[](size_t slot) const { return values[slot * stride]; }
  bool operator==(const Lane&) const = default;
};

struct MergedGroups {
  size_t count;
  const Member* members;
  const Lane* lanes;  // the mass, the position and the velocity come first
  size_t width;
  double* merged;    // `width` numbers for each member, with the result at a group's first
  Ranked* heaviest;  // likewise

  ORRERY_HD const double* of(const Member& member) const { return merged + member.first * width; }
  ORRERY_HD uint32_t survivor(const Member& member) const {
    return static_cast<uint32_t>(heaviest[member.first].index);
  }
  ORRERY_HD double mass(const Member& member) const { return of(member)[0]; }
  ORRERY_HD Vec3d position(const Member& member) const {
    return {of(member)[1], of(member)[2], of(member)[3]};
  }
  ORRERY_HD Vec3d velocity(const Member& member) const {
    return {of(member)[4], of(member)[5], of(member)[6]};
  }
};

ORRERY_HD inline uint32_t first_not_below(const uint64_t* keys, size_t count, uint64_t key) {
  size_t first = 0;
  while (count > 0) {
    const size_t half = count / 2;
    const bool is_below = keys[first + half] < key;
    first += is_below ? half + 1 : 0;
    count = is_below ? count - half - 1 : half;
  }
  return static_cast<uint32_t>(first);
}

// Leaves each group's total at its first member. It is a tree in a fixed order, so a group of any size is
// quick, and gives the same bits on every run.
template <class Exec, class T, class Combine>
void combine_groups(Exec& exec, const Member* members, size_t count, T* values, size_t width,
                    Combine combine) {
  constexpr size_t kBranches = 32;
  for (size_t stride = 1; stride < count; stride *= kBranches) {
    exec.for_each(count * width, [=] ORRERY_HD(size_t item) {
      const size_t k = item / width;
      const Member member = members[k];
      if (((k - member.first) & (kBranches * stride - 1)) != 0) return;
      T total = values[item];
      for (size_t gap = stride; gap < kBranches * stride && k + gap < member.end; gap += stride)
        total = combine(total, values[item + gap * width]);
      values[item] = total;
    });
  }
}

template <class Exec>
class GroupMerger {
 public:
  // Changes no body.
  MergedGroups merge(Exec& exec, const Particles<Exec>& bodies, const Groups& groups, size_t count) {
    list_members(exec, bodies, groups, count);
    list_lanes(exec, bodies);
    const MergedGroups all{count,
                           members_.data(),
                           lanes_.data(),
                           lanes_.size(),
                           merged_.resize(count * lanes_.size()),
                           heaviest_.resize(count)};
    const double* mass = bodies.mass();
    // Means are taken of offsets from the group's first body, so that a lone mass keeps its very bits.
    exec.for_each(count * all.width, [=] ORRERY_HD(size_t item) {
      const Member member = all.members[item / all.width];
      const Lane lane = all.lanes[item % all.width];
      const double m = mass[member.slot];
      const double value = lane[member.slot];
      all.merged[item] = lane.on_merge == OnMerge::Sum ? value
                         : m == 0                      ? 0
                         : lane.on_merge == OnMerge::AddVolumes
                             ? value * value * value
                             : m * (value - lane[all.members[member.first].slot]);
      if (item % all.width == 0) all.heaviest[item / all.width] = {m, member.slot};
    });
    combine_groups(exec, all.members, count, all.merged, all.width, std::plus<>());
    combine_groups(exec, all.members, count, all.heaviest, 1, Better{});
    exec.for_each(count * all.width, [=] ORRERY_HD(size_t item) {
      const Member member = all.members[item / all.width];
      const Lane lane = all.lanes[item % all.width];
      if (item / all.width != member.first || lane.on_merge == OnMerge::Sum) return;
      double& value = all.merged[item];
      if (member.massive_end == member.first + 1) {
        value = lane[member.slot];
      } else {
        value = lane.on_merge == OnMerge::AddVolumes ? std::cbrt(value)
                                                     : lane[member.slot] + value / all.mass(member);
      }
    });
    return all;
  }

  // Public because a CUDA lambda must be in a public member.
  void list_members(Exec& exec, const Particles<Exec>& bodies, const Groups& groups, size_t count) {
    const int bits = static_cast<int>(std::bit_width(bodies.size()));
    uint64_t* keys = keys_.resize(2 * count);
    exec.for_each(count, [=] ORRERY_HD(size_t k) {
      const uint32_t slot = groups.members[k];
      keys[k] = uint64_t{groups.root(slot)} << bits | slot;
    });
    SortArrays sorted{keys, keys + count, groups.members, spare_slots_.resize(count)};
    sort_pairs(exec, sorted, count, 2 * bits);
    Member* members = members_.resize(count);
    const size_t massive_count = bodies.massive_count();
    exec.for_each(count, [=] ORRERY_HD(size_t k) {
      const uint64_t root = sorted.keys[k] >> bits;
      const auto first_from = [&](uint64_t key) { return first_not_below(sorted.keys, count, key); };
      members[k] = {sorted.values[k], first_from(root << bits), first_from(root << bits | massive_count),
                    first_from((root + 1) << bits)};
    });
  }

 private:
  void list_lanes(Exec& exec, const Particles<Exec>& bodies) {
    std::vector<Lane> lanes;
    for (const auto& column : bodies.columns()) {
      for (size_t c = 0; c < column.width && column.info.on_merge != OnMerge::KeepHeaviest; ++c)
        lanes.push_back(
            {column.values.data() + c, static_cast<uint32_t>(column.width), column.info.on_merge});
    }
    if (lanes == host_lanes_) return;
    host_lanes_.clear();
    exec.copy(lanes_.resize(lanes.size()), lanes.data(), lanes.size());
    host_lanes_ = std::move(lanes);
  }

  Buffer<uint64_t, Exec> keys_;
  Buffer<uint32_t, Exec> spare_slots_;
  Buffer<Member, Exec> members_;
  Buffer<Lane, Exec> lanes_;
  std::vector<Lane> host_lanes_;
  Buffer<double, Exec> merged_;
  Buffer<Ranked, Exec> heaviest_;
};

}  // namespace orrery::collisions
