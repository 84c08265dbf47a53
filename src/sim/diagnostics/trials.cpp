#include "sim/diagnostics/trials.hpp"

#include <fmt/format.h>

#include <deque>
#include <numbers>
#include <set>
#include <utility>

#include "core/quantile.hpp"
#include "sim/diagnostics/bound_part.hpp"
#include "sim/diagnostics/rerun.hpp"

namespace orrery {
namespace {

using survey::Member;
using survey::Population;
using survey::SampledOrbit;

constexpr double kRevolution = 2 * std::numbers::pi;
constexpr int64_t kMostSteps = 4000;

// For a body's place, as a share of its orbit's size, and for the energy of one body's path.
constexpr double kOrbitLimit = 1e-2;
constexpr double kSofteningLimit = 0.15;

std::string counted(size_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

// A body on its orbit, under the run's settings and under the best there are.
struct OrbitCase {
  const SampledOrbit* orbit;
  Rerun as_run;
  Rerun exact;
  ErrorCurve curve;
  double softening_effect;  // on the pull at pericentre, as a share
  std::string name;

  std::optional<double> error(double elapsed, WorkControl* control) {
    const auto measure = [&](double time) -> std::optional<double> {
      Simulation* found = as_run.after(time, kMostSteps, control);
      Simulation* right = found != nullptr ? exact.after(time, kMostSteps, control) : nullptr;
      if (right == nullptr) return {};
      const auto offset = [&](Simulation& simulation) {
        std::vector<Vec3d> position(simulation.size());
        simulation.copy_bodies({.position = position.data()}, exact.start() + time);
        return position[1] - position[0];
      };
      const Vec3d place = offset(*right);
      return norm(offset(*found) - place) / std::max(norm(place), orbit->is_bound ? orbit->size : 0);
    };
    // Where neighbours soon change an orbit, its phase means nothing for long.
    const double horizon =
        orbit->is_tight() && !orbit->is_among_many ? elapsed : 10 * kRevolution * orbit->time;
    return curve.at(std::min(elapsed, horizon), measure, 1, 2);
  }
};

// Bodies whose energy is conserved once they are alone.
struct EnergyCase {
  Rerun rerun;
  ErrorCurve curve;

  std::optional<double> error(double elapsed, WorkControl* control) {
    const auto measure = [&](double time) -> std::optional<double> {
      Simulation* found = rerun.after(time, kMostSteps, control);
      return found != nullptr ? std::optional(found->energy_error(rerun.start() + time)) : std::nullopt;
    };
    return curve.at(elapsed, measure, 0, 0);
  }
};

struct PartCase {
  const Population* population;
  BoundPart part;
  std::string name;
  std::optional<Rerun> rerun;
  double tried_for = 0;
  double error = 0;
};

}  // namespace

struct Trials::Cases {
  Statistics system;
  Plan plan;
  std::map<uint32_t, std::string> names;  // of the bodies that may be blamed
  std::vector<const SampledOrbit*> chosen;

  bool is_prepared = false;
  std::deque<OrbitCase> orbits;
  std::vector<std::vector<EnergyCase>> paths;  // a few for each population
  std::vector<std::string> path_names;
  std::vector<PartCase> parts;

  const survey::Survey& survey() const { return *system.survey; }

  std::string name_of(const Population& population) const {
    const std::string& first = names.at(population.sample[0].index);
    return population.count == 1 ? first : fmt::format("{} and the {} like it", first, population.count - 1);
  }

