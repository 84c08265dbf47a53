#pragma once

// Leapfrog with a step for each body, by splitting the Hamiltonian (Pelupessy et al. 2012; GADGET-4).
//
// The bodies that want a shorter step are the fast set. Every pair with a slow body in it acts through the
// kicks at the two ends of the step. Between those, the fast set is a system of its own, which takes two half
// steps in the same way. So a short step costs only the forces among the bodies that take it, and each pair's
// momentum is kept.

#include <deque>

#include "exec/sort.hpp"
#include "sim/integrators/leapfrog/hand_over.hpp"
#include "sim/integrators/leapfrog/host_steps.hpp"

namespace orrery::leapfrog {

template <class Exec>
class BlockSteps {
 public:
  explicit BlockSteps(const System<Exec>& system) : system_(system) {}

  // For when bodies have merged or gone.
  void forget() { rule_.reset(); }
  void release_scratch() {
    levels_.clear();
    forget();
  }

  // Empty if the criterion needs more than each body's own acceleration.
  std::optional<Lookout> lookout() {
    prepare();
    if (levels_[0].paired_count > 0 || rule_->unpaired_gm > 0 ||
        rule_->is_fine_grained(rule_->least_softening) || !system_.forces.terms().empty())
      return {};
    return Lookout{nullptr, *rule_, system_.forces.softening(system_.bodies)};
  }

  // Of the system's bodies, or of a copy of them. It prepares for `step`.
  Census census(const Particles<Exec>& bodies, Vec3d* acceleration, double dt) {
    prepare();
    return classify({bodies, acceleration, levels_[0]}, 0, system_.clock.time, dt);
  }

  // The accelerations are those at the start, and become those at `end`. If it throws, both are spoiled.
  Outcome step(Particles<Exec>& bodies, Vec3d* acceleration, const Census& found, double dt, double end) {
    outcome_ = {};
    progress_ = {system_.clock.time, dt};
    take({bodies, acceleration, levels_[0]}, 0, found, system_.clock.time, end, dt);
    return outcome_;
  }

  // For HostSteps, whose whole system is another's fast set.
  Outcome step_as_fast_set(const StepRule& rule, Vec3d* acceleration, Progress& progress, double start,
                           double end, double dt) {
    outcome_ = {};
    progress_ = progress;
    rule_ = rule;
    list_paired(rule, system_.bodies, level(0), {});
    const Set all{system_.bodies, acceleration, levels_[0]};
    evaluate(all, start);
    take_halves(all, 0, start, end, dt);
    progress = progress_;
    return outcome_;
  }

  // Returns the work that the terms do on the bodies that are not left out.
  double dissipate(const Particles<Exec>& bodies, const uint8_t* is_left_out, double time, double h) {
    const ForceTerms& terms = system_.plan.terms;
    if (!terms.do_work()) return 0;
    const Weights weight{system_.bodies.massive_count() > 0 ? bodies.mass() : nullptr};
    return system_.exec.reduce(bodies.size(), 0.0,
                               Dissipate{system_.forces.terms(), terms.move(), weight, bodies.mass(),
                                         bodies.position(), bodies.velocity(), is_left_out, time, h},
                               std::plus<>());
  }

 private:
  static constexpr size_t kDeepest = 48;
  // A whole step that is on course for more steps than this, after a fair trial, has stalled.
  static constexpr double kMostSteps = 0x1p26;
  static constexpr size_t kTrialSteps = size_t{1} << 16;

  // The bodies that take steps of one length, and what those steps work in.
  struct Level {
    Particles<Exec> bodies;
    Buffer<uint32_t, Exec> slots;  // in the set that they were taken from
    const Level* outer = nullptr;  // whose set that is
    Buffer<Vec3d, Exec> acceleration;
    Buffer<Vec3d, Exec> from_slow;
    Buffer<uint32_t, Exec> paired;
    size_t paired_count = 0;
    Buffer<uint8_t, Exec> is_fast;
  };

  struct Set {
    const Particles<Exec>& bodies;
    Vec3d* acceleration;
    const Level& level;
  };

  template <class T>
  static T* room(Buffer<T, Exec>& buffer, size_t count) {
    return buffer.resize(count > size_t{1} << 20 ? count : std::bit_ceil(count));
  }

