// Follows a star cluster for a few time units, and saves it.
#include <cstdio>
#include <orrery.hpp>

int main() try {
  const orrery::Source source = orrery::load_source("plummer", {{"n", "2000"}});
  orrery::Simulation simulation(source.snapshot, source.settings.simulation);
  for (const double time : {0, 1, 2, 3}) {
    simulation.advance(orrery::Simulation::kAnySteps, time);
    const orrery::Health health = simulation.health(time);
    std::printf("t = %g: virial ratio %.3f, energy error %.1e, %s\n", time, health.now.virial_ratio(),
                health.energy_error, health.verdict.c_str());
  }
  orrery::write_snapshot("cluster.hdf5", simulation.snapshot(3), /*overwrite=*/false);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
