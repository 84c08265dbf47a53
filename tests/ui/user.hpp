#pragma once

#include <catch2/catch_test_macros.hpp>

#include "render/headless_context.hpp"
#include "render/image.hpp"
#include "support/environment.hpp"
#include "ui/interface.hpp"

namespace orrery::test {

struct Display {
  int width = 1000;  // in the mouse's coordinates
  int height = 640;
  float scale = 1;              // as X11 and Windows scale
  float framebuffer_scale = 1;  // as Wayland does
};

// The real interface on a context with no display, and a user's hands. Files are saved in `folder`.
class User {
 public:
  // Returns with the scene on show, paused at its start.
  explicit User(const std::string& source = "plummer",
                SettingsText overrides = {{"n", "200"}, {"integrator", "leapfrog"}}, Display display = {});
  User(const User&) = delete;
  ~User();

  ui::App& app() { return interface_.app(); }
  const ui::Layout& layout() const { return interface_.layout(); }
  const Plan& plan() { return app().status().setup->plan; }

  // Each frame checks that GL and ImGui saw no error.
  void frames(int count = 1);
  // Draws frames until the condition holds. Fails the test if it never does.
  void until(const std::function<bool()>& condition);
  // Until all that was asked for has been answered and is on show.
  void settle();

  const std::vector<ui::Landmark>& landmarks() const { return landmarks_; }
  bool sees(std::string_view landmark) const;
  // The point at these fractions of its width and height.
  ImVec2 point_of(std::string_view landmark, ImVec2 fraction = {0.5F, 0.5F});

  void move_to(ImVec2 point);
  void click_at(ImVec2 point, ImGuiMouseButton button = ImGuiMouseButton_Left);
  void click(std::string_view landmark) { click_at(point_of(landmark)); }
  void drag(ImVec2 from, ImVec2 to, ImGuiMouseButton button = ImGuiMouseButton_Left);
  void scroll(float notches);
  void hold(ImGuiKeyChord key, bool down);
  void press(ImGuiKeyChord key);
  void type(const std::string& words);
  // Replaces a field's text, and presses Enter.
  void enter(std::string_view landmark, const std::string& words);
  // Whether the options stand side by side or in a menu.
  void choose(const std::string& landmark, const std::string& value);
  void open_card(const std::string& name);

  ImVec2 middle() const;
  // The newest notice's text, or nothing.
  std::string notice();
  // What the window shows.
  Image screen();

  ScratchFolder folder;
  // Software GL is slow, so frames are only laid out unless this is set or `screen` is called.
  bool paints = false;

 private:
  Viewport pixels() const;

  Display display_;
  HeadlessContext context_;
  unsigned framebuffer_ = 0;
  unsigned renderbuffer_ = 0;
  ui::Interface interface_;
  std::vector<ui::Landmark> landmarks_;
};

}  // namespace orrery::test
