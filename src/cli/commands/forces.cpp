#include <fmt/compile.h>
#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/narration.hpp"
#include "cli/report.hpp"
#include "core/text.hpp"
#include "io/atomic_file.hpp"
#include "sim/simulation.hpp"

namespace orrery::cli {
namespace {

constexpr size_t kBytesPerWrite = 1 << 20;

void write_forces(const Forces& forces, AtomicFile& file) {
  std::string text = "ax,ay,az,potential\n";
  for (size_t i = 0; i < forces.potential.size(); ++i) {
    const Vec3d a = forces.acceleration[i];
    fmt::format_to(std::back_inserter(text), FMT_COMPILE("{},{},{},{}\n"), a.x, a.y, a.z,
                   forces.potential[i]);
    if (text.size() >= kBytesPerWrite) file.write(std::exchange(text, {}));
  }
  file.write(text);
  file.commit();
}

Forces evaluate(Simulation& simulation) {
  WorkControl control;
  const ProgressBar bar("forces", &control);
  simulation.set_control(&control);
  Forces forces = simulation.forces();
  simulation.set_control(nullptr);
  for (size_t i = 0; i < forces.potential.size(); ++i) {
    if (!is_finite(forces.acceleration[i]) || !std::isfinite(forces.potential[i])) {
      throw Error(fmt::format("the force on {} is not a finite number", simulation.labels().describe(i)));
    }
  }
  return forces;
}

}  // namespace

void forces_command(const Invocation& invocation) {
  const std::filesystem::path out = *invocation.text("out");
  if (lower_case(out.extension().string()) != ".csv")
    throw UsageError("forces writes CSV, so --out must end in .csv");
  require_writable(out, invocation.force);
  Source source = load_and_tell(invocation.arguments, invocation.overrides);
  warn_of_obstacle(source);

  // A checkpoint's restart state may be of an earlier moment than its bodies.
  source.snapshot.restart.clear();
  const SimulationSettings& settings = source.settings.simulation;
  const Plan plan = plan_forces(measure_statistics(source.snapshot, settings), settings);
  Simulation simulation = Simulation::with_plan(std::move(source.snapshot), plan);
  tell_plan(plan);
  const Forces forces = evaluate(simulation);
  AtomicFile file(out, invocation.force);
  write_forces(forces, file);
  say(fmt::format("Wrote {}.", out.string()));
  if (!invocation.json) return;
  print_json({{"bodies", simulation.size()},
              {"units", units_text(simulation.units())},
              {"gravitational_constant", plan.gravitational_constant},
              {"softening", plan.softening},
              {"device", plan.device.name()},
              {"solver", plan.solver_name()},
              {"precision", precision_name(plan.solver_options.precision)},
              {"out", out.string()}});
}

}  // namespace orrery::cli
