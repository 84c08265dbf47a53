#pragma once

// Finds the pairs that touch within a step, in a time that grows as N. The bodies' straight paths are sorted
// into a grid, a broad phase finds those that meet, and a narrow phase gives them the full test.

#include "sim/collisions/merged_groups.hpp"
#include "sim/collisions/narrow_phase.hpp"

namespace orrery::collisions {

// With few masses, each body simply tries them all.
struct TryEveryMass {
  ContactTest test;
  size_t first;

  ORRERY_HD void operator()(size_t item) const {
    const size_t slot = first + item;
    const size_t end = slot < test.massive_count ? slot : test.massive_count;
    for (uint32_t other = 0; other < end; ++other) test(other, static_cast<uint32_t>(slot));
  }
};

struct PathOfSlot {
  ContactTest test;
  GridFrame frame;

  ORRERY_HD Path operator()(size_t slot) const { return frame.path_of(test, slot); }
};

struct PathInList {
  const Path* paths;

  ORRERY_HD Path operator()(size_t k) const { return paths[k]; }
};

struct Renewed {
  uint32_t all;
  uint32_t small;
  uint32_t large;
};

// Adds the new path of each body that has grown to a list.
struct RenewPath {
  ContactTest test;
  GridFrame frame;
  MergedGroups groups;
  uint32_t listed;
  bool are_few;  // then all count as large
  Path* paths;
  Renewed* counts;
  uint32_t* small;  // places in the list
  uint32_t* large;

  ORRERY_HD void operator()(size_t k) const {
    const Member member = groups.members[k];
    if (k != member.first || member.massive_end == k + 1) return;
    const uint32_t place = listed + atomic_add(&counts->all, 1U);
    const Path path = paths[place] = frame.path_of(test, groups.survivor(member));
    (!are_few && path.level() < 2 ? small[atomic_add(&counts->small, 1U)]
                                  : large[atomic_add(&counts->large, 1U)]) = place;
  }
};

template <class Exec>
class ContactSearch {
 public:
  // Puts every pair that touches in the test's groups.
  void find_all(Exec& exec, const ContactTest& test, size_t count) {
    count_ = count;
    listed_ = 0;
    new_view_ = {};
    if (test.massive_count <= kMostWithoutGrid) {
      exec.for_each(test.massive_count, TryEveryMass{test, 0});
      return exec.for_each(count - test.massive_count, TryEveryMass{test, test.massive_count}, 8 * kGrain);
    }
    frame_ = choose_frame(exec, test, sample_);
    view_ =
        grid_.build(exec, PathOfSlot{test, frame_}, count, count - test.massive_count, test.massive_count);
    // A tracer joins a group, so the groups must be whole first.
    search(exec, test, {view_, test.massive_count, false, true});
    if (count > test.massive_count) search(exec, test, {view_, test.massive_count, true, true});
  }

  // The same, when `grown` of these groups have just made one mass of several. Only the bodies that grew
  // search, in the grid and among the paths made since. Old paths stay in both, which does no harm: the test
  // reads the bodies as they are.
  void find_again(Exec& exec, const ContactTest& test, const MergedGroups& groups, uint32_t grown) {
    const size_t room = count_ / 16 + 256;
    if (test.massive_count <= kMostWithoutGrid || listed_ + grown > room) return find_all(exec, test, count_);
    uint32_t* small = places_.data();
    uint32_t* large = small + grown;
    Path* paths = new_paths_.resize(room);
    const bool are_few = grown <= kMostLarge;
    exec.zero(renewed_.resize(1), 1);
    exec.for_each(groups.count,
                  RenewPath{test, frame_, groups, listed_, are_few, paths, renewed_.data(), small, large});
    const Renewed renewed = are_few ? Renewed{grown, 0, grown} : exec.read(renewed_.data());
    listed_ += renewed.all;
    if (renewed.large > kMostLarge) return find_all(exec, test, count_);
    if (renewed.all * (listed_ - new_view_.count) > kMostPairsInList)
      new_view_ = new_grid_.build(exec, PathInList{paths}, listed_, 0, test.massive_count);
    const auto search_in = [&](const GridView& grid, bool with_tracers, Stretch listed) {
      const Candidates candidates{grid, test.massive_count, with_tracers, false};
      test_in_teams(exec, {test, candidates, paths, small, renewed.small, listed}, grid.count, false);
      test_in_teams(exec, {test, candidates, paths, large, renewed.large, listed}, grid.count, false);
    };
    if (new_view_.count > 0) search_in(new_view_, false, {});
    search_in(view_, false, {static_cast<uint32_t>(new_view_.count), listed_});
    if (count_ > test.massive_count) search_in(view_, true, {});
  }

