#include "ui/user.hpp"

namespace orrery::test {
namespace {

const Health& health(User& user) {
  user.until([&] { return user.app().status().health != nullptr; });
  return *user.app().status().health;
}

void play_until(User& user, const std::function<bool()>& condition) {
  user.press(ImGuiKey_Space);
  user.until(condition);
  user.press(ImGuiKey_Space);
  user.settle();
}

TEST_CASE("the trust panel finds a step too long, and its button cures that") {
  User user("figure-eight", {{"integrator", "leapfrog"}, {"dt", "0.25"}});
  user.open_card("Trust");
  CHECK(health(user).verdict.starts_with("not checked"));
  CHECK_FALSE(user.sees("Apply the cure"));

  user.click("One step");
  user.until([&] { return user.sees("Apply the cure"); });
  CHECK(health(user).verdict == "the step is too long for the closest pair");
  user.click("Apply the cure");
  user.until([&] { return !user.sees("Apply the cure"); });
  CHECK(user.plan().integrator->name == "radau");

  const double error = health(user).energy_error;
  play_until(user, [&] { return health(user).now.time > 0.5; });
  CHECK(health(user).verdict.starts_with("accurate since the settings last changed; an energy error of "));
  CHECK(health(user).verdict.ends_with(" is inherited from the earlier steps"));
  CHECK(std::abs(health(user).energy_error - error) < 1e-12);
}

TEST_CASE("the trust panel books what damping takes") {
  User user("figure-eight", {{"damping", "0.1"}});
  user.open_card("Trust");
  CHECK_FALSE(user.sees("Drag and potentials"));
  play_until(user, [&] { return user.sees("Drag and potentials"); });
  CHECK(health(user).work < -0);
  CHECK(health(user).verdict == "accurate");
}

}  // namespace
}  // namespace orrery::test
