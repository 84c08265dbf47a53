#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "sim/integrators/integrator_info.hpp"

namespace orrery {

IntegratorInfo leapfrog_info(), hermite_info(), radau_info();

std::span<const IntegratorInfo> integrator_table() {
  static const std::array kTable{leapfrog_info(), hermite_info(), radau_info()};
  return kTable;
}

const IntegratorInfo* named_integrator(const SimulationSettings& settings) {
  const auto found = std::ranges::find(integrator_table(), settings.integrator, &IntegratorInfo::name);
  return found == integrator_table().end() ? nullptr : &*found;
}

const IntegratorInfo& integrator_for(Regime regime) {
  return *std::ranges::find(integrator_table(), regime, &IntegratorInfo::default_for);
}

std::string shortened(double now, double by_default, const IntegratorInfo& integrator, double excess) {
  const double factor = std::pow(4 * excess, -1.0 / integrator.order);
  const double shorter = now * (factor > 0.125 ? std::min(factor, 0.5) : 0.125);
  return by_default <= shorter ? "auto" : fmt::format("{:.2g}", shorter);
}

}  // namespace orrery
