#include "sim/diagnostics.hpp"

namespace orrery {

Health assess(const Diagnostics& start, const Diagnostics& now) {
  const auto relative = [](double change, double scale) { return scale > 0 ? change / scale : change; };
  const double binding = std::abs(start.potential_energy);
  const double momentum = std::sqrt(start.mass * (2 * start.kinetic_energy + binding));
  Health health{.now = now};
  health.energy_error = relative(std::abs(now.energy() - start.energy()), std::abs(start.energy()));
  health.momentum_error = relative(norm(now.momentum - start.momentum), momentum);
  health.angular_momentum_error =
      relative(norm(now.angular_momentum - start.angular_momentum), norm(start.angular_momentum));
  health.verdict = health.energy_error < 1e-3 ? "accurate" : "the step is too long";
  return health;
}

}  // namespace orrery
