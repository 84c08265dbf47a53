#include "sim/diagnostics/orbit_trials.hpp"

#include <fmt/format.h>

#include <set>

#include "sim/forces/force_error.hpp"
#include "sim/planning/default_rules.hpp"

namespace orrery {
namespace {

using survey::Member;
using survey::Population;
using survey::SampledOrbit;

constexpr std::string_view kSofteningCheck = "the softening against the tightest orbits";

// From the first body. Empty if the rerun cannot get that far.
std::vector<Vec3d> offsets_after(Rerun& rerun, double elapsed, int64_t most_steps, WorkControl* control) {
  Simulation* simulation = rerun.after(elapsed, most_steps, control);
  if (simulation == nullptr) return {};
  std::vector<Vec3d> position(simulation->size());
  simulation->copy_bodies({.position = position.data()}, rerun.start() + elapsed);
  for (size_t i = position.size(); i-- > 0;) position[i] -= position[0];
  return position;
}

}  // namespace

OrbitTrials::OrbitTrials(const RunOnTrial& run) : run_(run) {
  for (const SampledOrbit* orbit : choose_orbits()) add_orbit(*orbit);
  add_family();
}

// The fastest and the closest, and then the fastest of each population.
std::vector<const SampledOrbit*> OrbitTrials::choose_orbits() const {
  const Plan& plan = run_.plan;
  constexpr size_t kOfEach = 4;
  constexpr size_t kMost = 16;
  std::vector<const SampledOrbit*> all, chosen;
  for (const SampledOrbit& orbit : run_.survey().orbits) {
    const double contact = std::max(plan.merge_radius, orbit.bodies[0].radius) +
                           std::max(orbit.bodies[1].mass > 0 ? plan.merge_radius : 0, orbit.bodies[1].radius);
    if (orbit.time > 0 && !(plan.settings.merge && orbit.pericenter < contact)) all.push_back(&orbit);
  }
  std::set<uint32_t> seen;
  const auto take = [&](const SampledOrbit* orbit) {
    if (chosen.size() == kMost || std::ranges::count(chosen, orbit) > 0) return;
    chosen.push_back(orbit);
    seen.insert(orbit->bodies[1].population);
  };
  std::ranges::stable_sort(all, {}, &SampledOrbit::pericenter);
  std::ranges::for_each(std::span(all).first(std::min(all.size(), kOfEach / 2)), take);
  std::ranges::stable_sort(all, {}, [](const SampledOrbit* orbit) {
    return orbit->time * std::pow(orbit->pericenter / orbit->size, 1.5);
  });
  std::ranges::for_each(std::span(all).first(std::min(all.size(), kOfEach)), take);
  for (const SampledOrbit* orbit : all) {
    if (!seen.contains(orbit->bodies[1].population)) take(orbit);
  }
  return chosen;
}

SimulationSettings OrbitTrials::best_settings() const {
  const SimulationSettings& given = run_.plan.settings;
  return {.device = "cpu",
          .threads = 1,
          .integrator = std::string(integrator_for(Regime::FewBody).name),
          .accuracy = 0.15,
          .softening_kernel = given.softening_kernel,
          .damping = given.damping,
          .potential = given.potential};
}

// With no more softening than they would get by default.
std::vector<Member> OrbitTrials::as_sharp(std::vector<Member> bodies) const {
  for (Member& body : bodies) {
    body.stated_softening = std::min(run_.plan.softening_of(body, run_.survey()),
                                     run_.survey().softening_of(body, survey::Reading::AsSurveyed));
  }
  return bodies;
}

void OrbitTrials::add_orbit(const SampledOrbit& orbit) {
  const Plan& plan = run_.plan;
  std::vector<Member> softened = run_.as_softened(orbit.bodies);
  std::vector<Member> sharp = as_sharp(orbit.bodies);
  const auto length2 = [](const std::vector<Member>& bodies) {
    return square(std::max(bodies[0].stated_softening, bodies[1].stated_softening));
  };
  const double effect = 1.5 * (length2(softened) - length2(sharp)) / square(orbit.pericenter);
  // Many tracers may be moved by another method than a few. These are so far off that they cost little.
  if (plan.integrator->picks_whole_steps && softened[1].mass == 0 && run_.system.count > kMostPointMasses)
    softened.resize(kMostPointMasses + 1,
                    {{0, softened[1].position + Vec3d{1e6 * orbit.size, 0, 0}}, 0, 0, 0});
  SimulationSettings as_run = run_.settings_for(softened.size());
  if (const auto inner = plan.integrator->rules->hands_over(run_.system, plan, orbit.time);
      inner && length2(softened) == 0) {
    as_run.integrator = inner->integrator->name;
    as_run.accuracy = inner->accuracy;
    as_run.precision = "auto";
    as_run.dt.reset();
  }
  cases_.push_back({&orbit, Rerun(std::move(softened), as_run, run_.system),
                    Rerun(std::move(sharp), best_settings(), run_.system),
                    ErrorCurve(2 * kRevolution * orbit.time), effect});
}

void OrbitTrials::add_family() {
  constexpr size_t kMostTracers = 256;
  const Statistics& system = run_.system;
  if (!system.is_few() || system.massive_count < 2 || !has_satellites(system) || run_.plan.settings.merge)
    return;
  std::vector<Member> bodies, tracers;
  for (const Population& one : run_.survey().populations)
    std::ranges::copy(one.sample, std::back_inserter(one.mass > 0 ? bodies : tracers));
  std::ranges::stable_sort(bodies, std::greater(), &Member::mass);
  for (const size_t k : sample_indices(tracers.size(), kMostTracers)) bodies.push_back(tracers[k]);
  const std::vector<Member> softened = run_.as_softened(bodies);
  const std::vector<Member> sharp = as_sharp(bodies);
  const bool is_sharp =
      std::ranges::equal(softened, sharp, {}, &Member::stated_softening, &Member::stated_softening);
  // The best method has nothing better to be compared with.
  if (is_sharp && run_.plan.integrator == &integrator_for(Regime::FewBody)) return;
  const ErrorCurve curve(4 * kRevolution * run_.survey().typical_orbit_time);
  family_.emplace(Family{bodies, Rerun(softened, run_.settings_for(bodies.size()), system),
                         Rerun(sharp, best_settings(), system), curve,
                         is_sharp ? std::nullopt : std::optional(Rerun(softened, best_settings(), system))});
}

std::optional<double> OrbitTrials::Case::error(double elapsed, WorkControl* control) {
  const auto measure = [&](double time) -> std::optional<double> {
    const std::vector<Vec3d> found = offsets_after(as_run, time, kMostTrialSteps, control);
    if (found.empty()) return {};
    const std::vector<Vec3d> right = offsets_after(exact, time, kMostTrialSteps, control);
    if (right.empty()) return {};
    return norm(found[1] - right[1]) / std::max(norm(right[1]), orbit->is_bound ? orbit->size : 0);
  };
  // Where neighbours soon change an orbit, its phase means nothing for long.
  const double horizon =
      orbit->is_tight() && !orbit->is_among_many ? elapsed : 10 * kRevolution * orbit->time;
  return curve.at(std::min(elapsed, horizon), measure, 1, 2);
}

// Returns the number of orbits checked.
size_t OrbitTrials::check_family(double elapsed, WorkControl* control, Findings& findings) {
  if (!family_) return 0;
  Family& family = *family_;
  const std::vector<Population>& populations = run_.survey().populations;
  const auto is_satellite = [&](const Member& body) { return populations[body.population].is_satellites; };
  const auto miss_of = [&](Rerun& rerun, double time) -> std::optional<double> {
    const std::vector<Vec3d> found = offsets_after(rerun, time, 2 * kMostTrialSteps, control);
    if (found.empty()) return {};
    const std::vector<Vec3d> right = offsets_after(family.exact, time, kMostTrialSteps, control);
    if (right.empty()) return {};
    double greatest = 0;
    for (size_t i = 1; i < found.size(); ++i) {
      const Member& body = family.bodies[i];
      const double miss = norm(found[i] - right[i]) /
                          std::max(norm(right[i]), norm(body.position - family.bodies[0].position));
      if (!is_satellite(body) || !(miss > greatest)) continue;
      greatest = miss;
      family.worst = body.population;
    }
    return greatest;
  };
  const auto both = [&](double time) {
    if (family.only_softened)
      family.by_softening = std::max(family.by_softening, miss_of(*family.only_softened, time).value_or(0));
    return miss_of(family.as_run, time);
  };
  // One encounter may have made the miss, so it is not taken to grow faster than the time.
  const std::optional<double> error = family.curve.at(elapsed, both, 1, 1);
  if (!error) return 0;
  const std::string name = run_.name_of(populations[family.worst]);
  if (family.by_softening > kOrbitLimit) {
    findings.offer(Findings::kSoftening, {{std::string(kSofteningCheck), family.by_softening, kOrbitLimit},
                                          "the softening changes an orbit among " + name});
  }
  findings.offer(Findings::kOrbits,
                 {{"orbits", *error, kOrbitLimit}, "the steps are too long for an orbit among " + name});
  return std::ranges::count_if(family.bodies, is_satellite);
}

void OrbitTrials::check(double elapsed, double force_error, WorkControl* control, Findings& findings) {
  size_t checked = 0;
  for (Case& own : cases_) {
    std::optional<double> error = own.error(elapsed, control);
    if (!error) continue;
    ++checked;
    const std::string name =
        fmt::format("{} round {}", run_.name_of(own.orbit->body), run_.name_of(own.orbit->host));
    const double angle = std::max(1.0, elapsed / own.orbit->time);
    const bool is_inexact = !run_.plan.solver->all_pairs &&
                            !run_.plan.integrator->rules->hands_over(run_.system, run_.plan, own.orbit->time);
    if (own.orbit->is_satellite && is_inexact) *error += force_error * angle;
    // The trial has no tide, and a run that gives it in kicks further apart than the orbit is long may miss
    // it all.
    if (run_.plan.integrator->uses_solver && own.orbit->is_tight() && !own.orbit->is_among_many)
      *error += tide_of_crowds(run_.system, *own.orbit) * angle *
                std::min(square(run_.plan.dt / own.orbit->time) / 4, 1.0);
    if (own.softening_effect * angle > std::min(*error, 1.0) / 10) {
      findings.offer(Findings::kSoftening, {{std::string(kSofteningCheck), *error, kOrbitLimit},
                                            "the softening changes the orbit of " + name});
    }
    findings.offer(Findings::kOrbits,
                   {{"orbits", *error, kOrbitLimit}, "the steps are too long for the orbit of " + name});
  }
  // A single orbit names its body, so it is blamed first.
  const bool may_be_the_softening =
      family_ && family_->only_softened && findings.on[Findings::kSoftening].holds();
  if (findings.on[Findings::kOrbits].holds() || may_be_the_softening)
    checked = std::max(checked, check_family(elapsed, control, findings));
  if (checked > 0)
    findings.on[Findings::kOrbits].what = counted(checked, "orbit", "orbits") + " against finer steps";
}

}  // namespace orrery
