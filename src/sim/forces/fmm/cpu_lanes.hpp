#pragma once

// The CPU's inner loops.

#include <span>

#include "sim/forces/fmm/near_field.hpp"
#include "sim/forces/fmm/walk.hpp"

namespace orrery::tree {

inline constexpr uint32_t kLanes = 16;

// A partial local expansion for each lane.
template <class Real, int kOrder>
struct alignas(64) LaneLocals {
  Real term[terms_up_to(kOrder)][kLanes];
};

template <class Real, int kOrder>
void add_far_cells(const FarSources<Real, kOrder>& far, const Cell<Real>& target, const uint32_t* sources,
                   uint32_t count, LaneLocals<Real, kOrder>& sums);

// Here each lane has one of the target's bodies.
template <class Real, int kOrder>
void add_far_cells_at(const FarSources<Real, kOrder>& far, const Cell<Real>& target,
                      std::span<const uint32_t> sources, std::span<const Quad<Real>> bodies,
                      LaneLocals<Real, 1>& sums);

template <class Real>
void add_near_leaves(const NearField<Real>& near, uint32_t leaf);

}  // namespace orrery::tree
