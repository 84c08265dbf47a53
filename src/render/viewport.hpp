#pragma once

#include <string_view>

namespace orrery {

// In pixels.
struct Viewport {
  static constexpr int kLongestSide = 8192;

  int width = 0;
  int height = 0;

  bool operator==(const Viewport&) const = default;
};

// The pixels at each edge that panels cover, which captions keep clear of.
struct Margins {
  int left = 0;
  int top = 0;
  int right = 0;
  int bottom = 0;

  bool operator==(const Margins&) const = default;
};

// Reads "1920x1080". Throws a UsageError.
Viewport parse_size(std::string_view text);

}  // namespace orrery
