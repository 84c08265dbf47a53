#include <algorithm>
#include <map>

#include "core/embedded_file.hpp"
#include "io/png.hpp"
#include "ui/app.hpp"
#include "ui/panel.hpp"

namespace orrery {
// Made by scripts/make-thumbnails.
std::span<const EmbeddedFile> thumbnail_files();
}  // namespace orrery

namespace orrery::ui {
namespace {

constexpr float kLeastTileWidth = 150;
constexpr int kMostColumns = 5;

class Gallery final : public Panel {
 public:
  explicit Gallery(App& app) {
    app.commands.add({"Choose a scene", ImGuiKey_G, [this] { open_ = true; }});
  }

  void update(App& app) override {
    if (!begin_dialog("Scenes", open_, 1140)) return;
    const int columns =
        std::clamp(static_cast<int>(ImGui::GetContentRegionAvail().x / dp(kLeastTileWidth)), 1, kMostColumns);
    ImGui::PushStyleVar(ImGuiStyleVar_ItemSpacing, {dp(10), dp(6)});
    const float width = shared_width(columns);
    std::string_view group;
    int column = 0;
    for (const SceneInfo& scene : scene_table()) {
      if (std::exchange(group, scene.group) != scene.group) {
        heading(scene.group);
        column = 0;
      }
      if (column++ % columns != 0) ImGui::SameLine();
      if (draw_tile(scene, width, app.source() != nullptr && app.source()->scene == &scene)) {
        app.open({{scene.name}});
        open_ = false;
      }
    }
    ImGui::PopStyleVar();
    end_dialog(open_);
  }

 private:
  bool draw_tile(const SceneInfo& scene, float width, bool is_open) {
    const bool clicked = ImGui::InvisibleButton(scene.name.c_str(), {width, std::floor(width * 0.5625F)});
    landmark("Scene/" + scene.name);
    const ImVec2 min = ImGui::GetItemRectMin();
    const ImVec2 max = ImGui::GetItemRectMax();
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.AddRectFilled(min, max, IM_COL32_BLACK, dp(8));
    if (const GlTexture* picture = thumbnail(scene)) {
      list.AddImageRounded(picture->name(), min, max, {0, 0}, {1, 1}, IM_COL32_WHITE, dp(8));
    }
    const ImU32 shade = IM_COL32(0, 0, 0, 190);
    list.AddRectFilledMultiColor({min.x, max.y - dp(44)}, max - ImVec2(0, dp(6)), 0, 0, shade, shade);
    list.AddRectFilled({min.x, max.y - dp(6)}, max, shade, dp(8), ImDrawFlags_RoundCornersBottom);
    draw_text(list, {min.x + dp(9), max.y - dp(6)}, {0, 1}, scene.title);
    const ImU32 edge = is_open ? color::kAccent : ImGui::IsItemHovered() ? color::kText : color::kField;
    list.AddRect(min, max, edge, dp(8), 0, dp(1));
    tooltip(scene.description, scene.reference);
    return clicked;
  }

  // Null for a scene that has none.
  const GlTexture* thumbnail(const SceneInfo& scene) {
    if (const auto made = thumbnails_.find(scene.name); made != thumbnails_.end()) return &made->second;
    const std::string name = scene.name + ".png";
    const auto file = std::ranges::find(thumbnail_files(), name, &EmbeddedFile::name);
    if (file == thumbnail_files().end()) return nullptr;
    const Image image = decode_png(file->contents, name);
    GlTexture texture({image.width, image.height}, GL_RGBA8);
    texture.bind_for_sampling(0);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 1);
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, image.width, image.height, GL_RGB, GL_UNSIGNED_BYTE,
                    image.pixels.data());
    return &thumbnails_.emplace(scene.name, std::move(texture)).first->second;
  }

  std::map<std::string, GlTexture> thumbnails_;
  bool open_ = false;
};

}  // namespace

std::unique_ptr<Panel> make_gallery(App& app) { return std::make_unique<Gallery>(app); }

}  // namespace orrery::ui
