#pragma once

// Adaptive 15th-order Gauss-Radau. A few bodies give a GPU nothing to do, so they move on the host, wherever
// the bodies are kept. A swarm of tracers does: then a whole step is a span of the plan's dt, which the
// bodies with mass cross first, leaving a track for the tracers to fly along on the Exec.

#include <functional>

#include "sim/integrators/integrator.hpp"
#include "sim/integrators/radau/tracer_flight.hpp"

namespace orrery {
namespace radau {

// A tracer's method is of lower order than that of the masses, so its steps are this much shorter.
inline constexpr double kTracerStepShare = 0.3;

// Whether the tracers move apart from the bodies with mass.
inline bool is_a_swarm(size_t count, size_t massive_count) {
  return count > kMostPointMasses && massive_count < count;
}

}  // namespace radau

template <class Exec>
class Radau final : public Integrator<Exec> {
 public:
  explicit Radau(const System<Exec>& system) : system_(system), spans_(system.clock, system.plan.dt) {}

  void advance(int64_t max_steps, double until) override {
    has_swarm() ? advance_swarm(max_steps, until) : advance_few(max_steps, until);
  }

  void advance_copy(Particles<Exec>& copy, double time) override {
    const double span = time - system_.clock.time - time_low_;
    if (span <= 0) return;
    radau::FewBodies moved = few();
    cross(moved, copy, span);
  }

  std::optional<double> adapted_step() override {
    if (has_swarm()) return {};
    try {
      return few().next_step(system_.clock.time);
    } catch (const Stall&) {
      return 0;  // a merger may yet clear the way
    }
  }

  void after_mergers(bool /*accelerations_hold*/) noexcept override { few_.reset(); }

  void save(Archive& archive) override {
    if (has_swarm()) spans_.save(archive);
    radau::Saved saved = few().save();
    saved.time_low = time_low_;
    archive.put("radau", saved);
  }

  void restore(Archive& archive) override {
    if (has_swarm()) spans_.restore(archive);
    const std::optional saved = archive.take<radau::Saved>("radau");
    if (!saved) return;
    few().restore(*saved);
    time_low_ = saved->time_low;
  }

 private:
  bool has_swarm() const { return radau::is_a_swarm(system_.bodies.size(), system_.bodies.massive_count()); }

  // The first slots of the table: the bodies with mass, or all of them if there is no swarm.
  radau::FewBodies& few() {
    if (few_) return *few_;
    const Particles<Exec>& bodies = system_.bodies;
    const size_t count = has_swarm() ? bodies.massive_count() : bodies.size();
    std::vector<double> mass(count);
    std::vector<Vec3d> position(count), velocity(count);
    system_.exec.copy(mass.data(), bodies.mass(), count);
    system_.exec.copy(position.data(), bodies.position(), count);
    system_.exec.copy(velocity.data(), bodies.velocity(), count);
    system_.exec.synchronize();
    return few_.emplace(system_.plan, mass, position, velocity);
  }

  void put(const radau::FewBodies& moved, Particles<Exec>& bodies) {
    const radau::Motion& motion = moved.motion();
    system_.exec.copy(reinterpret_cast<double*>(bodies.position()), motion.position.data(),
                      motion.position.size());
    system_.exec.copy(reinterpret_cast<double*>(bodies.velocity()), motion.velocity.data(),
                      motion.velocity.size());
  }

  void advance_few(int64_t max_steps, double until) {
    Clock& clock = system_.clock;
    radau::FewBodies& moving = few();
    const auto pairs = static_cast<int64_t>(square(system_.bodies.size()));
    const int64_t steps_per_yield = (1 << 16) / (pairs + 16) + 1;
    try {
      for (int64_t taken = 0, next_yield = 0; taken < max_steps; ++taken) {
        if (taken == next_yield) {
          system_.exec.yield(0);
          next_yield += steps_per_yield;
        }
        const double h = moving.next_step(clock.time);
        const double stride = h + time_low_;
        const double end = clock.time + stride;
        if (end > until) break;
        clock.work += moving.step(clock.time, h);
        time_low_ = stride - (end - clock.time);
        clock.time = end;
        ++clock.steps;
      }
    } catch (...) {
      put(moving, system_.bodies);
      throw;
    }
    put(moving, system_.bodies);
  }

