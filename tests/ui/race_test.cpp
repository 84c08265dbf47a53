#include "ui/user.hpp"

namespace orrery::test {
namespace {

TEST_CASE("the race times every solver, and a click makes one live", "[gpu]") {
  const bool on_gpu = each_device() == "gpu";
  User user("plummer", {{"n", on_gpu ? "65536" : "600"}, {"integrator", "leapfrog"}, {"solver", "direct"}},
            {.width = 1400, .height = 1000});
  user.open_card("Race");
  user.click("Start the race");
  user.until([&] { return user.sees("race/simd/cpu") && user.sees("Start the race"); });
  for (const SolverInfo& solver : solver_table()) {
    INFO(solver.name);
    if (solver.on_cpu != nullptr) CHECK(user.sees("race/" + std::string(solver.name) + "/cpu"));
    if (on_gpu && solver.on_gpu != nullptr) CHECK(user.sees("race/" + std::string(solver.name) + "/gpu:0"));
  }
  CHECK(user.app().status().steps == 0);

  user.click(on_gpu ? "race/tiled/gpu:0" : "race/reference/cpu");
  user.settle();
  CHECK(user.plan().solver_name() == (on_gpu ? "tiled" : "reference"));
  if (!on_gpu) return;
  user.choose("race block size", "128");
  user.until([&] { return user.sees("waiting/blocked/gpu:0"); });
  user.until([&] { return user.sees("race/blocked/gpu:0"); });
  CHECK(user.plan().solver_options.block_size == 128);
}

TEST_CASE("with no GPU, the race still explains the CUDA kernels") {
  if (!gpu_survey().gpus.empty()) SKIP("there is a GPU");
  User user;
  user.open_card("Race");
  user.click("Why each beats the one before");
  user.frames(2);
  CHECK(user.sees("absent/tiled"));
  CHECK_FALSE(user.sees("absent/simd"));
}

TEST_CASE("a race can be stopped and started again") {
  User user("plummer", {{"n", "3000"}, {"integrator", "leapfrog"}, {"device", "cpu"}});
  user.open_card("Race");
  user.click("Start the race");
  user.click("Stop the race");
  user.settle();
  CHECK_FALSE(user.sees("race/simd/cpu"));
  CHECK(user.notice().empty());
  user.click("Start the race");
  user.until([&] { return user.sees("race/simd/cpu"); });
}

}  // namespace
}  // namespace orrery::test
