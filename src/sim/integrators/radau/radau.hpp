#pragma once

// Adaptive 15th-order Gauss-Radau. A few bodies give a GPU nothing to do, so they move on the host, wherever
// the bodies are kept. A swarm of tracers does: then a whole step is a span that suits most of them, which
// the bodies with mass cross first, leaving a track for the tracers to fly along on the Exec.

#include "sim/integrators/radau/swarm.hpp"

namespace orrery {
namespace radau {

// Whether the tracers move apart from the bodies with mass.
inline bool is_a_swarm(size_t count, size_t massive_count) {
  return count > kMostPointMasses && massive_count < count;
}

// Saved with a swarm, which stays one however few tracers are left.
struct NextSpan {
  double length = 0;

  static constexpr int64_t kVersion = 1;
  template <class Self, class Field>
  static void visit(Self& self, Field& field) {
    field("length", self.length);
  }
};

}  // namespace radau

template <class Exec>
class Radau final : public Integrator<Exec> {
 public:
  explicit Radau(const System<Exec>& system)
      : system_(system),
        spans_(system),
        swarm_(system),
        has_swarm_(radau::is_a_swarm(system.bodies.size(), system.bodies.massive_count())),
        next_span_(system.plan.dt) {}

  void advance(int64_t max_steps, double until) override {
    has_swarm_ ? advance_swarm(max_steps, until) : advance_few(max_steps, until);
  }

  void advance_copy(Particles<Exec>& copy, double time) override { move_copy(copy, time, false); }
  void sketch_copy(Particles<Exec>& copy, double time) override { move_copy(copy, time, true); }

  std::optional<double> adapted_step() override {
    try {
      return has_swarm_ ? span() : few().next_step(system_.clock.time);
    } catch (const Stall&) {
      return 0;  // a merger may yet clear the way
    }
  }

  std::optional<double> contact_horizon() override {
    return has_swarm_ ? spans_.contact_horizon() : adapted_step();
  }

  void after_mergers(bool /*accelerations_hold*/) noexcept override {
    few_.reset();
    spans_.forget();
  }

  void before_losses(const uint8_t* /*is_kept*/) override {
    if (!has_swarm_) few_.reset();
  }

  void save(Archive& archive) override {
    if (has_swarm_) {
      spans_.save(archive);
      archive.put("span", radau::NextSpan{next_span_});
    }
    radau::Saved saved = few().save();
    saved.time_low = time_low_;
    archive.put("radau", saved);
  }

  void restore(Archive& archive) override {
    if (const std::optional next = archive.take<radau::NextSpan>("span")) {
      require_sound_state(next->length > 0 && std::isfinite(next->length), "span", "it is not a time");
      has_swarm_ = true;
      next_span_ = next->length;
    }
    if (has_swarm_) spans_.restore(archive);
    const std::optional saved = archive.take<radau::Saved>("radau");
    if (!saved) return;
    few().restore(*saved);
    time_low_ = saved->time_low;
  }

 private:
  // The first slots of the table: the bodies with mass, or all of them if there is no swarm.
  radau::FewBodies& few() {
    if (few_) return *few_;
    const Particles<Exec>& bodies = system_.bodies;
    const size_t count = has_swarm_ ? bodies.massive_count() : bodies.size();
    const auto fetch = [&](auto& to, const auto* column) {
      if (column == nullptr) return;
      to.resize(count);
      system_.exec.copy(to.data(), column, count);
    };
    const Softening softening = system_.forces.softening(bodies);
    Snapshot first;
    fetch(first.mass, bodies.mass());
    fetch(first.position, bodies.position());
    fetch(first.velocity, bodies.velocity());
    fetch(first.radius, bodies.find(kRadiusColumn));
    fetch(first.softening, softening.own);
    system_.exec.synchronize();
    return few_.emplace(system_.plan, softening.kernel, first);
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
    } catch (const Stall& stall) {
      put(moving, system_.bodies);
      const auto [partner, tracer] = std::minmax(stall.body, stall.partner);
      if (tracer < system_.bodies.massive_count()) throw;
      const auto velocity = [&](size_t slot) { return system_.exec.read(system_.bodies.velocity() + slot); };
      const Vec3d frame = partner == tracer ? Vec3d{} : velocity(partner);
      return system_.report({{tracer, partner, clock.time, norm(velocity(tracer) - frame), false}});
    } catch (...) {
      put(moving, system_.bodies);
      throw;
    }
    put(moving, system_.bodies);
  }

  // The track must stay short, and the span one that the clock can count exactly.
  double span() {
    if (system_.plan.dt_is_a_limit) return system_.plan.dt;
    const double now = system_.clock.time;
    const double wanted = std::max(std::min(next_span_, 256 * few().next_step(now)),
                                   0x1p-30 * std::max(system_.plan.scales.time, std::abs(now)));
    return (now + wanted) - now;
  }

  void advance_swarm(int64_t max_steps, double until) {
    std::optional<radau::FewBodies> moved;
    double suited = 0;
    const auto attempt = [&](double length) {
      const bool watches = system_.plan.settings.merge;
      Attempt tried = moved.emplace(few()).cross(system_.clock.time, length, &track_, watches);
      suited = swarm_.fly(system_.bodies, track_, watches, false, tried);
      if (tried.length < length) suited = next_span_;
      return tried;
    };
    spans_.advance(
        max_steps, until, [&] { return span(); }, attempt,
        [&] {
          swarm_.put(system_.bodies);
          put(*moved, system_.bodies);
          few_ = std::move(moved);
          next_span_ = suited;
        });
  }

  void move_copy(Particles<Exec>& copy, double time, bool is_sketch) {
    const double length = time - system_.clock.time - time_low_;
    if (length <= 0) return;
    radau::FewBodies moved = few();
    Attempt tried = moved.cross(system_.clock.time, length, has_swarm_ ? &track_ : nullptr, false);
    if (has_swarm_) {
      swarm_.fly(copy, track_, false, is_sketch, tried);
      swarm_.put(copy);
    }
    put(moved, copy);
  }

  System<Exec> system_;
  Spans<Exec> spans_;
  radau::Swarm<Exec> swarm_;
  bool has_swarm_;
  double next_span_;
  double time_low_ = 0;                  // what the clock's time has lost to rounding
  std::optional<radau::FewBodies> few_;  // read from the table when it is first needed
  radau::Track track_;
};

}  // namespace orrery
