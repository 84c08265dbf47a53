#include <catch2/matchers/catch_matchers_string.hpp>

#include "driver/source.hpp"
#include "ui/user.hpp"

namespace orrery::test {
namespace {

using Catch::Matchers::ContainsSubstring;

constexpr std::string_view kBinary = "mass,x,y,z,vx,vy,vz\n1,0.5,0,0,0,0.7,0\n1,-0.5,0,0,0,-0.7,0\n";
// The Sun and two planets, in metres, kilograms and seconds.
constexpr std::string_view kPlanets =
    "mass,x,y,z,vx,vy,vz\n1.989e30,0,0,0,0,0,0\n5.97e24,1.496e11,0,0,0,29780,0\n6.4e23,0,2.28e11,0,-24070,0,"
    "0\n";

void name_a_file(User& user, ImGuiKeyChord key, const std::filesystem::path& path) {
  user.press(key);
  user.enter("File name", path.string());
  user.settle();
}

TEST_CASE("the Open dialog walks folders and opens a file, whatever its name", "[sanitize]") {
  User user;
  const std::string name = "100%s ## of é.csv";
  std::filesystem::create_directory(user.folder / "runs");
  user.folder.write("runs/" + name, kBinary);
  user.click("Open a file");
  user.enter("Folder", user.folder.path().string());
  user.until([&] { return user.sees("File/runs"); });
  user.click("File/runs");
  user.until([&] { return user.sees("File/" + name); });
  user.click("File/" + name);
  user.click("Open");
  user.settle();
  CHECK(user.app().source()->title == name);
  CHECK(user.app().frame()->count == 2);
}

TEST_CASE("a file that cannot be read shows why, and the run goes on") {
  User user;
  user.press(ImGuiKey_Space);
  name_a_file(user, ImGuiMod_Ctrl | ImGuiKey_O,
              user.folder.write("bad.csv", "mass,x,y,z,vx,vy,vz\n1,0,0,0,nan,0,0\n"));
  CHECK_THAT(user.notice(), ContainsSubstring("bad.csv"));
  CHECK(user.app().frame()->count == 200);
  const double time = user.app().frame()->time;
  user.until([&] { return user.app().frame()->time > time; });
}

TEST_CASE("a file in absurd units waits for an answer") {
  User user;
  name_a_file(user, ImGuiMod_Ctrl | ImGuiKey_O, user.folder.write("planets.csv", kPlanets));
  CHECK(user.app().frame()->count == 200);
  SECTION("from the list") { user.click("Units/si"); }
  SECTION("typed") {
    user.enter("Other units", "furlongs");
    user.enter("Other units", "m, kg, m/s");
  }
  user.settle();
  CHECK(user.app().frame()->count == 3);
  CHECK(user.app().units() == parse_units("si"));
}

TEST_CASE("a saved scene holds the settings and the camera") {
  User user;
  user.open_card("Physics");
  user.enter("softening", "0.125");
  user.settle();
  user.drag(user.middle(), user.middle() + ImVec2(60, 0));
  name_a_file(user, ImGuiMod_Ctrl | ImGuiKey_S, user.folder / "mine");
  const Source saved = load_source((user.folder / "mine.toml").string());
  CHECK(saved.snapshot.size() == 200);
  CHECK(saved.settings.simulation.softening == 0.125);
  CHECK(saved.settings.view.camera_azimuth == user.app().present_settings().view.camera_azimuth);
  CHECK(saved.settings.view.camera_azimuth != user.app().source()->settings.view.camera_azimuth);
}

TEST_CASE("saving the bodies replaces a file only when the user agrees") {
  User user;
  user.press(ImGuiKey_N);
  user.until([&] { return user.app().status().steps == 1; });
  const auto path = user.folder.write("bodies.hdf5", "precious");
  name_a_file(user, ImGuiMod_Ctrl | ImGuiMod_Shift | ImGuiKey_S, path);
  CHECK(read_text(path) == "precious");
  user.click("Replace");
  user.settle();
  const Source saved = load_source(path.string());
  CHECK(saved.snapshot.size() == 200);
  CHECK(saved.snapshot.time == user.plan().dt);
}

}  // namespace
}  // namespace orrery::test
