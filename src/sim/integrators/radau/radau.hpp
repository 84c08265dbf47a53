#pragma once

// Adaptive 15th-order Gauss-Radau. A few bodies give a GPU nothing to do, so they move on the host, wherever
// the bodies are kept. A swarm of tracers does: then a whole step is a span of the plan's dt, which the
// bodies with mass cross first, leaving a track for the tracers to fly along on the Exec.

#include <functional>

#include "sim/integrators/fixed_steps.hpp"
#include "sim/integrators/radau/tracer_flight.hpp"
#include "sim/planning/default_rules.hpp"

namespace orrery {
namespace radau {

// Between the bodies' arrays and one of positions and velocities by turns.
template <bool kToBodies>
struct Transfer {
  Slots slots;
  Vec3d* position;
  Vec3d* velocity;
  Vec3d* state;

  ORRERY_HD void operator()(size_t slot) const {
    if constexpr (kToBodies) {
      position[slots.body(slot)] = state[2 * slot];
      velocity[slots.body(slot)] = state[2 * slot + 1];
    } else {
      state[2 * slot] = position[slots.body(slot)];
      state[2 * slot + 1] = velocity[slots.body(slot)];
    }
  }
};

}  // namespace radau

template <class Exec>
class Radau final : public Integrator<Exec> {
 public:
  explicit Radau(System<Exec> system)
      : system_(system),
        has_swarm_(is_a_swarm(system.bodies.size(), system.bodies.massive_count)),
        spans_(system.clock, system.plan.dt),
        few_(take_few()) {}

  void advance(int64_t max_steps, double until) override {
    naming_bodies([&] { has_swarm_ ? advance_swarm(max_steps, until) : advance_few(max_steps, until); });
  }

  void advance_copy(Bodies<Exec>& copy, double time) override {
    const double span = time - system_.clock.time - time_low_;
    if (span <= 0) return;
    radau::FewBodies few = few_;
    naming_bodies([&] { cross(few, copy, span); });
  }

  std::optional<double> adapted_step() override {
    if (has_swarm_) return {};
    try {
      return few_.next_step();
    } catch (const Stall&) {
      return 0;  // a merger may yet clear the way
    }
  }

  void save(RestartState& state) override {
    few_.save(state);
    if (has_swarm_) return spans_.save(state);
    state["radau_time_low"] = {time_low_};
  }

  void restore(const RestartState& state) override {
    few_.restore(state);
    if (has_swarm_) return spans_.restore(state);
    const auto saved = state.find("radau_time_low");
    if (saved != state.end() && saved->second.size() == 1) time_low_ = saved->second[0];
  }

 private:
  struct TracerFailure {
    size_t body;
  };

  radau::FewBodies take_few() {
    Exec& exec = system_.exec;
    Bodies<Exec>& bodies = system_.bodies;
    const size_t count = has_swarm_ ? bodies.massive_count : bodies.size();
    const std::vector<uint32_t> order = bodies.slot_order.download(exec);
    const std::vector<double> all_masses = bodies.mass.download(exec);
    std::vector<double> mass;
    for (size_t slot = 0; slot < count; ++slot) {
      body_in_slot_.push_back(order.empty() ? slot : order[slot]);
      mass.push_back(all_masses[body_in_slot_.back()]);
    }
    exec.for_each(count, radau::Transfer<false>{bodies.slots(), bodies.position.data(),
                                                bodies.velocity.data(), staged_.resize(2 * count)});
    state_ = staged_.download(exec);
    return {system_.plan, mass, state_};
  }

  void put(const radau::FewBodies& few, Bodies<Exec>& bodies) {
    few.write(state_);
    system_.exec.copy(staged_.data(), state_.data(), state_.size());
    system_.exec.for_each(body_in_slot_.size(),
                          radau::Transfer<true>{bodies.slots(), bodies.position.data(),
                                                bodies.velocity.data(), staged_.data()});
  }

  void advance_few(int64_t max_steps, double until) {
    Clock& clock = system_.clock;
    const auto pairs = static_cast<int64_t>(square(body_in_slot_.size()));
    const int64_t steps_per_yield = (1 << 16) / (pairs + 16) + 1;
    try {
      for (int64_t taken = 0, next_yield = 0; taken < max_steps; ++taken) {
        if (taken == next_yield) {
          system_.exec.yield(0);
          next_yield += steps_per_yield;
        }
        const double h = few_.next_step();
        const double stride = h + time_low_;
        const double end = clock.time + stride;
        if (end > until) break;
        clock.damped_energy += few_.step(h);
        time_low_ = stride - (end - clock.time);
        clock.time = end;
        ++clock.steps;
      }
    } catch (...) {
      put(few_, system_.bodies);
      throw;
    }
    put(few_, system_.bodies);
  }

