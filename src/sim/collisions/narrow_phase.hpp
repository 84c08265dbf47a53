#pragma once

// The narrow phase of the search for contacts: the full test, on what the broad phase has left.
//
// Where each body touches thousands, nearly all of those tests would join bodies that are joined already. So
// the paths that lie together in the grid and are in one group form a run, which is passed over as one.

#include "sim/collisions/broad_phase.hpp"

namespace orrery::collisions {

struct TestPair {
  ContactTest test;
  const SlotPair* pairs;

  ORRERY_HD void operator()(size_t k) const { test(pairs[k].a, pairs[k].b); }
};

struct Runs {
  const uint32_t* run_of = nullptr;  // by place in the grid; null if each path is a run of its own
  const uint32_t* ends = nullptr;

  ORRERY_HD uint32_t end_of(uint32_t place) const {
    return run_of != nullptr ? ends[run_of[place]] : place + 1;
  }
};

template <class Exec>
class RunFinder {
 public:
  // Groups only grow, so the runs stay true for the rest of the round.
  Runs find(Exec& exec, const ContactTest& test, const GridView& grid) {
    uint32_t* run_of = run_of_.resize(grid.count + 1);
    uint32_t* ends = ends_.resize(grid.count);
    exec.for_each(grid.count + 1, [=] ORRERY_HD(size_t k) {
      const auto group = [&](uint32_t slot) {
        return test.fate[slot] == kAbsorbed ? kNoSlot
               : slot < test.massive_count  ? test.groups.of(slot)
                                            : slot;
      };
      run_of[k] = k + 1 >= grid.count || group(grid.paths[k].slot) != group(grid.paths[k + 1].slot) ? 1 : 0;
    });
    exclusive_scan(exec, run_of, grid.count + 1);
    exec.for_each(grid.count, [=] ORRERY_HD(size_t k) {
      if (run_of[k + 1] != run_of[k]) ends[run_of[k]] = static_cast<uint32_t>(k + 1);
    });
    return {run_of, ends};
  }

 private:
  Buffer<uint32_t, Exec> run_of_;
  Buffer<uint32_t, Exec> ends_;
};

// A team of threads shares the candidates of each of some paths.
struct TestCandidates {
  ContactTest test;
  Candidates candidates;
  const Path* paths;
  const uint32_t* places;  // of the ones that search
  size_t count;
  Stretch listed{};  // these of `paths` are candidates too
  Runs runs;
  size_t first = 0;
  int team_bits = 0;

  ORRERY_HD void operator()(size_t item) const {
    const uint32_t member = static_cast<uint32_t>(item) & ((1U << team_bits) - 1);
    const size_t turn = first + (item >> team_bits);
    // In a crowd, the first few paths join the most if they are spread all over it.
    const Path path = paths[places[runs.run_of != nullptr ? scrambled(turn, count) : turn]];
    if (test.fate[path.slot] == kAbsorbed) return;
    const auto scan = [&](const Path* others, Stretch stretch, uint32_t step) {
      for (uint32_t k = stretch.begin + (member & (step - 1)); k < stretch.end; k += step) {
        const Path other = others[k];
        const uint32_t rest = (runs.end_of(k) - 1 - k) & ~(step - 1);  // to this thread's last in the run
        if (rest > 0 && test.is_settled(path.slot, other.slot)) {
          k += rest;
        } else if (path.meets(other)) {
          test(path.slot, other.slot);
        }
      }
    };
    const GridView& grid = candidates.grid;
    for (int k = 0; k < grid.layer_count; ++k) {
      const Box box = candidates.box_in(grid.layers[k], path);
      // The team splits up among the rows, with at least eight threads to each.
      int bits = team_bits;
      while (bits > 3 && 2U << (team_bits - bits) <= box.cells.y * box.cells.z) --bits;
      for (Rows rows(grid, grid.layers[k], box, member >> bits, 1U << (team_bits - bits)); !rows.empty();)
        scan(grid.paths, rows.take(), 1U << bits);
    }
    scan(paths, listed, 1U << team_bits);
  }
};

}  // namespace orrery::collisions