 private:
  static constexpr size_t kMostWithoutGrid = 32;
  static constexpr uint32_t kMostLarge = 32;  // each may have to look at every body
  static constexpr size_t kMostPairsInList = size_t{1} << (Exec::kIsGpu ? 23 : 12);  // then a grid is quicker
  static constexpr size_t kGrain = 128;
  // The most candidates between two yields, were each to get the full test. Most cost far less.
  static constexpr size_t kMostInSlice = size_t{1} << (Exec::kIsGpu ? 34 : 24);

  void search(Exec& exec, const ContactTest& test, const Candidates& candidates) {
    constexpr size_t kSlice = 8 * kMostInSlice / BroadPhase::kMostCandidates;
    exec.zero(shortlist_.resize(1), 1);
    BroadPhase broad{candidates, 0, shortlist_.data(), pairs_.resize(count_), places_.resize(count_)};
    for (; broad.first < count_; broad.first += kSlice) {
      exec.yield(static_cast<double>(broad.first) / static_cast<double>(count_));
      exec.for_each(round_up(std::min(kSlice, count_ - broad.first), kWarpItems), broad, kGrain);
    }
    const Shortlist found = exec.read(shortlist_.data());
    exec.for_each(std::min<size_t>(found.pairs, count_), TestPair{test, pairs_.data()}, 8 * kGrain);
    test_in_teams(exec, {test, candidates, view_.paths, places_.data(), found.crowded}, found.most_candidates,
                  found.all_candidates > 256 * count_);
  }

  void test_in_teams(Exec& exec, TestCandidates narrow, size_t most_candidates, bool wants_runs) {
    for (size_t next_runs = wants_runs ? 0 : narrow.count; narrow.first < narrow.count;) {
      exec.yield(static_cast<double>(narrow.first) / static_cast<double>(narrow.count));
      // Finding the runs takes a pass over the grid, so it waits until the work done has grown fourfold.
      if (narrow.first == next_runs) {
        narrow.runs = run_finder_.find(exec, narrow.test, view_);
        next_runs = std::min(4 * next_runs + 4, narrow.count);
      }
      const size_t paths = std::min(next_runs - narrow.first, divide_up(kMostInSlice, most_candidates));
      // Enough threads to fill the device, and on a GPU at least a warp for each path.
      const int width = static_cast<int>(std::bit_width(paths));
      narrow.team_bits = Exec::kIsGpu ? std::max(5, 15 - width) : std::max(0, 6 - width);
      exec.for_each(paths << narrow.team_bits, narrow, divide_up(paths, 64));
      narrow.first += paths;
    }
  }

  size_t count_ = 0;
  Buffer<Vec3d, Exec> sample_;
  GridFrame frame_{};
  Grid<Exec> grid_;
  GridView view_{};
  Buffer<Shortlist, Exec> shortlist_;
  Buffer<SlotPair, Exec> pairs_;
  Buffer<uint32_t, Exec> places_;  // of the paths that get a team each
  RunFinder<Exec> run_finder_;

  uint32_t listed_ = 0;
  Buffer<Path, Exec> new_paths_;
  Grid<Exec> new_grid_;  // of the first of those
  GridView new_view_{};
  Buffer<Renewed, Exec> renewed_;
};

}  // namespace orrery::collisions