  void advance_swarm(int64_t max_steps, double until) {
    for (int64_t left = spans_.fitting(max_steps, until); left > 0; --left) {
      radau::FewBodies few = few_;
      system_.clock.damped_energy += cross(few, system_.bodies, system_.plan.dt);
      few_ = std::move(few);
      spans_.count(1);
    }
  }

  // Returns the energy that damping took. If it throws, `bodies` have not changed.
  double cross(radau::FewBodies& few, Bodies<Exec>& bodies, double span) {
    double damped_energy = few.cross(span, has_swarm_ ? &track_ : nullptr);
    if (has_swarm_) damped_energy += fly_tracers(bodies, span);
    put(few, bodies);
    return damped_energy;
  }

  // Returns the energy that damping took, which counts only where there are no masses.
  double fly_tracers(Bodies<Exec>& bodies, double span) {
    constexpr size_t kPairsPerLaunch = size_t{1} << (Exec::kIsGpu ? 24 : 19);
    Exec& exec = system_.exec;
    const size_t count = bodies.size();
    const bool counts_energy = bodies.massive_count == 0 && system_.plan.settings.damping > 0;
    uint32_t failed = radau::TracerFlight::kNone;
    exec.mark("force");
    exec.copy(failed_.resize(1), &failed, 1);
    exec.copy(knots_.resize(track_.knot.size()), track_.knot.data(), track_.knot.size());
    exec.copy(paths_.resize(track_.path.size()), track_.path.data(), track_.path.size());
    radau::TracerFlight flight{system_.plan.law(),
                               kTracerStepShare * system_.plan.accuracy,
                               span,
                               bodies.slots(),
                               bodies.massive_count,
                               bodies.mass.data(),
                               bodies.massive_count,
                               knots_.data(),
                               knots_.size(),
                               paths_.data(),
                               bodies.position.data(),
                               bodies.velocity.data(),
                               end_position_.resize(count),
                               end_velocity_.resize(count),
                               counts_energy ? damped_.resize(count) : nullptr,
                               failed_.data()};
    const size_t batch = kPairsPerLaunch / (flight.sources + 1);
    for (; flight.first_slot < count; flight.first_slot += batch) {
      exec.yield(static_cast<double>(flight.first_slot) / static_cast<double>(count));
      exec.for_each(std::min(batch, count - flight.first_slot), flight, 128);
    }
    exec.mark("integration");
    failed = exec.read(failed_.data());
    if (failed != radau::TracerFlight::kNone) throw TracerFailure{failed};
    bodies.position.swap(end_position_);
    bodies.velocity.swap(end_velocity_);
    return counts_energy ? exec.reduce(count, 0.0, Weights{damped_.data()}, std::plus<>()) : 0;
  }

  // Turns slots into bodies in what `work` throws.
  template <class Work>
  void naming_bodies(const Work& work) {
    try {
      work();
    } catch (const Stall& stall) {
      throw Stall{body_in_slot_[stall.body], body_in_slot_[stall.partner]};
    } catch (const Overflow& overflow) {
      throw Overflow{body_in_slot_[overflow.body]};
    } catch (const TracerFailure& failure) {
      const Vec3d place = system_.exec.read(end_position_.data() + failure.body);
      if (!is_finite(place)) throw Overflow{failure.body};
      throw Stall{failure.body, nearest_mass(place).value_or(failure.body)};
    }
  }

  std::optional<size_t> nearest_mass(Vec3d place) const {
    std::optional<size_t> nearest;
    for (size_t slot = 0; slot < body_in_slot_.size(); ++slot) {
      if (!nearest || norm2(state_[2 * slot] - place) < norm2(state_[2 * *nearest] - place)) nearest = slot;
    }
    return nearest ? std::optional(body_in_slot_[*nearest]) : nearest;
  }

  System<Exec> system_;
  bool has_swarm_;
  FixedSteps spans_;
  double time_low_ = 0;  // what the clock's time has lost to rounding

  std::vector<size_t> body_in_slot_;
  std::vector<Vec3d> state_;
  Buffer<Vec3d, Exec> staged_;
  radau::FewBodies few_;

  radau::Track track_;
  Buffer<double, Exec> knots_;
  Buffer<radau::Path, Exec> paths_;
  Buffer<Vec3d, Exec> end_position_;
  Buffer<Vec3d, Exec> end_velocity_;
  Buffer<double, Exec> damped_;
  Buffer<uint32_t, Exec> failed_;
};

}  // namespace orrery
