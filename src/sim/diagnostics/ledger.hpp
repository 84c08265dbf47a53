#pragma once

#include <optional>

#include "sim/diagnostics/diagnostics.hpp"
#include "sim/planning/plan.hpp"
#include "sim/state/clock.hpp"

namespace orrery {

// Relative, but for the last.
struct EnergyErrors {
  double own;        // of the steps that the present method has taken
  double inherited;  // from the steps before those
  bool has_stepped;  // a whole step, under the present method
  double own_energy;
};

// What the energy, momentum and angular momentum ought to be. The terms change them in a known way, and every
// jump that is not the integrator's doing is booked.
class Ledger {
 public:
  Ledger() = default;
  Ledger(const Diagnostics& start, const Clock& clock, const Plan& plan);

  // The plan's own may have changed since they were last booked.
  const ForceLaw& law() const { return law_; }
  const ForceTerms& terms() const { return terms_; }
  const SettingsText& method() const { return method_; }

  // An edit, or a change of the force law. `before` is under the ledger's law, and `after` under the plan's.
  void book_edit(const Diagnostics& before, const Diagnostics& after, const Clock& clock, const Plan& plan);
  void book_mergers(const MergerChange& change, const Clock& clock);
  // From here on, the verdict is on the plan's method alone. The error so far is inherited.
  void change_method(const Diagnostics& now, const Clock& clock, const Plan& plan);
  // For a run whose clock has been set anew.
  void move_clock(const Clock& from, const Clock& to);

  // Fills in the errors and the energies booked.
  EnergyErrors audit(const Diagnostics& now, const Clock& clock, Health& health) const;

  static std::optional<Ledger> take_from(Archive& archive, const Plan& plan, const Units& units);

  static constexpr int64_t kVersion = 2;
  template <class Self, class Field>
  static void visit(Self& self, Field& field) {
    ForceLaw::visit(self.law_, field);
    field("method", self.method_);
    field("method_since_step", self.method_since_step_);
    field("size", self.size_);
    field("time", self.time_);
    field("work_at_time", self.work_at_time_);
    field("energy", self.energy_);
    field("momentum", self.momentum_);
    field("angular_momentum", self.angular_momentum_);
    field("energy_scale", self.energy_scale_);
    field("momentum_scale", self.momentum_scale_);
    field("angular_momentum_scale", self.angular_momentum_scale_);
    field("work", self.work_);
    field("merged_energy", self.merged_energy_);
    field("edited_energy", self.edited_energy_);
    field("inherited_error", self.inherited_error_);
    if (field.version() >= 2) field("bulk_energy", self.bulk_energy_);
  }

 private:
  void follow(const Clock& clock);
  double excess(const Diagnostics& now) const;
  void widen_scales(const Diagnostics& state);
  double energy_scale(double bulk) const;

  ForceLaw law_;
  ForceTerms terms_;
  SettingsText method_;
  int64_t method_since_step_ = 0;
  double size_ = 1;

  // Expected at time_, when the clock's work was work_at_time_.
  double time_ = 0;
  double work_at_time_ = 0;
  double energy_ = 0;
  Vec3d momentum_{};
  Vec3d angular_momentum_{};

  double energy_scale_ = 0;
  double momentum_scale_ = 0;
  double angular_momentum_scale_ = 0;

  double bulk_energy_ = 0;  // when the scales were last measured

  double work_ = 0;
  double merged_energy_ = 0;
  double edited_energy_ = 0;
  double inherited_error_ = 0;  // an energy, with its sign
};

}  // namespace orrery