  void advance_swarm(int64_t max_steps, double until) {
    for (int64_t left = spans_.fitting(max_steps, until); left > 0; --left) {
      radau::FewBodies moved = few();
      system_.clock.work += cross(moved, system_.bodies, system_.plan.dt);
      few_ = std::move(moved);
      spans_.count(1);
    }
  }

  // Returns the work that the terms did. If it throws, `bodies` have not changed.
  double cross(radau::FewBodies& moved, Particles<Exec>& bodies, double span) {
    double work = moved.cross(system_.clock.time, span, has_swarm() ? &track_ : nullptr);
    if (has_swarm())
      work +=
          system_.forces.terms().empty() ? fly_tracers<false>(bodies, span) : fly_tracers<true>(bodies, span);
    put(moved, bodies);
    return work;
  }

  // Returns the work that the terms did, which counts only where there are no masses.
  template <bool kHasTerms>
  double fly_tracers(Particles<Exec>& bodies, double span) {
    constexpr size_t kPairsPerLaunch = size_t{1} << (Exec::kIsGpu ? 24 : 19);
    Exec& exec = system_.exec;
    const Plan& plan = system_.plan;
    const size_t count = bodies.size();
    const bool books_work = bodies.massive_count() == 0 && plan.terms.do_work();
    uint32_t failed = radau::kNoTracer;
    exec.mark("force");
    exec.copy(failed_.resize(1), &failed, 1);
    exec.copy(knots_.resize(track_.knot.size()), track_.knot.data(), track_.knot.size());
    exec.copy(paths_.resize(track_.path.size()), track_.path.data(), track_.path.size());
    radau::TracerFlight<kHasTerms> flight{
        .terms = system_.forces.terms(),
        .gravitational_constant = plan.gravitational_constant,
        .softening2 = square(plan.softening),
        .accuracy = radau::kTracerStepShare * plan.accuracy,
        .start_time = system_.clock.time,
        .span = span,
        .first_slot = bodies.massive_count(),
        .mass = bodies.mass(),
        .sources = bodies.massive_count(),
        .knot = knots_.data(),
        .knots = knots_.size(),
        .path = paths_.data(),
        .position = bodies.position(),
        .velocity = bodies.velocity(),
        .end_position = reinterpret_cast<Vec3d*>(end_position_.resize(3 * count)),
        .end_velocity = reinterpret_cast<Vec3d*>(end_velocity_.resize(3 * count)),
        .work = books_work ? work_.resize(count) : nullptr,
        .failed = failed_.data()};
    const size_t batch = kPairsPerLaunch / (flight.sources + 1);
    for (; flight.first_slot < count; flight.first_slot += batch) {
      exec.yield(static_cast<double>(flight.first_slot) / static_cast<double>(count));
      exec.for_each(std::min(batch, count - flight.first_slot), flight, 128);
    }
    exec.mark("integration");
    failed = exec.read(failed_.data());
    if (failed != radau::kNoTracer) {
      const Vec3d place = exec.read(flight.end_position + failed);
      if (!is_finite(place)) throw Overflow{failed};
      throw Stall{failed, few().nearest_to(place).value_or(failed)};
    }
    const double work = books_work ? exec.reduce(count, 0.0, Weights{work_.data()}, std::plus<>()) : 0;
    bodies.swap_motion(end_position_, end_velocity_);
    return work;
  }

  System<Exec> system_;
  FixedSteps spans_;
  double time_low_ = 0;                  // what the clock's time has lost to rounding
  std::optional<radau::FewBodies> few_;  // read from the table when it is first needed

  radau::Track track_;
  Buffer<double, Exec> knots_;
  Buffer<radau::Path, Exec> paths_;
  Buffer<double, Exec> end_position_;
  Buffer<double, Exec> end_velocity_;
  Buffer<double, Exec> work_;
  Buffer<uint32_t, Exec> failed_;
};

}  // namespace orrery
