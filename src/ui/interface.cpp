#include "ui/interface.hpp"

// GLAD comes before any other GL header.
#include "render/gl.hpp"
//
#include <imgui_impl_opengl3.h>
#include <imgui_internal.h>
#include <implot.h>

#include <algorithm>
#include <chrono>

#include "render/font.hpp"
#include "ui/transport.hpp"

namespace orrery::ui {
namespace {

using Clock = std::chrono::steady_clock;

constexpr float kGap = 10;
constexpr float kCaptionHeight = 130;

double milliseconds_since(Clock::time_point start) {
  return std::chrono::duration<double, std::milli>(Clock::now() - start).count();
}

void draw_title(const App& app, float room) {
  const OpenSource& source = *app.source();
  const std::string detail = describe_run(app.status());
  if (std::max(text_size(source.title, kLargeText).x, text_size(detail, kSmallText).x) > room) return;
  ImDrawList& list = *ImGui::GetBackgroundDrawList();
  const float middle = ImGui::GetIO().DisplaySize.x / 2;
  draw_text(list, {middle, dp(kGap)}, {0.5F, 0}, source.title, color::kText, kLargeText);
  draw_text(list, {middle, dp(kGap + 24)}, {0.5F, 0}, detail, color::kDim, kSmallText);
}

}  // namespace

ImGuiScope::ImGuiScope() {
  ImGui::CreateContext();
  ImPlot::CreateContext();
  ImGuiIO& io = ImGui::GetIO();
  io.IniFilename = nullptr;
  io.ConfigErrorRecoveryEnableAssert = false;
  io.ConfigErrorRecoveryEnableTooltip = false;
  ImGui::GetCurrentContext()->ConfigNavWindowingKeyNext =
      ImGui::GetCurrentContext()->ConfigNavWindowingKeyPrev = 0;
  ImFontConfig font;
  font.FontDataOwnedByAtlas = false;
  io.Fonts->AddFontFromMemoryTTF(const_cast<char*>(font_file().data()), static_cast<int>(font_file().size()),
                                 kBodyText, &font);
  ImGui_ImplOpenGL3_Init("#version 430");
}

ImGuiScope::~ImGuiScope() {
  ImGui_ImplOpenGL3_Shutdown();
  ImPlot::DestroyContext();
  ImGui::DestroyContext();
}

Interface::Interface(Layout layout) : layout_(std::move(layout)) {
  add_transport_commands(app_);
  for (const PanelInfo& info : panel_table()) rows_.push_back({&info, info.make(app_)});
}

void Interface::call_panel(const std::function<void()>& call) {
  ImGuiErrorRecoveryState state;
  ImGui::ErrorRecoveryStoreState(&state);
  if (!app_.guard(call)) ImGui::ErrorRecoveryTryToRecoverState(&state);
}

void Interface::lay_out(float display_scale) {
  ImGuiIO& io = ImGui::GetIO();
  app_.viewport = {static_cast<int>(io.DisplaySize.x), static_cast<int>(io.DisplaySize.y)};
  app_.timings.frame_milliseconds = 1e3 * io.DeltaTime;
  app_.update();

  const auto began = Clock::now();
  if (std::exchange(display_scale_, display_scale) != display_scale) apply_theme(display_scale);
  ImGui_ImplOpenGL3_NewFrame();
  ImGui::NewFrame();
  call_panel([&] { app_.commands.run_pressed(); });
  for (const Row& row : rows_) call_panel([&] { row.panel->update(app_); });
  if (app_.frame() != nullptr && !io.WantCaptureMouse && ImGui::IsMousePosValid()) use_mouse();
  call_panel([&] { margins_ = app_.interface_hidden ? Margins{} : draw_surroundings(); });
  app_.notices.draw(dp(app_.interface_hidden ? kGap : 62));
  ImGui::Render();
  lay_out_milliseconds_ = milliseconds_since(began);
}

void Interface::paint(unsigned framebuffer) {
  draw_picture(framebuffer);
  const auto began = Clock::now();
  ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
  app_.timings.interface_milliseconds = lay_out_milliseconds_ + milliseconds_since(began);
}

void Interface::use_mouse() {
  bool taken = false;
  for (const Row& row : rows_) {
    if (!taken) call_panel([&] { taken = row.panel->use_mouse(app_); });
  }
}

// Everything round the picture. Gives the room that it takes, so that captions keep clear of it.
Margins Interface::draw_surroundings() {
  const ImVec2 screen = ImGui::GetIO().DisplaySize;
  if (app_.source() == nullptr) {
    draw_activity(app_, screen.y / 2);
    return {};
  }
  if (app_.frame() != nullptr) {
    for (const Row& row : rows_) call_panel([&] { row.panel->draw_overlay(app_); });
  }
  const float bar_top = draw_transport(app_, dp(kGap), [&] {
    for (const Row& row : rows_) {
      if (row.info->place == Place::Transport) call_panel([&] { row.panel->draw(app_); });
    }
  });
  draw_activity(app_, bar_top - dp(kGap));
  const float left = draw_side(Place::Left, layout_.left, bar_top - dp(kGap));
  const float right = draw_side(Place::Right, layout_.right, bar_top - dp(kGap));
  draw_title(app_, screen.x - 2 * dp(360));
  const float pixels = ImGui::GetIO().DisplayFramebufferScale.x;
  const auto in_pixels = [&](float length) { return static_cast<int>(length * pixels); };
  return {.left = in_pixels(left),
          .top = in_pixels(dp(50)),
          .right = in_pixels(right),
          .bottom = in_pixels(screen.y - bar_top)};
}

// The tabs of one side and its open card. Gives the width that the card takes from the captions.
float Interface::draw_side(Place side, std::string& open, float bottom) {
  const bool is_left = side == Place::Left;
  const float screen_width = ImGui::GetIO().DisplaySize.x;
  const ImVec2 alignment{is_left ? 0.0F : 1.0F, 0};
  ImVec2 corner{is_left ? dp(kGap) : screen_width - dp(kGap), dp(kGap)};

  std::vector<const PanelInfo*> tabs;
  for (const Row& row : rows_) {
    const bool repeats = std::ranges::count(tabs, row.info->name, &PanelInfo::name) > 0;
    if (row.info->place == side && !repeats) tabs.push_back(row.info);
  }
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {dp(5), dp(5)});
  begin_card(is_left ? "left tabs" : "right tabs", corner, alignment, {dp(PanelInfo().width), 0});
  ImGui::PopStyleVar();
  float spare = ImGui::GetContentRegionAvail().x;
  for (const PanelInfo* tab : tabs) spare -= text_size(tab->name).x;
  for (const PanelInfo* tab : tabs) {
    const bool is_open = tab->name == open;
    if (tab != tabs.front()) ImGui::SameLine(0, 0);
    const float width = text_size(tab->name).x + spare / static_cast<float>(tabs.size());
    if (button(tab->name, width, is_open ? Emphasis::Selected : Emphasis::Quiet))
      open = is_open ? "" : tab->name;
    tooltip(tab->help, is_open ? "Click to close" : "");
  }
  corner.y += ImGui::GetFrameHeight() + dp(16);
  ImGui::End();

