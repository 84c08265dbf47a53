#pragma once

#include "core/parameter.hpp"

namespace orrery {

// How a scene is generated, or a file is read.
struct SourceSettings {
  std::optional<int64_t> n;
  int64_t seed = 1;
  std::string units = "auto";
  std::string columns = "auto";

  std::vector<Parameter> parameters();
  bool operator==(const SourceSettings&) const = default;
};

}  // namespace orrery
