#pragma once

// The tracers of a run with radau, on an Exec. They fly along the track that the masses have left.

#include "exec/sort.hpp"
#include "sim/integrators/radau/tracer_flight.hpp"

namespace orrery::radau {

// A tracer's longest step, beside that of a mass in its place.
inline constexpr double kTracerStepShare = 1.5;

template <class Exec>
class Swarm {
 public:
  explicit Swarm(const System<Exec>& system) : system_(system) {}

  // Works out where they are at the end of the attempt, and adds their work and their losses to it. Returns
  // the span that would suit most of them next. A sketch is good to about 1e-6.
  double fly(const Particles<Exec>& bodies, const Track& track, bool watches, bool is_sketch,
             Attempt& attempt) {
    const bool is_plain =
        system_.forces.terms().empty() && system_.forces.softening(bodies).is_one_plummer_length();
    const Tally tally = is_plain ? fly<false>(bodies, track, watches, is_sketch, attempt.length)
                                 : fly<true>(bodies, track, watches, is_sketch, attempt.length);
    if (tally.overflowed > 0) throw Overflow{tally.overflowed - 1};
    // It counts only where there are no masses.
    if (bodies.massive_count() == 0) attempt.work += tally.work;
    if (tally.lost > 0) attempt.losses = losses(bodies, attempt.length);
    if (tally.arrived == 0) return 4 * attempt.length;
    // With a few steps in each, little is lost by their having to divide it evenly.
    constexpr double kOctavesOfSteps = 1;
    const double mean = static_cast<double>(tally.quarter_octaves) / static_cast<double>(tally.arrived) / 4;
    return attempt.length * std::exp2(std::rint(2 * (mean + kOctavesOfSteps)) / 2);
  }

  // The masses are then yet to be put in.
  void put(Particles<Exec>& bodies) { bodies.swap_motion(end_position_, end_velocity_); }

 private:
  template <bool kIsGeneral>
  Tally fly(const Particles<Exec>& bodies, const Track& track, bool watches, bool is_sketch, double span) {
    constexpr size_t kPairsPerLaunch = size_t{1} << (Exec::kIsGpu ? 23 : 16);
    constexpr Extrapolation kFull(Extrapolation::kMostRows), kRough(3);
    Exec& exec = system_.exec;
    const Plan& plan = system_.plan;
    const size_t count = bodies.size();
    const size_t sources = bodies.massive_count();
    exec.mark("force");
    exec.copy(knots_.resize(track.knot.size()), track.knot.data(), track.knot.size());
    exec.copy(paths_.resize(track.path.size()), track.path.data(), track.path.size());
    TracerFlight<kIsGeneral> flight{
        .terms = system_.forces.terms(),
        .gravitational_constant = plan.gravitational_constant,
        .softening = system_.forces.softening(bodies),
        .radii = {bodies.find(kRadiusColumn), plan.merge_radius, sources},
        .watches = watches,
        .gives_up = system_.gives_up_on(true),
        .accuracy = kTracerStepShare * plan.accuracy,
        .tolerance = is_sketch ? 1e-3 : 3e-12 * std::pow(plan.accuracy / 0.2, 10),
        .weights = is_sketch ? kRough : kFull,
        .start_time = system_.clock.time,
        .span = span,
        .nodes_per_time = kSpanNodes / span,
        .first_slot = sources,
        .round = 0,
        .mass = bodies.mass(),
        .sources = sources,
        .knot = knots_.data(),
        .knots = knots_.size(),
        .path = paths_.data(),
        .at_nodes = sources <= kMostPointMasses ? at_nodes_.resize((kSpanNodes + 1) * sources) : nullptr,
        .position = bodies.position(),
        .velocity = bodies.velocity(),
        .end_position = reinterpret_cast<Vec3d*>(end_position_.resize(3 * count)),
        .end_velocity = reinterpret_cast<Vec3d*>(end_velocity_.resize(3 * count)),
        .progress = progress_.resize(count)};
    if (flight.at_nodes != nullptr) exec.for_each(kSpanNodes + 1, PlaceAtNode<decltype(flight)>{flight});
    const size_t batch = kPairsPerLaunch / (sources + 1);
    for (;; ++flight.round) {
      for (flight.first_slot = sources; flight.first_slot < count; flight.first_slot += batch) {
        exec.yield(static_cast<double>(flight.first_slot) / static_cast<double>(count));
        exec.for_each(std::min(batch, count - flight.first_slot), flight, 32);
      }
      const Tally tally =
          exec.reduce(count - sources, Tally{},
                      CountTracer{progress_.data(), is_lost_.resize(count), sources, span}, std::plus<>());
      if (tally.flying > 0 && tally.overflowed == 0) continue;
      exec.mark("integration");
      return tally;
    }
  }

  std::vector<Loss> losses(const Particles<Exec>& bodies, double span) {
    Exec& exec = system_.exec;
    const size_t sources = bodies.massive_count();
    Buffer<uint32_t, Exec> lost(bodies.tracer_count());
    lost.resize(select_flagged(exec, is_lost_.data(), bodies.tracer_count(), lost.data()));
    const Buffer<Progress, Exec> gathered(lost.size());
    gather(exec, lost.size(), progress_.data() + sources, {lost.data()}, gathered.data());
    const std::vector<uint32_t> tracers = lost.download(exec);
    std::vector<Loss> losses;
    for (const Progress& own : gathered.download(exec)) {
      const size_t slot = sources + tracers[losses.size()];
      losses.push_back({slot, own.partner < sources ? own.partner : slot,
                        system_.clock.time + (span - own.left), own.measure, own.fate == Progress::kHit});
    }
    return losses;
  }

  System<Exec> system_;
  Buffer<double, Exec> knots_;
  Buffer<Path, Exec> paths_;
  Buffer<Vec3d, Exec> at_nodes_;
  Buffer<double, Exec> end_position_;
  Buffer<double, Exec> end_velocity_;
  Buffer<Progress, Exec> progress_;
  Buffer<uint8_t, Exec> is_lost_;
};

}  // namespace orrery::radau
