#pragma once

#include "core/snapshot.hpp"

namespace orrery::survey {

// Bodies of one kind and component, with no wide gap among their masses or among their stated softenings.
struct BodyClass {
  Kind kind = Kind::Star;
  size_t count = 0;
  double mass = 0;
  // Both are kUnstatedSoftening if the bodies have none of their own.
  double least_softening = 0;
  double largest_softening = 0;
};

struct Classes {
  std::vector<BodyClass> list;
  std::vector<uint32_t> of_body;
};

Classes find_classes(const Snapshot& bodies);

}  // namespace orrery::survey