  // The fastest and the closest, and then the fastest of each population.
  void choose_orbits() {
    constexpr size_t kOfEach = 4;
    constexpr size_t kMost = 16;
    std::vector<const SampledOrbit*> all;
    for (const SampledOrbit& orbit : survey().orbits) {
      const double contact =
          std::max(plan.merge_radius, orbit.bodies[0].radius) +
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
  }

  SimulationSettings settings_as_run(size_t count) const {
    SimulationSettings settings = plan.pinned_settings();
    const bool is_small = count < 2048;
    settings.device = is_small ? "cpu" : plan.device.name();
    settings.threads = is_small ? 1 : plan.settings.threads;
    settings.solver = plan.solver->all_pairs ? "direct" : "auto";
    settings.softening.reset();
    settings.merge = false;
    return settings;
  }

  std::vector<Member> as_softened(std::vector<Member> bodies) const {
    for (Member& member : bodies) member.stated_softening = plan.softening_of(member, survey());
    return bodies;
  }

  void add_orbit(const SampledOrbit& orbit) {
    std::vector<Member> softened = as_softened(orbit.bodies);
    std::vector<Member> sharp = softened;
    for (size_t k = 0; k < sharp.size(); ++k) {
      sharp[k].stated_softening = std::min(
          sharp[k].stated_softening, survey().softening_of(orbit.bodies[k], survey::Reading::AsSurveyed));
    }
    const auto length2 = [](const std::vector<Member>& bodies) {
      return square(std::max(bodies[0].stated_softening, bodies[1].stated_softening));
    };
    const double effect = 1.5 * (length2(softened) - length2(sharp)) / square(orbit.pericenter);
    // Many tracers may be moved by another method than a few. These are so far off that they cost little.
    if (plan.integrator->picks_whole_steps && softened[1].mass == 0 && system.count > kMostPointMasses)
      softened.resize(kMostPointMasses + 1,
                      {{0, softened[1].position + Vec3d{1e6 * orbit.size, 0, 0}}, 0, 0, 0});
    const SimulationSettings as_run = settings_as_run(softened.size());
    const SimulationSettings best{.device = "cpu",
                                  .threads = 1,
                                  .integrator = std::string(integrator_for(Regime::FewBody).name),
                                  .accuracy = 0.15,
                                  .softening_kernel = as_run.softening_kernel,
                                  .damping = as_run.damping,
                                  .potential = as_run.potential};
    orbits.push_back({&orbit, Rerun(std::move(softened), as_run, system),
                      Rerun(std::move(sharp), best, system), ErrorCurve(2 * kRevolution * orbit.time), effect,
                      fmt::format("{} round {}", names.at(orbit.body), names.at(orbit.host))});
  }

  // One body in the potentials, or else in a smooth halo that pulls as the other bodies do.
  struct Path {
    double time;
    Member body;
    std::string potential;
  };

  std::optional<Path> path_of(Member body, const Population& population) const {
    const double g = system.gravitational_constant;
    const auto length = [&](const Member& source) { return plan.softening_of(source, survey()); };
    const double by_bodies = g * norm(survey().field_at(body.position, &population, length));
    const double by_terms = norm(plan.terms.acceleration_at(body.position, system.time));
    body = {{0, body.position, body.velocity}, body.index, body.population, 0};
    if (by_terms > by_bodies) {
      const BodyState alone = body;
      return Path{
          std::max(plan.terms.orbital_time({&alone, 1}, system.time), norm(body.velocity) / by_terms / 4),
          body, plan.settings.potential};
    }
    const Population& host = *std::ranges::max_element(survey().populations, {}, [&](const Population& one) {
      return one.mass / (norm2(one.center - body.position) + square(one.radius) + 1e-300);
    });
    body.position -= host.center;
    body.velocity -= host.velocity;
    const double distance = norm(body.position);
    if (!host.is_self_gravitating || &host == &population || !(by_bodies * distance > 0)) return {};
    return Path{
        std::sqrt(distance / by_bodies), body,
        fmt::format("logarithmic(speed={}, radius={})", std::sqrt(by_bodies * distance), distance / 4)};
  }

  // The inner bodies, though not the very innermost, whose paths a run may pass over at little cost.
  void add_paths(const Population& population) {
    constexpr size_t kProbes = 16;
    std::vector<Path> found;
    for (const size_t k : sample_indices(population.sample.size(), kProbes)) {
      const std::optional<Path> path = path_of(population.sample[k], population);
      if (path && std::isnormal(path->time)) found.push_back(*path);
    }
    if (found.empty()) return;
    std::ranges::sort(found, {}, &Path::time);
    std::vector<EnergyCase>& cases = paths.emplace_back();
    path_names.push_back(name_of(population));
    for (size_t k = found.size() / 8; k < found.size() && cases.size() < 3; ++k) {
      SimulationSettings settings = settings_as_run(1);
      settings.potential = found[k].potential;
      cases.push_back(
          {Rerun({found[k].body}, settings, system), ErrorCurve(2 * kRevolution * found[k].time)});
    }
  }

  void prepare() {
    constexpr size_t kMostPaths = 4;
    constexpr size_t kMostParts = 16;
    if (std::exchange(is_prepared, true)) return;
    for (const SampledOrbit* orbit : chosen) add_orbit(*orbit);
    size_t tried = 0;
    for (const Population& population : survey().populations) {
      if (population.is_self_gravitating) {
        if (parts.size() < kMostParts)
          parts.push_back({&population, BoundPart(population, system, plan), name_of(population)});
      } else if (!population.is_satellites && paths.size() < kMostPaths && ++tried <= 4 * kMostPaths &&
                 (population.mass == 0 || population.count > 1 || plan.terms.has_potentials())) {
        add_paths(population);
      }
    }
  }

  // Relative to its binding energy. The trial is kept to a few per cent of the run, but a small part gets
  // longer.
  double error_alone(PartCase& own, double elapsed, WorkControl* control) {
    const std::vector<Member>& whole = own.population->whole;
    if (!own.rerun) {
      SimulationSettings settings = settings_as_run(whole.size());
      settings.potential = "none";
      settings.damping = 0;
      own.rerun.emplace(as_softened(whole), settings, system);
    }
    const double steps = std::clamp(2e7 / square(static_cast<double>(whole.size())), 4.0, 400.0);
    const double length = std::min(
        elapsed,
        std::max({0.02 * elapsed, plan.accuracy > 0 ? 0 : 4 * plan.dt,
                  steps * std::min(own.part.crossing_time / 50, plan.accuracy > 0 ? INFINITY : plan.dt)}));
    if (length > own.tried_for) {
      ErrorCurve once(8 * length);
      const auto measure = [&](double time) -> std::optional<double> {
        Simulation* found = own.rerun->after(time, Simulation::kAnySteps, control);
        return found != nullptr ? std::optional(found->energy_error(system.time + time)) : std::nullopt;
      };
      own.error = once.at(length, measure, 0, 0).value_or(own.error);
      own.tried_for = length;
    }
    // The errors of separate encounters add up at random.
    return own.error * std::sqrt(elapsed / own.tried_for);
  }

  void check_parts(double elapsed, double energy_error, WorkControl* control, Findings& findings) {
    const double limit = std::max(10 * plan.integrator->rules->tolerance(system), 1e-3);
    size_t checked = 0;
    for (PartCase& own : parts) {
      if (plan.softening_of(own.population->sample[0], survey()) > 0) {
        findings.offer(Findings::kSoftening, {{"the softening against the binding of each part",
                                               own.part.lost_to_softening, kSofteningLimit},
                                              "the softening is too large for " + own.name});
      }
      if (!own.part.is_bound || (survey().populations.size() == 1 && plan.terms.count() == 0)) continue;
      // The whole error of the run may be too small to harm it.
      double error = energy_error / own.part.binding_energy;
      if (error > limit && own.population->whole.empty()) continue;
      if (error > limit) error = error_alone(own, elapsed, control);
      findings.offer(Findings::kParts, {{"parts", error, limit}, "the steps are too long for " + own.name});
      ++checked;
    }
    if (checked > 0)
      findings.on[Findings::kParts].what =
          "the energy within " + counted(checked, "bound part", "bound parts");
  }

  void check_orbits(double elapsed, double force_error, WorkControl* control, Findings& findings) {
    size_t checked = 0;
    for (OrbitCase& own : orbits) {
      std::optional<double> error = own.error(elapsed, control);
      if (!error) continue;
      ++checked;
      const double angle = std::max(1.0, elapsed / own.orbit->time);
      if (own.orbit->is_satellite && !plan.solver->all_pairs) *error += force_error * angle;
      if (own.softening_effect * angle > std::min(*error, 1.0) / 10) {
        findings.offer(Findings::kSoftening,
                       {{"the softening against the tightest orbits", *error, kOrbitLimit},
                        "the softening changes the orbit of " + own.name});
      }
      findings.offer(Findings::kOrbits, {{"orbits", *error, kOrbitLimit},
                                         "the steps are too long for the orbit of " + own.name});
    }
    if (checked > 0)
      findings.on[Findings::kOrbits].what = counted(checked, "orbit", "orbits") + " against finer steps";
  }

  void check_paths(double elapsed, WorkControl* control, Findings& findings) {
    size_t checked = 0;
    for (size_t k = 0; k < paths.size(); ++k) {
      std::vector<double> errors;
      for (EnergyCase& own : paths[k]) {
        if (const std::optional<double> error = own.error(elapsed, control)) errors.push_back(*error);
      }
      if (errors.empty()) continue;
      checked += errors.size();
      findings.offer(Findings::kPaths, {{"paths", quantile(errors, 0.5), kOrbitLimit},
                                        "the steps are too long for " + path_names[k]});
    }
    if (checked > 0)
      findings.on[Findings::kPaths].what =
          "the energy of " + counted(checked, "single body", "single bodies");
  }
};

Trials::Trials(const Statistics& system, const Plan& plan, const Labels& labels)
    : cases_(new Cases{system, plan}) {
  cases_->choose_orbits();
  const auto name = [&](uint32_t i) { cases_->names.emplace(i, labels.describe(i)); };
  for (const SampledOrbit* orbit : cases_->chosen) {
    name(orbit->body);
    name(orbit->host);
  }
  for (const Population& population : system.survey->populations) name(population.sample[0].index);
}

Trials::Trials(Trials&&) noexcept = default;
Trials& Trials::operator=(Trials&&) noexcept = default;
Trials::~Trials() = default;

Findings Trials::findings(double time, double energy_error, double force_error, WorkControl* control) {
  Findings findings;
  const double elapsed = time - cases_->system.time;
  if (!(elapsed > 0)) return findings;
  cases_->prepare();
  cases_->check_orbits(elapsed, force_error, control, findings);
  cases_->check_parts(elapsed, energy_error, control, findings);
  cases_->check_paths(elapsed, control, findings);
  return findings;
}

}  // namespace orrery
