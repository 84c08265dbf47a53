#pragma once

// The multipole solver on the CPU: each cell is the work of one thread, with SIMD lanes in the inner loops.

#include <numeric>
#include <span>

#include "exec/cpu_exec.hpp"
#include "sim/forces/fmm/fmm.hpp"

namespace orrery::tree {

inline constexpr uint32_t kLanes = 16;

// A partial local expansion for each lane.
template <class Real, int kOrder>
struct alignas(64) LaneLocals {
  Real term[terms_up_to(kOrder)][kLanes];
};

// M2L: each lane has one source cell.
template <class Real, int kOrder, class Softened>
void m2l_in_lanes(const FarSources<Real, kOrder, Softened>& far, const Cell<Real>& target,
                  const uint32_t* sources, uint32_t count, LaneLocals<Real, kOrder>& sums);

// M2P: each lane has one of the target's bodies.
template <class Real, int kOrder, class Softened>
void m2p_in_lanes(const FarSources<Real, kOrder, Softened>& far, const Cell<Real>& target,
                  std::span<const uint32_t> sources, std::span<const Quad<Real>> bodies,
                  LaneLocals<Real, 1>& sums);

// P2P: each lane has one source body.
template <class Real>
void p2p_in_lanes(const NearField<Real>& near, uint32_t leaf);

// One thread does in turn what a warp's lanes do at once. The members are described in warp.cuh.
struct TeamOfOne {
  static constexpr int kSize = 1;

  static uint32_t lane() { return 0; }
  static void synchronize() {}
  static bool any(bool condition) { return condition; }
  static auto from_first_lane(auto value) { return value; }
  static auto sum(auto value) { return value; }
  static auto largest(auto value) { return value; }

  static void share(uint32_t count, const auto& use) {
    for (uint32_t k = 0; k < count; ++k) use(k, static_cast<int>(k));
  }

  template <class Real, int kCount>
  static void sum_each(const Real (&values)[kCount], const auto& use) {
    for (int k = 0; k < kCount; ++k) use(k, values[k]);
  }

  template <class T>
  static void append_if(bool wanted, T* queue, uint32_t& size, T value) {
    queue[size] = value;  // every queue has room, and a branch here is hard to predict
    size += wanted ? 1 : 0;
  }

  template <class Real>
  static void m2p(const auto& far, const Cell<Real>& target, const Quad<Real>* bodies,
                  const uint32_t* sources, uint32_t count, const auto& use) {
    for (uint32_t first = target.bodies.first; first < target.bodies.end(); first += kLanes) {
      const std::span some(bodies + first, std::min(kLanes, target.bodies.end() - first));
      LaneLocals<Real, 1> sums{};
      m2p_in_lanes(far, target, {sources, count}, std::span<const Quad<Real>>(some), sums);
      for (uint32_t k = 0; k < some.size(); ++k)
        use(first + k, Series<Real, 1>{{sums.term[0][k], sums.term[1][k], sums.term[2][k], sums.term[3][k]}});
    }
  }

  template <class Real, int kOrder>
  class M2lSum {
   public:
    explicit M2lSum(const Series<Real, kOrder>& start) {
      for (int n = 0; n < start.kTerms; ++n) lanes_.term[n][0] = start.term[n];
    }

    void add(const auto& far, const Cell<Real>& target, const uint32_t* sources, uint32_t count) {
      m2l_in_lanes(far, target, sources, count, lanes_);
    }

    void write(Series<Real, kOrder>& local) const {
      for (int n = 0; n < local.kTerms; ++n)
        local.term[n] = std::reduce(lanes_.term[n], lanes_.term[n] + kLanes);
    }

   private:
    LaneLocals<Real, kOrder> lanes_{};
  };
};

template <>
struct DeviceLoops<CpuExec> {
  static constexpr size_t kGrain = 16;

  static uint32_t cells_per_yield(CpuExec& /*exec*/) { return 4096; }

  template <class Task>
  static void for_each_team(CpuExec& exec, Range cells, const Task& task) {
    const auto run = [&](size_t k) {
      typename Task::Workspace workspace;
      task(static_cast<uint32_t>(cells.first + k), TeamOfOne(), workspace);
    };
    exec.for_each(cells.count, run, kGrain);
  }

  template <class Real>
  static void add_near_field(CpuExec& exec, Range leaves, const NearField<Real>& near) {
    const auto run = [&](size_t k) {
      const auto leaf = static_cast<uint32_t>(leaves.first + k);
      if (near.tree.has_targets(leaf)) p2p_in_lanes(near, leaf);
    };
    exec.for_each(leaves.count, run, kGrain);
  }
};

}  // namespace orrery::tree
