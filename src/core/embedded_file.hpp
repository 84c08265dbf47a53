#pragma once

#include <span>
#include <string_view>

namespace orrery {

// A file compiled into the program by orrery_embed. A zero byte follows its contents.
struct EmbeddedFile {
  std::string_view name;  // without its folder
  std::string_view contents;
};

}  // namespace orrery
