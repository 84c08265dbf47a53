// Each array of a CpuExec comes from the aligned operator new, which this program replaces so that any one
// allocation can be made to fail.

#include <atomic>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <cstdlib>
#include <new>

#include "core/arithmetic.hpp"
#include "sim/simulation.hpp"
#include "support/shapes.hpp"

using namespace orrery;

namespace {

std::atomic<int64_t> allocations_until_failure = -1;

}  // namespace

void* operator new(size_t bytes, std::align_val_t alignment) {
  const auto multiple = static_cast<size_t>(alignment);
  void* memory = allocations_until_failure-- == 0
                     ? nullptr
                     : std::aligned_alloc(multiple, round_up(bytes + 1, multiple));
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*bytes*/, std::align_val_t /*alignment*/) noexcept {
  std::free(memory);
}

TEST_CASE("Whichever allocation fails, the state stays whole and the run goes on to the same bits") {
  Snapshot start = test::plummer_sphere(130);
  for (size_t i = 0; i < start.size(); i += 4) start.mass[i] = 0;
  const SimulationSettings settings{.device = "cpu",
                                    .threads = 1,
                                    .integrator = GENERATE("leapfrog", "hermite", "radau"),
                                    .dt = 1.0 / 16,
                                    .softening = 0.1,
                                    .damping = 0.1,
                                    .merge = true,
                                    .merge_radius = 0.11};
  SimulationSettings changed = settings;
  changed.threads = 2;
  changed.potential = "plummer(mass=1, radius=1)";
  const std::vector<Vec3d> at_rest(start.size());
  const std::vector<std::function<void(Simulation&)>> script{
      [](Simulation& run) { run.advance(Simulation::kAnySteps, 0.13); },
      [&](Simulation& run) { run.configure(changed); },
      [&](Simulation& run) { run.move_bodies(nullptr, at_rest.data(), 0.14); },
      [](Simulation& run) { run.advance(Simulation::kAnySteps, 0.21); },
  };
  const auto play = [&](int64_t failing) {
    Simulation run(start, settings);
    allocations_until_failure = failing;
    for (const auto& action : script) {
      try {
        action(run);
      } catch (const std::bad_alloc&) {
        const Snapshot state = run.snapshot();
        validate(state);
        REQUIRE(run.health().energy_error < 1e-3);
        action(run);
      }
    }
    const bool has_failed = allocations_until_failure.exchange(-1) < 0;
    return std::pair(run.snapshot(), has_failed);
  };

  const Snapshot expected = play(-1).first;
  REQUIRE(expected.size() < start.size() - 5);
  int64_t failing = 0;
  for (bool has_failed = true; has_failed; ++failing) {
    CAPTURE(settings.integrator, failing);
    Snapshot found;
    std::tie(found, has_failed) = play(failing);
    REQUIRE((found.id == expected.id && found.position == expected.position &&
             found.velocity == expected.velocity));
  }
  CHECK(failing > 50);
}
