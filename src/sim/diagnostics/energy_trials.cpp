#include "sim/diagnostics/energy_trials.hpp"

#include <fmt/format.h>

#include "core/quantile.hpp"
#include "sim/forces/force_error.hpp"

namespace orrery {

using survey::Member;
using survey::Population;

EnergyTrials::EnergyTrials(const RunOnTrial& run) : run_(run) {
  constexpr size_t kMostPaths = 4;
  std::vector<const Population*> bound;
  size_t tried = 0;
  for (const Population& population : run.survey().populations) {
    if (population.is_self_gravitating) {
      bound.push_back(&population);
    } else if (!population.is_satellites && paths_.size() < kMostPaths && ++tried <= 4 * kMostPaths &&
               (population.mass == 0 || population.count > 1 || run.plan.terms.has_potentials())) {
      if (Paths found = paths_of(population); !found.cases.empty()) paths_.push_back(std::move(found));
    }
  }
  std::ranges::stable_sort(bound, {}, &Population::sparseness);
  bound.resize(std::min(bound.size(), survey::kMostParts));
  for (const Population* part : bound) parts_.push_back({part, BoundPart(*part, run.system, run.plan)});
}

// In the potentials, or else in a smooth halo that pulls as the other bodies do.
std::optional<EnergyTrials::Path> EnergyTrials::path_outside(Member body,
                                                             const Population& population) const {
  const Statistics& system = run_.system;
  const Plan& plan = run_.plan;
  const double g = system.gravitational_constant;
  const auto length = [&](const Member& source) { return plan.softening_of(source, run_.survey()); };
  const double by_bodies = g * norm(run_.survey().field_at(body.position, &population, length));
  const double by_terms = norm(plan.terms.acceleration_at(body.position, system.time));
  body = {{0, body.position, body.velocity}, body.index, body.population, 0};
  if (by_terms > by_bodies) {
    const BodyState alone = body;
    return Path{
        std::max(plan.terms.orbital_time({&alone, 1}, system.time), norm(body.velocity) / by_terms / 4), body,
        plan.settings.potential};
  }
  const Population& host =
      *std::ranges::max_element(run_.survey().populations, {}, [&](const Population& one) {
        return one.mass / (norm2(one.center - body.position) + square(one.radius) + 1e-300);
      });
  body.position -= host.center;
  body.velocity -= host.velocity;
  const double distance = norm(body.position);
  if (!host.is_self_gravitating || &host == &population || !(by_bodies * distance > 0)) return {};
  return Path{std::sqrt(distance / by_bodies), body,
              fmt::format("logarithmic(speed={}, radius={})", std::sqrt(by_bodies * distance), distance / 4)};
}

// In a smooth sphere as heavy and as large as its own population.
EnergyTrials::Path EnergyTrials::path_within(Member body, const Population& population) const {
  const double core = std::hypot(population.radius / 1.3, run_.plan.softening_of(body, run_.survey()));
  body = {{0, body.position - population.center, body.velocity - population.velocity},
          body.index,
          body.population,
          0};
  const double distance = std::hypot(norm(body.position), core);
  return {distance * std::sqrt(distance / (run_.system.gravitational_constant * population.mass)), body,
          fmt::format("plummer(mass={}, radius={})", population.mass, core)};
}

// The inner bodies, though not the very innermost, whose paths a run may pass over at little cost.
EnergyTrials::Paths EnergyTrials::paths_of(const Population& population) const {
  constexpr size_t kProbes = 16;
  std::vector<Path> found;
  for (const size_t k : sample_indices(population.sample.size(), kProbes)) {
    const Member& body = population.sample[k];
    const std::optional<Path> path =
        population.is_self_gravitating ? path_within(body, population) : path_outside(body, population);
    if (path && std::isnormal(path->time)) found.push_back(*path);
  }
  std::ranges::sort(found, {}, &Path::time);
  Paths paths{&population};
  for (size_t k = found.size() / 8; k < found.size() && paths.cases.size() < 3; ++k) {
    SimulationSettings settings = run_.settings_for(1);
    settings.potential = found[k].potential;
    paths.cases.push_back(
        {Rerun({found[k].body}, settings, run_.system), ErrorCurve(2 * kRevolution * found[k].time)});
  }
  return paths;
}

std::optional<double> EnergyTrials::Paths::error(double elapsed, WorkControl* control) {
  std::vector<double> errors;
  for (PathCase& own : cases) {
    const auto measure = [&](double time) -> std::optional<double> {
      Simulation* found = own.rerun.after(time, kMostTrialSteps, control);
      return found != nullptr ? std::optional(found->energy_error(own.rerun.start() + time)) : std::nullopt;
    };
    if (const std::optional<double> error = own.curve.at(elapsed, measure, 0, 0)) errors.push_back(*error);
  }
  return errors.empty() ? std::nullopt : std::optional(quantile(errors, 0.5));
}

// Relative to its binding energy. The trial is kept to a few per cent of the run, but a small part gets
// longer.
double EnergyTrials::error_alone(Part& own, double elapsed, WorkControl* control) const {
  const Plan& plan = run_.plan;
  const Population& population = *own.population;
  if (population.whole.empty()) {
    if (!own.paths) own.paths = paths_of(population);
    return own.paths->error(elapsed, control).value_or(0);
  }
  if (!own.rerun) {
    SimulationSettings settings = run_.settings_for(population.whole.size());
    settings.potential = "none";
    settings.damping = 0;
    std::vector<Member> bodies = run_.as_softened(population.whole);
    for (Member& body : bodies) body.position -= population.center, body.velocity -= population.velocity;
    // Its steps depend on how the others are softened, so a distant speck stands in for them.
    double widest = 0;
    for (const Population& other : run_.survey().populations)
      widest = std::max(widest, other.mass > 0 ? plan.softening_of(other.sample[0], run_.survey()) : 0);
    if (widest > bodies.back().stated_softening)
      bodies.push_back({{1e-12 * population.mass, {100 * population.radius, 0, 0}}, 0, 0, widest});
    Rerun rerun(std::move(bodies), settings, run_.system);
    own.first_energy = rerun.after(0, 0, control)->diagnostics().energy();
    own.rerun = std::move(rerun);
  }
  const bool adapts = plan.accuracy > 0;
  const double pairs = square(static_cast<double>(population.whole.size()));
  const double steps = std::clamp((adapts ? 2e6 : 2e7) / pairs, adapts ? 0.0 : 4.0, 400.0);
  const double length = std::min(
      elapsed, std::max({0.02 * elapsed, adapts ? 0 : 4 * plan.dt,
                         steps * std::min(own.energies.crossing_time / 50, adapts ? INFINITY : plan.dt)}));
  if (length > own.tried_for) {
    ErrorCurve once(8 * length);
    const auto measure = [&](double time) -> std::optional<double> {
      Simulation* found = own.rerun->after(time, Simulation::kAnySteps, control);
      if (found == nullptr) return {};
      return std::abs(found->diagnostics(own.rerun->start() + time).energy() - own.first_energy) /
             own.energies.binding_energy;
    };
    own.error = once.at(length, measure, 0, 0).value_or(own.error);
    own.tried_for = length;
  }
  // The errors of separate encounters add up at random. Those of changes of step partly go one way.
  return own.error *
         std::pow(elapsed / own.tried_for, plan.dt > own.energies.crossing_time / 8 && adapts ? 0.6 : 0.5);
}

void EnergyTrials::check_parts(double elapsed, double energy_error, WorkControl* control,
                               Findings& findings) {
  constexpr double kSofteningLimit = 0.15;
  const Plan& plan = run_.plan;
  const double limit = std::max(10 * plan.integrator->rules->tolerance(run_.system), 1e-3);
  size_t checked = 0;
  for (Part& own : parts_) {
    const std::string name = run_.name_of(*own.population);
    if (plan.softening_of(own.population->sample[0], run_.survey()) > 0) {
      findings.offer(Findings::kSoftening, {{"the softening against the binding of each part",
                                             own.energies.lost_to_softening, kSofteningLimit},
                                            "the softening is too large for " + name});
    }
    if (!own.energies.is_bound || (run_.survey().populations.size() == 1 && plan.terms.count() == 0))
      continue;
    // The whole error of the run may be too small to harm it.
    double error = energy_error / own.energies.binding_energy;
    if (error > limit) error = std::min(error, error_alone(own, elapsed, control));
    findings.offer(Findings::kParts, {{"parts", error, limit}, "the steps are too long for " + name});
    ++checked;
  }
  if (checked > 0)
    findings.on[Findings::kParts].what = "the energy within " + counted(checked, "bound part", "bound parts");
}

void EnergyTrials::check(double elapsed, double energy_error, WorkControl* control, Findings& findings) {
  check_parts(elapsed, energy_error, control, findings);
  size_t checked = 0;
  for (Paths& own : paths_) {
    const std::optional<double> error = own.error(elapsed, control);
    if (!error) continue;
    checked += own.cases.size();
    findings.offer(Findings::kPaths, {{"paths", *error, kOrbitLimit},
                                      "the steps are too long for " + run_.name_of(*own.population)});
  }
  if (checked > 0)
    findings.on[Findings::kPaths].what = "the energy of " + counted(checked, "single body", "single bodies");
}

}  // namespace orrery
