#include "driver/race.hpp"

#include <algorithm>

#include "core/arithmetic.hpp"
#include "core/wall_clock.hpp"

namespace orrery {
namespace {

constexpr size_t kErrorSamples = 2048;
constexpr size_t kFewestTimed = 256;

void default_to_solver_steps(SimulationSettings& settings) {
  if (settings.integrator == "auto") settings.integrator = integrator_for(Regime::Collisionless).name;
}

// Some of the bodies, heavier in proportion. No restart state comes along.
Snapshot thinned(const Snapshot& bodies, size_t count) {
  Snapshot few{.time = bodies.time, .units = bodies.units};
  few.resize(count);
  const double gain = static_cast<double>(bodies.size()) / static_cast<double>(count);
  size_t k = 0;
  for (const size_t i : sample_indices(bodies.size(), count)) {
    few.mass[k] = gain * bodies.mass[i];
    few.position[k] = bodies.position[i];
    few.velocity[k++] = bodies.velocity[i];
  }
  return few;
}

// The most bodies, up to all, that an all-pairs solver gets through in time. Each trial predicts the next.
size_t affordable_count(const Snapshot& bodies, const SimulationSettings& settings, RacePatience patience,
                        WorkControl* control) {
  for (size_t count = kFewestTimed; count < bodies.size(); count *= 2) {
    Simulation trial(thinned(bodies, count), settings);
    trial.set_control(control);
    trial.time_forces(1);
    const double seconds = trial.time_forces(1);
    const double for_all = seconds * square(static_cast<double>(bodies.size()) / static_cast<double>(count));
    if (for_all <= patience.longest_evaluation_seconds) break;
    // A short trial may not have filled the device, and would understate its speed.
    if (seconds > patience.longest_evaluation_seconds / 16) return count;
  }
  return bodies.size();
}

// The median of a few rounds of mean_seconds(times), after one that warms up and sizes them.
template <class MeanSeconds>
double typical_milliseconds(double budget, const MeanSeconds& mean_seconds) {
  constexpr int kRounds = 3;
  constexpr int64_t kMostTimes = 1 << 14;
  int64_t times = 1;
  double seconds = mean_seconds(times);
  while (times < kMostTimes && seconds * static_cast<double>(times) < budget / (2 * kRounds)) {
    times = static_cast<int64_t>(std::clamp<double>(budget / kRounds / seconds, 2 * times, kMostTimes));
    seconds = mean_seconds(times);
  }
  std::vector<double> rounds{seconds};
  while (rounds.size() < kRounds && seconds < budget) rounds.push_back(mean_seconds(times));
  std::ranges::sort(rounds);
  return 1e3 * rounds[rounds.size() / 2];
}

}  // namespace

double RaceRow::interactions_per_second() const {
  return static_cast<double>(count) * static_cast<double>(massive_count) / (step_milliseconds / 1e3);
}

std::optional<double> RaceRow::share_of_peak() const {
  if (!device.gpu || !solver->all_pairs) return std::nullopt;
  const GpuProperties& gpu = gpu_survey().gpus.at(*device.gpu);
  if (!gpu.cores) return std::nullopt;
  const double peak =
      2e6 * *gpu.cores * gpu.clock_mhz / (precision == Precision::Double ? gpu.single_to_double_ratio : 1);
  return 20 * interactions_per_second() / peak;
}

std::vector<SimulationSettings> race_entrants(const Statistics& statistics, const SimulationSettings& asked) {
  std::vector<Device> devices{{}};
  if (asked.device != "auto") {
    devices = {parse_device(asked.device)};
  } else if (!gpu_survey().gpus.empty()) {
    devices.push_back({0});
  }
  SimulationSettings common = asked;
  common.solver = "auto";
  default_to_solver_steps(common);
  const Precision wanted = choose_plan(statistics, common).solver_options.precision;

  std::vector<SimulationSettings> entrants;
  for (const SolverInfo& solver : solver_table()) {
    for (const Device device : devices) {
      // `reference` runs in double against any field; a rung without double sits a double race out.
      if (!solver.runs_on(device) || (wanted == Precision::Double && !solver.has_double)) continue;
      SimulationSettings& entrant = entrants.emplace_back(common);
      entrant.solver = solver.name;
      entrant.device = device.name();
      entrant.precision = precision_name(solver.has(wanted) ? wanted : Precision::Double);
    }
  }
  return entrants;
}

RaceRow race(const Snapshot& bodies, SimulationSettings settings, RacePatience patience, WorkControl* control,
             const std::function<void(double)>& on_progress) {
  default_to_solver_steps(settings);
  settings.merge = false;
  Simulation simulation(bodies, settings);
  if (simulation.plan().integrator->uses_solver) {
    // The race is between solvers, so every step is one evaluation of one law for all bodies.
    settings.dt = simulation.plan().dt;
    settings.accuracy.reset();
    settings.softening = simulation.plan().softening;
    simulation.configure(settings);
  }
  const Plan plan = simulation.plan();
  RaceRow row{plan.solver,   plan.solver_name(),
              plan.device,   plan.solver_options.precision,
              bodies.size(), simulation.statistics().massive_count,
              bodies.size()};
  if (row.solver->all_pairs && plan.integrator->uses_solver) {
    SimulationSettings same = plan.pinned_settings();
    same.device = plan.device.name();
    same.solver = plan.solver->name;
    same.threads = settings.threads;
    row.timed_count = affordable_count(bodies, same, patience, control);
    if (row.is_partial()) simulation = Simulation(thinned(bodies, row.timed_count), same);
  }
  simulation.set_control(control);
  row.kernel = simulation.main_kernel();
  row.error = simulation.force_error(kErrorSamples);
  on_progress(0.25);

  const double scale = square(static_cast<double>(row.count) / static_cast<double>(row.timed_count));
  row.force_milliseconds = scale * typical_milliseconds(patience.measuring_seconds, [&](int64_t times) {
                             return simulation.time_forces(times);
                           });
  on_progress(0.45);
  simulation.advance(1);  // the first step opens the books, and has an evaluation more
  on_progress(0.8);
  row.step_milliseconds = scale * typical_milliseconds(patience.measuring_seconds, [&](int64_t times) {
                            const double start = wall_seconds();
                            simulation.advance(times);
                            return (wall_seconds() - start) / static_cast<double>(times);
                          });
  return row;
}

}  // namespace orrery
