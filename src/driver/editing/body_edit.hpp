#pragma once

#include <array>
#include <memory>
#include <variant>

#include "sim/simulation.hpp"

namespace orrery {

// Names one body, though others come and go before it.
struct BodyHandle {
  size_t index = 0;  // where it was last seen
  uint64_t id = 0;

  static BodyHandle of(const Labels& labels, size_t index) { return {index, labels.id.at(index)}; }

  // Empty if the body is not there.
  std::optional<size_t> find(const Labels& labels) const;
};

// The newcomers get new ids and a component of their own.
struct AddBodies {
  std::shared_ptr<const Snapshot> bodies;
};

// Whatever is left empty stays as it is.
struct SetBody {
  BodyHandle body;
  std::optional<double> mass;
  std::array<std::optional<double>, 3> position;
  std::array<std::optional<double>, 3> velocity;
};

struct RemoveBody {
  BodyHandle body;
};

using BodyEdit = std::variant<AddBodies, SetBody, RemoveBody>;

// A simulation that goes on from `moment` with the edit made, the same step count and the same account of its
// errors. Whatever is on "auto" is chosen again.
Simulation edited(Simulation& before, const BodyEdit& edit, Simulation::Moment moment,
                  const SimulationSettings& settings);

}  // namespace orrery