  const auto tab = std::ranges::find(tabs, open, &PanelInfo::name);
  if (tab == tabs.end()) return 0;
  const float width =
      std::min(dp((*tab)->width), std::max(screen_width - dp(PanelInfo().width + 3 * kGap), dp(200)));
  ImGui::SetNextWindowSizeConstraints({width, 0}, {width, std::max(bottom - corner.y, dp(40))});
  if (begin_card(open + " card", corner, alignment, {width, 0})) {
    for (const Row& row : rows_) {
      if (row.info->name != (*tab)->name) continue;
      ImGui::PushID(&row);
      call_panel([&] { row.panel->draw(app_); });
      ImGui::PopID();
    }
  }
  const bool reaches_captions = corner.y + ImGui::GetWindowHeight() > bottom - dp(kCaptionHeight);
  ImGui::End();
  return reaches_captions ? width + dp(kGap) : 0;
}

void Interface::draw_picture(unsigned framebuffer) {
  const ImGuiIO& io = ImGui::GetIO();
  const ImVec2 pixels = io.DisplaySize * io.DisplayFramebufferScale;
  const Framing shot{
      app_.camera, app_.view, {static_cast<int>(pixels.x), static_cast<int>(pixels.y)}, margins_};
  const bool changed = std::exchange(shot_, shot) != shot || app_.picture_is_stale;
  const bool touched = !ImGui::GetCurrentContext()->InputEventsTrail.empty() || app_.is_waiting();
  seconds_at_rest_ = changed || touched ? 0 : seconds_at_rest_ + io.DeltaTime;
  // ImGui takes in about one key a frame, so where drawing is slow it waits until the typing is caught up.
  const bool draws = changed && !(io.WantTextInput && ImGui::GetCurrentContext()->InputEventsQueue.Size > 2);
  app_.picture_is_stale = changed && !draws;
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
  glClearColor(0, 0, 0, 1);
  glClear(GL_COLOR_BUFFER_BIT);
  // Between two sources the last picture stays, so that nothing flashes.
  app_.guard([&] {
    if (app_.frame() != nullptr && draws) app_.renderer.draw(shot.camera, shot.view, shot.viewport, margins_);
    app_.renderer.present(framebuffer);
  });
  glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
}

}  // namespace orrery::ui
