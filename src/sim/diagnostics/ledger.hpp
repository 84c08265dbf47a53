#pragma once

#include "sim/diagnostics/diagnostics.hpp"
#include "sim/forces/force_law.hpp"
#include "sim/state/clock.hpp"

namespace orrery {

// What the energy, momentum and angular momentum ought to be. Damping changes them in a known way, and every
// jump that is not the integrator's doing is booked.
class Ledger {
 public:
  enum class Cause { Merger, Edit };

  // `size` is that of the system.
  Ledger(const Diagnostics& start, const Clock& clock, const ForceLaw& law, double size);

  const ForceLaw& law() const { return law_; }

  // `before` is under the ledger's law, and `after` under `law`, which becomes the ledger's.
  void book(Cause cause, const Diagnostics& before, const Diagnostics& after, const Clock& clock,
            const ForceLaw& law);
  // For a run whose clock has been set anew.
  void move_clock(const Clock& from, const Clock& to);

  // Fills in the errors and the energies booked.
  void audit(const Diagnostics& now, const Clock& clock, Health& health);

  // After a change of method the verdict is on the new one alone.
  void judge_afresh() { excused_energy_ = last_discrepancy_; }
  double energy_error_to_judge() const;

  void save(RestartState& state) const;
  static std::optional<Ledger> restore(const RestartState& state);

 private:
  Ledger() = default;

  void follow_damping(const Clock& clock);
  void widen_scales(const Diagnostics& state);
  double energy_scale() const;
  std::vector<double*> numbers();

  ForceLaw law_;
  double size_ = 1;

  // Expected at time_, when damping had taken damped_energy_.
  double time_ = 0;
  double damped_energy_ = 0;
  double energy_ = 0;
  Vec3d momentum_{};
  Vec3d angular_momentum_{};

  double energy_scale_ = 0;
  double momentum_scale_ = 0;
  double angular_momentum_scale_ = 0;

  double damped_in_all_ = 0;
  double merged_energy_ = 0;
  double edited_energy_ = 0;
  double last_discrepancy_ = 0;
  double excused_energy_ = 0;
};

}  // namespace orrery
