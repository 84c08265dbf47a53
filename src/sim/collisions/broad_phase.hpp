#pragma once

// The broad phase of the search for contacts: lists the pairs whose straight paths meet, which few do.

#include "exec/warp_share.hpp"
#include "sim/collisions/grid.hpp"

namespace orrery::collisions {

// The pairs that one search covers.
struct Candidates {
  GridView grid;
  size_t massive_count;
  bool with_tracers;  // the pairs of a mass and a tracer, or else those of two masses
  bool is_mutual;     // every path searches, so that each pair need be found by only one of the two

  // This path must find those in the layer that reach no further than this. It is 0 if there are none.
  ORRERY_HD float reach_in(const Layer& layer, const Path& path) const {
    const bool is_tracer = path.slot >= massive_count;
    if ((is_tracer ? 1 : 0) + (layer.is_tracers ? 1 : 0) != (with_tracers ? 1 : 0)) return 0;
    // The lower level finds the pair. Within a level the tracer does, or else the path that reaches further.
    const int level = path.level();
    if (is_mutual && (layer.level < level || (layer.level == level && layer.is_tracers))) return 0;
    if (is_mutual && layer.level == level && !is_tracer) return path.reach();
    return layer.mask == 0 ? INFINITY : largest_reach(layer.level);
  }

  ORRERY_HD Box box_in(const Layer& layer, const Path& path) const {
    const float reach = reach_in(layer, path);
    return reach == 0 ? Box{0, {1, 1, 0}} : layer.box_around(path, reach);
  }
};

struct alignas(8) SlotPair {
  uint32_t a;
  uint32_t b;
};

// What the broad phase leaves for the narrow one.
struct Shortlist {
  unsigned long long pairs;           // with those that there was no room for
  uint32_t crowded;                   // paths with too many candidates, or whose pairs are not all listed
  uint32_t most_candidates;           // of a crowded path
  unsigned long long all_candidates;  // of all of them
};

// An item for each path. A fast body has several times the candidates of a slow one, so a warp shares them.
struct BroadPhase {
  static constexpr uint32_t kMostCandidates = 8192;

  Candidates candidates;
  size_t first;
  Shortlist* found;
  SlotPair* pairs;    // room for one for each path
  uint32_t* crowded;  // places in the grid

  ORRERY_HD void operator()(size_t item) const {
    const GridView& grid = candidates.grid;
    const size_t own = first + item;
    uint32_t seen = 0;
    bool is_full = false;
    for (int k = 0; k < grid.layer_count; ++k) {
      const Layer& layer = grid.layers[k];
      Rows rows(grid, layer, own < grid.count ? candidates.box_in(layer, grid.paths[own]) : Box{});
      while (any_in_warp(!rows.empty())) {
        const auto [begin, end] = rows.take();
        seen += end - begin;
        share_in_warp(begin, is_full || seen > kMostCandidates ? begin : end, [&](int owner, uint32_t place) {
          const Path a = grid.paths[own + owner];
          const Path b = grid.paths[place];
          if (!(a.meets(b) & (a.slot != b.slot)) || b.reach() > candidates.reach_in(layer, a)) return;
          const auto count = atomic_add(&found->pairs, 1ULL);
          if (count < grid.count) {
            pairs[count] = {a.slot, b.slot};
          } else {
            is_full = true;
          }
        });
        is_full = any_in_warp(is_full);
      }
    }
    if (seen == 0 || (!is_full && seen <= kMostCandidates)) return;
    crowded[atomic_add(&found->crowded, 1U)] = static_cast<uint32_t>(own);
    atomic_max(&found->most_candidates, seen);
    atomic_add(&found->all_candidates, 0ULL + seen);
  }
};

}  // namespace orrery::collisions
