#include "sim/backend/naming_failures.hpp"

#include <fmt/format.h>

#include "core/error.hpp"

namespace orrery {
namespace {

std::string time_of(const Simulation& simulation) {
  return format_quantity(simulation.time(), Dimension::Time, simulation.labels().units);
}

}  // namespace

void throw_named(const Simulation& simulation, const Overflow& overflow) {
  throw Error(fmt::format("the motion of {} overflowed after time {}; the state at that time is kept",
                          simulation.labels().describe(overflow.body), time_of(simulation)));
}

void throw_named(const Simulation& simulation, const Stall& stall) {
  const Snapshot& labels = simulation.labels();
  if (stall.body == stall.partner) {
    throw Error(fmt::format(
        "after time {}, {} is so near the centre of the fixed potential that its steps would never end",
        time_of(simulation), labels.describe(stall.body)));
  }
  const Plan& plan = simulation.plan();
  throw Error(fmt::format(
      "after time {}, {} and {} hold the run up: they are so close that their steps would never end. "
      "{} to make such a pair one body, or set a {}softening",
      time_of(simulation), labels.describe(std::min(stall.body, stall.partner)),
      labels.describe(std::max(stall.body, stall.partner)),
      plan.settings.merge ? "Raise merge_radius" : "Set merge=true", plan.softening > 0 ? "larger " : ""));
}

}  // namespace orrery
