#pragma once

// The CPU's multipole solver, with constants that can change at run time and a count of the work that it
// does. Unlike a timing, the count is the same on every run and on a busy machine.

#include <atomic>

#include "sim/forces/fmm/cpu_fmm.hpp"

namespace orrery::tree {

struct TrialConstants {
  static inline OpeningConstants values;
  static const OpeningConstants& get() { return values; }
};

// Roughly the instructions that one GPU lane spends on each kind of work, in single precision.
inline constexpr uint64_t kVisitCost = 140;  // loading a source cell and judging it
inline constexpr uint64_t kM2lCost = 450;
inline constexpr uint64_t kM2pCost = 340;
inline constexpr uint64_t kP2pCost = 13;

struct CountingExec : CpuExec {
  std::atomic<uint64_t> cost = 0;
};

struct CountingTeam : TeamOfOne {
  static inline thread_local uint64_t cost = 0;

  // Every visit to a source cell asks once whether to put its children on the stack.
  template <class T>
  static void append_if(bool wanted, T* queue, uint32_t& size, T value) {
    if constexpr (std::is_same_v<T, Children>) cost += kVisitCost;
    TeamOfOne::append_if(wanted, queue, size, value);
  }

  template <class Real>
  static void m2p(const auto& far, const Cell<Real>& target, const Quad<Real>* bodies,
                  const uint32_t* sources, uint32_t count, const auto& use) {
    cost += kM2pCost * count * target.bodies.count;
    TeamOfOne::m2p(far, target, bodies, sources, count, use);
  }

  template <class Real, int kOrder>
  struct M2lSum : TeamOfOne::M2lSum<Real, kOrder> {
    using Base = TeamOfOne::M2lSum<Real, kOrder>;
    using Base::Base;

    void add(const auto& far, const Cell<Real>& target, const uint32_t* sources, uint32_t count) {
      cost += kM2lCost * count;
      Base::add(far, target, sources, count);
    }
  };
};

template <>
struct DeviceLoops<CountingExec> : DeviceLoops<CpuExec> {
  template <class Task>
  static void for_each_team(CountingExec& exec, Range cells, const Task& task) {
    const auto run = [&](size_t k) {
      typename Task::Workspace workspace;
      task(static_cast<uint32_t>(cells.first + k), CountingTeam(), workspace);
      exec.cost += std::exchange(CountingTeam::cost, 0);
    };
    exec.for_each(cells.count, run, kGrain);
  }

  template <class Real>
  static void add_near_field(CountingExec& exec, Range leaves, const NearField<Real>& near) {
    DeviceLoops<CpuExec>::add_near_field(exec, leaves, near);
    for (uint32_t leaf = leaves.first; leaf < leaves.end(); ++leaf) {
      if (!near.tree.has_targets(leaf)) continue;
      uint64_t sources = 0;
      ListReader list(near.pool, near.heads[leaf]);
      for (Range entry = list.take(1); entry.count > 0; entry = list.take(1))
        sources += near.tree.cells[near.pool[entry.first]].bodies.count;
      exec.cost += kP2pCost * sources * near.tree.cells[leaf].bodies.count;
    }
  }
};

// Evaluates the request, and returns the cost of the walks and the near field.
inline uint64_t counted_fmm(CountingExec& exec, const ForceRequest& request,
                            const OpeningConstants& constants, double force_error) {
  TrialConstants::values = constants;
  Fmm<CountingExec, float, kExpansionOrder, TrialConstants> solver(exec, force_error);
  solver.evaluate(request);  // so that its pools of lists grow, and no walk is done twice for want of room
  exec.cost = 0;
  solver.evaluate(request);
  return exec.cost;
}

}  // namespace orrery::tree
