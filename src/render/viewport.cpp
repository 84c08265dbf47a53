#include "render/viewport.hpp"

#include <fmt/format.h>

#include <charconv>

#include "core/error.hpp"
#include "core/text.hpp"

namespace orrery {

Viewport parse_size(std::string_view text) {
  const auto side = [&](std::string_view digits) {
    int value = 0;
    const char* end = digits.data() + digits.size();
    if (std::from_chars(digits.data(), end, value).ptr != end || value < 1 ||
        value > Viewport::kLongestSide) {
      throw UsageError(fmt::format("a size is like 1920x1080, with sides from 1 to {}; not '{}'",
                                   Viewport::kLongestSide, text));
    }
    return value;
  };
  std::string_view rest = text;
  const int width = side(take_until(rest, "xX"));
  return {width, side(rest)};
}

}  // namespace orrery