  Level& level(size_t depth) {
    if (depth >= levels_.size()) levels_.resize(depth + 1);
    return levels_[depth];
  }

  void prepare() {
    if (rule_) return;
    const Particles<Exec>& bodies = system_.bodies;
    const StepRule rule =
        make_step_rule(system_.exec, system_.plan, bodies, system_.forces.softening(bodies));
    list_paired(rule, bodies, level(0), {});
    rule_ = rule;
  }

  // A GPU is not waited for if their number is `known`.
  void list_paired(const StepRule& rule, const Particles<Exec>& bodies, Level& to,
                   std::optional<size_t> known) {
    const size_t count = bodies.massive_count();
    to.paired_count = count > 0 ? known.value_or(kMostPaired) : 0;
    if (to.paired_count == 0) return;
    uint8_t* flags = room(to.is_fast, count);
    system_.exec.for_each(count, FlagPaired{rule, system_.forces.softening(bodies), bodies.mass(), flags});
    if (known) return list_flagged(system_.exec, flags, count, to.paired.resize(kMostPaired));
    to.paired_count = select_flagged(system_.exec, flags, count, to.paired.resize(kMostPaired));
  }

  Census classify(const Set& set, size_t depth, double time, double dt) {
    Exec& exec = system_.exec;
    const Particles<Exec>& bodies = set.bodies;
    const size_t paired = set.level.paired_count;
    Classify pass{.criterion = {*rule_, system_.forces.terms(), system_.forces.softening(bodies),
                                bodies.mass(), bodies.position(), bodies.velocity(), set.acceleration,
                                set.level.paired.data(), paired, time, dt},
                  .is_fast = room(level(depth).is_fast, bodies.size())};
    if (paired > 0 && !rule_->has_hosts) {
      pass.demands = room(demands_, bodies.size());
      pass.is_marked = room(is_marked_, bodies.massive_count());
      exec.zero(is_marked_.data(), bodies.massive_count());
      exec.for_each(bodies.size(), MarkPairs{pass.criterion, demands_.data(), is_marked_.data()},
                    divide_up(size_t{1} << 14, paired + 4));
    }
    return exec.reduce(bodies.size(), Census{}, pass, std::plus<>());
  }

  const SolverInfo& solver_of(const Set& set) const {
    if (set.level.outer == nullptr) return *system_.plan.solver;
    return system_.forces.solver_for(set.bodies.massive_count(), set.bodies.size());
  }

  void evaluate(const Set& set, double time) {
    system_.forces.evaluate(set.bodies, time, set.acceleration, nullptr,
                            &system_.forces.solver(solver_of(set)));
  }

  void take_halves(const Set& set, size_t depth, double start, double end, double dt) {
    const double middle = start + dt / 2;
    take(set, depth, classify(set, depth, start, dt / 2), start, middle, dt / 2);
    take(set, depth, classify(set, depth, middle, dt / 2), middle, end, dt / 2);
  }

  void take(const Set& set, size_t depth, Census found, double start, double end, double dt) {
    Exec& exec = system_.exec;
    const Particles<Exec>& bodies = set.bodies;
    while (has_lost_a_tracer(set, depth, found, start)) {
      evaluate(set, start);
      found = classify(set, depth, start, dt);
    }
    const bool fast_feel_a_force =
        !system_.forces.terms().empty() || (found.fast > 1 && found.fast_massive > 0);
    const bool splits = found.wanting > 0 && fast_feel_a_force;
    const bool hands_over = splits && rule_->keeps_paired_together && found.wanting_alone == 0;
    // Leaving out a few would save less than the split costs.
    if (splits && !hands_over && 10 * found.fast > 7 * bodies.size())
      return take_halves(set, depth + 1, start, end, dt);

    const uint8_t* is_fast = splits ? level(depth).is_fast.data() : nullptr;
    const KickDrift pass{bodies.position(), bodies.velocity(), set.acceleration, dt};
    outcome_.work += dissipate(bodies, is_fast, start, dt / 2);
    if (splits) {
      Level& inner = level(depth + 1);
      const Set fast = split_off(set, is_fast, found, inner);
      const bool sums_slow = hands_over || is_difference_too_rough(set, found);
      if (!hands_over) evaluate(fast, start);
      kick_fast(set, is_fast, sums_slow, inner, nullptr, dt);
      exec.for_each(bodies.size(), KickDriftOfSome{pass, is_fast});
      move_fast(fast, inner, depth + 1,
                hands_over ? std::optional(std::sqrt(found.pair_steps2)) : std::nullopt, start, end, dt);
      scatter(exec, found.fast, inner.bodies.position(), {inner.slots.data()}, bodies.position());
      evaluate(set, end);
      kick_fast(set, is_fast, sums_slow, inner, bodies.velocity(), dt);
    } else {
      exec.for_each(bodies.size(), pass);
      evaluate(set, end);
    }
    if (set.level.outer == nullptr) {
      outcome_.overflowed = exec.reduce(bodies.size(), kAllFinite, CloseStep{pass, is_fast}, Least{});
    } else {
      exec.for_each(bodies.size(), CloseStep{pass, is_fast});
    }
    outcome_.work += dissipate(bodies, is_fast, end, dt / 2);
  }

