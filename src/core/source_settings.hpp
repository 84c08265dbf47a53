#pragma once

#include "core/parameter.hpp"

namespace orrery {

// How a scene is generated, or a file is read.
struct SourceSettings {
  std::optional<int64_t> n;
  int64_t seed = 1;
  std::string units = "auto";
  std::string columns = "auto";
  std::optional<int64_t> skip_rows;
  bool other_columns = true;
  std::string tipsy_softening = "auto";

  // No parameter: a scene file sets it when it names the centre of a file's orbital elements.
  bool has_own_centre = false;

  std::vector<Parameter> parameters();
  bool operator==(const SourceSettings&) const = default;
};

}  // namespace orrery
