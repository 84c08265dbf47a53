#pragma once

// The shape of the tree. A leaf is a largest box of the binary subdivision with at most 32 bodies, and a cell
// of the next level is a largest box with at most 8 cells. Cells are well filled, and the number of levels
// follows the number of bodies, however they cluster.

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "exec/buffer.hpp"
#include "exec/sort.hpp"
#include "sim/forces/fmm/softening_classes.hpp"

namespace orrery::tree {

// Positions are rounded relative to the size of their leaf, so a leaf is split if two of its bodies are
// closer than 2^-9 of that size. That is 9 halvings of each axis.
inline constexpr int kDeepestInLeaf = 27;

// Nor does a leaf of one softening class spread among more than this many bodies of all classes. One team
// would have to meet all of their cells, long after the others had finished.
inline constexpr uint32_t kMostAmongLeaf = 1024;

// Whether item i starts a new cell, because the smallest box around items i - 1 and i holds too much.
// `resolved` is the depth that the keys reach if the items are bodies, and 0 if they are cells. `ranks` is
// there for bodies that are sorted by class.
ORRERY_HD inline bool starts_group(const uint8_t* depth, uint32_t count, uint32_t i, int resolved,
                                   const uint32_t* ranks) {
  if (i == 0 || (ranks != nullptr && depth[i] <= kClassBits)) return true;
  const uint32_t most = resolved > 0 ? kLeafSize : kMostChildren;
  const int own = depth[i];
  int deepest = own;
  uint32_t first = i - 1;
  uint32_t end = i + 1;
  while (end - first <= most && depth[first] > own) deepest = std::max<int>(deepest, depth[first--]);
  while (end - first <= most && end < count && depth[end] > own)
    deepest = std::max<int>(deepest, depth[end++]);
  return end - first > most || std::min(deepest, resolved) > own + kDeepestInLeaf ||
         (ranks != nullptr && ranks[end - 1] - ranks[first] > kMostAmongLeaf);
}

template <class Exec>
class Levels {
 public:
  // `depth` and `resolved` are from sort_bodies, and `ranks` from ClassSorter. `scratch` has room for an
  // index for each body.
  void build(Exec& exec, const uint8_t* depth, int resolved, const uint32_t* ranks, size_t bodies,
             uint32_t* scratch) {
    // Each cell of the top level looks at all the others, which is quicker than launching more levels.
    constexpr size_t kMostAtTop = 256;
    uint8_t* flags = flags_.resize(bodies);
    auto items = static_cast<uint32_t>(bodies);
    for (count_ = 0; count_ == 0 || (items > kMostAtTop && count_ < kMostLevels); ++count_) {
      if (count_ > 0) {
        resolved = 0;
        ranks = nullptr;
      }
      exec.for_each(items, [=] ORRERY_HD(size_t i) {
        flags[i] = starts_group(depth, items, static_cast<uint32_t>(i), resolved, ranks);
      });
      const auto groups = static_cast<uint32_t>(select_flagged(exec, flags, items, scratch));
      Level& level = levels_[count_];
      level.cells = {count_ == 0 ? 0 : cells(count_ - 1).end(), groups};
      if (level.cells.end() >= Children::kMostCells) throw Error("too many bodies for the fmm solver's tree");
      Range* members = resize_with_room(level.members, groups);
      uint8_t* group_depth = resize_with_room(level.depth, groups);
      const uint32_t first_item = count_ == 0 ? 0 : cells(count_ - 1).first;
      exec.for_each(groups, [=] ORRERY_HD(size_t g) {
        members[g] = {first_item + scratch[g], (g + 1 < groups ? scratch[g + 1] : items) - scratch[g]};
        group_depth[g] = depth[scratch[g]];
      });
      depth = group_depth;
      items = groups;
    }
  }

  int count() const { return count_; }
  Range cells(int level) const { return levels_[level].cells; }
  Range top() const { return cells(count_ - 1); }
  // For each cell of the level, its bodies or its children.
  const Range* members(int level) const { return levels_[level].members.data(); }

 private:
  struct Level {
    Range cells{};
    Buffer<Range, Exec> members;
    Buffer<uint8_t, Exec> depth;
  };

  std::array<Level, kMostLevels> levels_;
  int count_ = 0;
  Buffer<uint8_t, Exec> flags_;
};

}  // namespace orrery::tree