  Set split_off(const Set& set, const uint8_t* is_fast, const Census& found, Level& inner) {
    Exec& exec = system_.exec;
    list_flagged(exec, is_fast, set.bodies.size(), room(inner.slots, found.fast));
    inner.bodies.copy_some(exec, set.bodies, inner.slots.data(), found.fast, found.fast_massive,
                           found.fast_mass);
    inner.outer = &set.level;
    const size_t paired = set.level.paired_count;
    list_paired(*rule_, inner.bodies, inner,
                paired == 0 || rule_->keeps_paired_together ? std::optional(paired) : std::nullopt);
    return {inner.bodies, room(inner.acceleration, found.fast), inner};
  }

  // A difference of two accelerations is free, but has the error of the larger, which a very fast body would
  // then feel for many of its orbits.
  bool is_difference_too_rough(const Set& set, const Census& found) const {
    const SolverOptions& options = system_.plan.solver_options;
    const double error = !solver_of(set).all_pairs                ? options.force_error
                         : options.precision == Precision::Single ? 3e-5
                                                                  : 1e-10;
    return square(error) * found.steps2 > 1e-4;
  }

  void kick_fast(const Set& set, const uint8_t* is_fast, bool sums_slow, Level& inner, Vec3d* returned,
                 double dt) {
    const Vec3d* from_slow = sums_slow ? sum_slow(set, is_fast, inner) : nullptr;
    system_.exec.for_each(inner.bodies.size(),
                          KickFast{inner.slots.data(), from_slow, set.acceleration, inner.acceleration.data(),
                                   inner.bodies.velocity(), returned, dt});
  }

  const Vec3d* sum_slow(const Set& set, const uint8_t* is_fast, Level& inner) {
    Exec& exec = system_.exec;
    ForceModel<Exec>& forces = system_.forces;
    const size_t count = inner.bodies.size();
    Vec3d* from_slow = room(inner.from_slow, count);
    Sources sources = set.bodies.sources();
    double* slow = room(slow_mass_, sources.count);
    sources.total_mass =
        exec.reduce(sources.count, 0.0, SlowMass{sources.mass, is_fast, slow}, std::plus<>());
    sources.mass = slow;
    if (sources.total_mass == 0) {
      exec.zero(from_slow, count);
      return from_slow;
    }
    ForceRequest request = forces.request(sources, forces.softening(set.bodies), from_slow, nullptr);
    request.separate_targets = Points{inner.bodies.position(), count, forces.softening(inner.bodies).own};
    exec.mark("force");
    forces.solver(forces.solver_for(sources.count, count)).evaluate(request);
    exec.mark("integration");
    return from_slow;
  }

  // Between the kicks from the slow bodies.
  void move_fast(const Set& fast, Level& inner, size_t depth, std::optional<double> pair_steps, double start,
                 double end, double dt) {
    const bool is_on_host = Exec::kIsGpu && fast.bodies.size() <= kMostOnHost;
    if (!pair_steps && !is_on_host) return take_halves(fast, depth, start, end, dt);
    try {
      if (!pair_steps) return take_halves_on_host(fast, start, end, dt);
      outcome_.work += hand_over(system_, inner.bodies, levels_[0].paired_count, *pair_steps, start, end,
                                 [&](const Loss& loss) { lose(inner.bodies, inner, loss); });
    } catch (const Stall& stall) {
      throw Stall{whole_slot(inner, stall.body), whole_slot(inner, stall.partner), stall.time};
    } catch (const Overflow& overflow) {
      throw Overflow{whole_slot(inner, overflow.body)};
    }
  }

