#pragma once

#include <filesystem>
#include <string>

namespace orrery::ui {

// What is remembered from one launch to the next.
struct Layout {
  std::string left = "Scene";  // the open cards; empty for none
  std::string right = "Timings";
  int width = 1600;  // of the window, at a display scale of 1
  int height = 900;
};

// In the user's folder of settings. Empty if there is none.
std::filesystem::path layout_path();

// Whatever is missing or senseless keeps its default.
Layout read_layout(const std::filesystem::path& path);
void write_layout(const std::filesystem::path& path, const Layout& layout);

}  // namespace orrery::ui
