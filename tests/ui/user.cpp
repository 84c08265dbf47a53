#include "ui/user.hpp"

#include <imgui_internal.h>

#include <algorithm>
#include <chrono>

#include "render/gl.hpp"

namespace orrery::test {

User::User(const std::string& source, SettingsText overrides, Display display) : display_(display) {
  glGenRenderbuffers(1, &renderbuffer_);
  glBindRenderbuffer(GL_RENDERBUFFER, renderbuffer_);
  glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, pixels().width, pixels().height);
  glGenFramebuffers(1, &framebuffer_);
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer_);
  glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, renderbuffer_);
  ImGui::GetIO().UserData = &landmarks_;
  app().save_folder = folder.path();
  app().open({{source}, std::move(overrides)}, /*play=*/false);
  until([&] { return app().frame() != nullptr || app().refusal; });
  REQUIRE(app().frame() != nullptr);
  frames(2);
}

User::~User() {
  glDeleteFramebuffers(1, &framebuffer_);
  glDeleteRenderbuffers(1, &renderbuffer_);
}

Viewport User::pixels() const {
  return {static_cast<int>(display_.width * double{display_.framebuffer_scale}),
          static_cast<int>(display_.height * double{display_.framebuffer_scale})};
}

ImVec2 User::middle() const { return ImGui::GetIO().DisplaySize / 2; }

void User::frames(int count) {
  ImGuiIO& io = ImGui::GetIO();
  for (int i = 0; i < count; ++i) {
    io.DisplaySize = {static_cast<float>(display_.width), static_cast<float>(display_.height)};
    io.DisplayFramebufferScale = {display_.framebuffer_scale, display_.framebuffer_scale};
    // Long enough that two clicks in a row are no double click.
    io.DeltaTime = 0.11F;
    landmarks_.clear();
    interface_.lay_out(display_.scale);
    if (paints) interface_.paint(framebuffer_);
    if (glGetError() != GL_NO_ERROR) FAIL("a GL call failed");
    const ImGuiContext& imgui = *ImGui::GetCurrentContext();
    if (imgui.ErrorCountCurrentFrame > 0) FAIL("ImGui was misused: " << imgui.DebugLogBuf.c_str());
    if (imgui.DebugDrawIdConflictsId != 0) FAIL("two controls share an id");
  }
}

void User::until(const std::function<bool()>& condition) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  while (!condition()) {
    if (std::chrono::steady_clock::now() > deadline)
      FAIL("waited in vain; the last notice was: " << notice());
    frames();
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
}

void User::settle() {
  until([&] { return !app().is_waiting() && app().frame() != nullptr; });
  frames(2);
}

bool User::sees(std::string_view landmark) const {
  return std::ranges::count(landmarks_, landmark, &ui::Landmark::name) > 0;
}

ImVec2 User::point_of(std::string_view landmark, ImVec2 fraction) {
  // A window that has just opened takes a few frames to find its size.
  frames(3);
  const auto found = std::ranges::find(landmarks_, landmark, &ui::Landmark::name);
  if (found == landmarks_.end()) FAIL("nothing on screen is called " << landmark);
  return ImLerp(found->min, found->max, fraction);
}

void User::move_to(ImVec2 point) {
  ImGui::GetIO().AddMousePosEvent(point.x, point.y);
  frames();
}

void User::click_at(ImVec2 point, ImGuiMouseButton button) { drag(point, point, button); }

void User::drag(ImVec2 from, ImVec2 to, ImGuiMouseButton button) {
  move_to(from);
  ImGui::GetIO().AddMouseButtonEvent(button, true);
  frames();
  if (to != from) {
    move_to((from + to) / 2);
    move_to(to);
  }
  ImGui::GetIO().AddMouseButtonEvent(button, false);
  frames(2);
}

void User::scroll(float notches) {
  ImGui::GetIO().AddMouseWheelEvent(0, notches);
  frames(2);
}

void User::hold(ImGuiKeyChord key, bool down) {
  ImGuiIO& io = ImGui::GetIO();
  for (const ImGuiKey modifier : {ImGuiMod_Ctrl, ImGuiMod_Shift, ImGuiMod_Alt}) {
    if ((key & modifier) != 0) io.AddKeyEvent(modifier, down);
  }
  if (const auto plain = static_cast<ImGuiKey>(key & ~ImGuiMod_Mask_)) io.AddKeyEvent(plain, down);
  frames();
}

void User::press(ImGuiKeyChord key) {
  hold(key, true);
  hold(key, false);
}

void User::type(const std::string& words) {
  ImGui::GetIO().AddInputCharactersUTF8(words.c_str());
  frames();
}

void User::enter(std::string_view landmark, const std::string& words) {
  click(landmark);
  press(ImGuiMod_Ctrl | ImGuiKey_A);
  press(ImGuiKey_Backspace);
  type(words);
  press(ImGuiKey_Enter);
}

void User::choose(const std::string& landmark, const std::string& value) {
  frames();
  if (sees(landmark)) click(landmark);
  click(landmark + "/" + value);
}

void User::open_card(const std::string& name) {
  if (layout().left != name && layout().right != name) click(name);
}

std::string User::notice() { return app().notices.shown().empty() ? "" : app().notices.shown().back().text; }

Image User::screen() {
  const bool painted = std::exchange(paints, true);
  frames();
  paints = painted;
  return read_framebuffer(framebuffer_, pixels());
}

}  // namespace orrery::test
