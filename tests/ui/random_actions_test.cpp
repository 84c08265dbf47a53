#include <array>
#include <cstdlib>

#include "core/random.hpp"
#include "ui/user.hpp"

namespace orrery::test {
namespace {

// A user who clicks, drags, types and presses keys at random.
class Monkey {
 public:
  Monkey(User& user, uint64_t seed) : user_(user), random_(seed) {}

  void act() {
    const double dice = random_.uniform();
    if (dice < 0.5 && !user_.landmarks().empty()) {
      use_control();
    } else if (dice < 0.7) {
      const ui::Command& command = any_of(user_.app().commands.all());
      if (command.key != ImGuiKey_None) user_.press(command.key);
    } else if (dice < 0.78) {
      user_.press(any_of(std::array{ImGuiKey_Escape, ImGuiKey_Escape, ImGuiKey_Enter, ImGuiKey_Tab,
                                    ImGuiKey_W, ImGuiKey_A}));
    } else if (dice < 0.84) {
      user_.click_at(anywhere());
    } else if (dice < 0.95) {
      const ImVec2 from = anywhere();
      user_.drag(from, anywhere(), any_of(std::array{0, 0, 1, 2}));
    } else {
      user_.move_to(anywhere());
      user_.scroll(static_cast<float>(random_.uniform(-20, 20)));
    }
    // With the interface hidden there is little to do.
    if (user_.app().interface_hidden && random_.uniform() < 0.3) user_.press(ImGuiKey_Escape);
  }

 private:
  template <class Range>
  std::ranges::range_value_t<Range> any_of(const Range& range) {
    return range[random_.bits() % range.size()];
  }

  ImVec2 between(ImVec2 min, ImVec2 max) {
    const ImVec2 fraction{static_cast<float>(random_.uniform()), static_cast<float>(random_.uniform())};
    return min + (max - min) * fraction;
  }

  ImVec2 anywhere() { return between({0, 0}, ImGui::GetIO().DisplaySize); }

  void use_control() {
    const ui::Landmark control = any_of(user_.landmarks());
    user_.click_at(between(control.min, control.max));
    if (!ImGui::GetIO().WantTextInput) return;
    // None of these is a path that leads out of the scratch folder.
    user_.type(any_of(std::array{"", "0", "1", "-1", "3", "0.01", "300", "1e300", "1e-300", "nan", "auto",
                                 "2 Gyr", "%s%n##", "é", "milky-way", "point(mass=1)"}));
    user_.press(ImGuiKey_Enter);
  }

  User& user_;
  Random random_;
};

// ORRERY_TEST_ACTIONS asks for a longer run, as under AddressSanitizer.
TEST_CASE("random actions end with no crash, hang or GL error", "[random]") {
  const char* asked = std::getenv("ORRERY_TEST_ACTIONS");
  const long actions = asked != nullptr ? std::strtol(asked, nullptr, 10) : 400;
  User user("collision", {{"n", "300"}}, {.width = 760, .height = 600});
  // Deep, so that the dialogs' Up button stays among this test's own files.
  for (int depth = 0; depth < 300; ++depth) user.app().save_folder /= "d";
  std::filesystem::create_directories(user.app().save_folder);
  user.app().most_bodies = 300;

  Monkey monkey(user, 1);
  for (long action = 0; action < actions; ++action) {
    INFO("action " << action);
    monkey.act();
    if (action % 20 == 0) user.screen();
  }

  // The window still answers.
  user.app().open({{"figure-eight"}, {{"device", "cpu"}}});
  user.until([&] {
    return user.app().frame() != nullptr && user.app().frame()->count == 3 && !user.app().is_opening();
  });
  CHECK(user.app().source()->scene->name == "figure-eight");
}

}  // namespace
}  // namespace orrery::test
