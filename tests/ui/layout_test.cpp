#include <catch2/generators/catch_generators.hpp>
#include <cmath>

#include "ui/frame_times.hpp"
#include "ui/plot.hpp"
#include "ui/user.hpp"

namespace orrery::test {
namespace {

TEST_CASE("every card opens, draws and closes", "[sanitize]") {
  User user;
  user.press(ImGuiKey_N);
  for (const ui::PanelInfo& panel : ui::panel_table()) {
    if (panel.place != ui::Place::Left && panel.place != ui::Place::Right) continue;
    const std::string name(panel.name);
    const std::string& open = panel.place == ui::Place::Left ? user.layout().left : user.layout().right;
    user.open_card(name);
    CHECK(open == name);
    user.frames(3);
    user.click(name);
    CHECK(open.empty());
  }
  CHECK(user.notice().empty());
}

TEST_CASE("keys hide the interface, fill the screen and show the help") {
  User user;
  user.press(ImGuiKey_H);
  CHECK_FALSE(user.sees("Play or pause"));
  user.press(ImGuiKey_H);
  user.click("Full screen");
  CHECK(user.app().fullscreen);
  user.press(ImGuiKey_F1);
  user.frames(2);
  CHECK(user.sees("Close"));
  user.press(ImGuiKey_Escape);
  CHECK_FALSE(user.sees("Close"));
  CHECK(user.app().fullscreen);
  user.press(ImGuiKey_Escape);
  CHECK_FALSE(user.app().fullscreen);
}

TEST_CASE("no two commands share a key") {
  User user;
  std::map<ImGuiKeyChord, std::string> names;
  for (const ui::Command& command : user.app().commands.all()) {
    INFO(command.name << " and " << names[command.key]);
    CHECK((command.key == ImGuiKey_None || names[command.key].empty()));
    names[command.key] = command.name;
  }
}

TEST_CASE("the interface is scaled once, however the platform scales") {
  const float scale = GENERATE(1.0F, 1.5F, 2.0F);
  const bool scales_framebuffer = GENERATE(false, true);
  const auto size = static_cast<int>(700 * (scales_framebuffer ? 1 : scale));
  User user("figure-eight", {},
            {size, size * 3 / 5, scales_framebuffer ? 1 : scale, scales_framebuffer ? scale : 1});
  const ImVec2 extent = user.point_of("Play or pause", {1, 1}) - user.point_of("Play or pause", {0, 0});
  CHECK(extent.x * ImGui::GetIO().DisplayFramebufferScale.x == 34 * scale);
  user.click("Play or pause");
  CHECK(user.app().status().playing);
}

TEST_CASE("the layout is remembered, and a damaged one is harmless") {
  const ScratchFolder folder;
  ui::write_layout(folder / "new" / "layout.txt",
                   {.left = "", .right = "Devices", .width = 900, .height = 700});
  const ui::Layout read = ui::read_layout(folder / "new" / "layout.txt");
  CHECK(read.left.empty());
  CHECK(read.right == "Devices");
  CHECK(read.width == 900);
  CHECK(read.height == 700);
  CHECK(ui::read_layout(folder.write("damaged", "size -4 x\n\xff\n")).width == ui::Layout().width);
}

TEST_CASE("a plot's series stays small, and follows a rewind") {
  ui::Series whole("", ui::Series::Keep::Whole);
  ui::Series recent;
  for (int i = 0; i < 5000; ++i) {
    whole.add(i, i);
    recent.add(i, i);
  }
  CHECK(whole.x().size() <= 512);
  CHECK(whole.x().front() == 0);
  CHECK(whole.x() == whole.y());
  CHECK(recent.x().front() > 4000);
  whole.add(100, -1);
  CHECK(whole.x().back() == 100);
  CHECK(whole.y().back() == -1);
}

TEST_CASE("frame times give their percentiles") {
  ui::FrameTimes times;
  for (int i = 1; i <= 1000; ++i) times.add(i / 10.0);
  CHECK(std::abs(times.percentile(0.5) - 50) < 0.6);
  CHECK(std::abs(times.percentile(0.99) - 99) < 1.1);
  CHECK(times.longest() == 100);
}

}  // namespace
}  // namespace orrery::test
