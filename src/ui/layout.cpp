#include "ui/layout.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "io/atomic_file.hpp"

namespace orrery::ui {

std::filesystem::path layout_path() {
  for (const auto& [variable, below] :
       {std::pair("XDG_CONFIG_HOME", ""), std::pair("APPDATA", ""), std::pair("HOME", ".config")}) {
    const char* folder = std::getenv(variable);
    if (folder != nullptr && *folder != 0)
      return std::filesystem::path(folder) / below / "orrery" / "layout.txt";
  }
  return {};
}

Layout read_layout(const std::filesystem::path& path) {
  Layout layout;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::istringstream words(line);
    std::string key;
    words >> key >> std::ws;
    if (key == "left" || key == "right") {
      std::string name;
      std::getline(words, name);
      (key == "left" ? layout.left : layout.right) = name;
    } else if (int width = 0, height = 0;
               key == "size" && words >> width >> height && width > 0 && height > 0) {
      layout.width = width;
      layout.height = height;
    }
  }
  return layout;
}

void write_layout(const std::filesystem::path& path, const Layout& layout) {
  std::filesystem::create_directories(path.parent_path());
  write_file(
      path,
      fmt::format("left {}\nright {}\nsize {} {}\n", layout.left, layout.right, layout.width, layout.height),
      true);
}

}  // namespace orrery::ui
