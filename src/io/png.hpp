#pragma once

#include <filesystem>

#include "core/image.hpp"
#include "core/snapshot.hpp"

namespace orrery {

// What a PNG carries beside its pixels.
struct PngExtras {
  SettingsText texts;
  std::string attachment;  // any bytes, in a private chunk
};

// Writes the whole file or none of it. Any thread may call it.
void write_png(const std::filesystem::path& path, const Image& image, bool overwrite,
               const PngExtras& extras = {});

// By its content.
bool is_png(const std::filesystem::path& path);

// These throw an Error that names the file.
PngExtras read_png_extras(const std::filesystem::path& path);
Image decode_png(std::string_view bytes, const std::string& name);
Image read_png(const std::filesystem::path& path);

}  // namespace orrery