  void take_halves_on_host(const Set& fast, double start, double end, double dt) {
    Exec& exec = system_.exec;
    const size_t count = fast.bodies.size();
    const auto fetch = [&](auto& to, const auto* column) {
      to.resize(column != nullptr ? count : 0);
      exec.copy(to.data(), column, to.size());
    };
    Snapshot bodies;
    bodies.id.resize(count);
    fetch(bodies.mass, fast.bodies.mass());
    fetch(bodies.position, fast.bodies.position());
    fetch(bodies.velocity, fast.bodies.velocity());
    fetch(bodies.softening, fast.bodies.find(kSofteningColumn));
    exec.synchronize();
    if (!host_) host_.emplace(system_.plan);
    std::vector<Vec3d> acceleration(count);
    const Outcome found =
        host_->take_halves(bodies, acceleration, *rule_, progress_, start, end, dt, exec.control());
    exec.copy(fast.bodies.position(), bodies.position.data(), count);
    exec.copy(fast.bodies.velocity(), bodies.velocity.data(), count);
    exec.copy(fast.acceleration, acceleration.data(), count);
    exec.synchronize();
    // The work on tracers counts only where the whole system has no masses.
    if (fast.bodies.massive_count() > 0 || system_.bodies.massive_count() == 0) outcome_.work += found.work;
    for (const Loss& loss : found.losses) book(fast.level, loss);
  }

  size_t whole_slot(const Level& from, size_t slot) {
    for (const Level* at = &from; at->outer != nullptr; at = at->outer)
      slot = system_.exec.read(at->slots.data() + slot);
    return slot;
  }

  // For the rest of the step, it is put where it costs little.
  void lose(const Particles<Exec>& bodies, const Level& level, const Loss& loss) {
    Exec& exec = system_.exec;
    const Vec3d place = exec.read(bodies.position() + loss.tracer) + Vec3d{system_.plan.scales.length, 0, 0};
    const Vec3d velocity{0, system_.plan.scales.length / system_.plan.scales.time, 0};
    exec.copy(bodies.position() + loss.tracer, &place, 1);
    exec.copy(bodies.velocity() + loss.tracer, &velocity, 1);
    exec.synchronize();
    book(level, loss);
  }

  void book(const Level& level, Loss loss) {
    loss.tracer = whole_slot(level, loss.tracer);
    loss.partner = whole_slot(level, loss.partner);
    if (std::ranges::count(outcome_.losses, loss.tracer, &Loss::tracer) == 0) outcome_.losses.push_back(loss);
  }

  // Throws if it is a mass whose steps can no longer advance.
  bool has_lost_a_tracer(const Set& set, size_t depth, const Census& found, double time) {
    Exec& exec = system_.exec;
    const double done = (time - progress_.start) / progress_.length;
    if (++progress_.steps % 16 == 0) exec.yield(done);
    const bool is_tracer = found.body >= set.bodies.massive_count();
    const bool is_endless =
        progress_.steps > kTrialSteps && static_cast<double>(progress_.steps) > done * kMostSteps;
    if (found.wanting == 0 || (depth < kDeepest && !(is_endless && system_.gives_up_on(is_tracer))))
      return false;
    if (!is_tracer)
      throw Stall{whole_slot(set.level, found.body), whole_slot(set.level, found.partner), time};
    const Vec3d* velocity = set.bodies.velocity();
    const Vec3d frame = found.partner == found.body ? Vec3d{} : exec.read(velocity + found.partner);
    lose(set.bodies, set.level,
         {found.body, found.partner, time, norm(exec.read(velocity + found.body) - frame), false});
    progress_.steps = 0;
    return true;
  }

  System<Exec> system_;
  std::optional<StepRule> rule_;
  std::deque<Level> levels_;
  Buffer<Demand, Exec> demands_;
  Buffer<uint32_t, Exec> is_marked_;
  Buffer<double, Exec> slow_mass_;

  Outcome outcome_;
  Progress progress_;
  std::optional<HostSteps> host_;
};

}  // namespace orrery::leapfrog
