#include "ui/user.hpp"

namespace orrery::test {
namespace {

TEST_CASE("with fmm, the panel measures the force error and draws the tree's cells") {
  User user("plummer", {{"n", "3000"}, {"solver", "fmm"}, {"integrator", "leapfrog"}});
  user.open_card("Timings");
  user.until([&] { return user.sees("Measured force error"); });
  CHECK_FALSE(user.sees("Cells on show"));
  user.choose("Cells", "1000");
  user.until([&] { return user.sees("Cells on show"); });

  user.app().configure({{"solver", "direct"}});
  user.until([&] { return user.plan().solver->all_pairs; });
  user.frames(2);
  CHECK_FALSE(user.sees("Measured force error"));
}

}  // namespace
}  // namespace orrery::test
