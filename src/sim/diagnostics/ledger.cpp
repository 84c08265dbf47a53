#include "sim/diagnostics/ledger.hpp"

#include <algorithm>

namespace orrery {
namespace {

double relative(double change, double scale) { return scale > 0 ? change / scale : change; }

// The part that is conserved. About the centre of mass it does not depend on where the system sits.
Vec3d conserved_angular_momentum(const Diagnostics& state, const ForceLaw& law) {
  if (law.fixed.empty()) return state.angular_momentum - cross(state.center_of_mass, state.momentum);
  return law.fixed.is_spherical() ? state.angular_momentum : Vec3d{0, 0, state.angular_momentum.z};
}

Vec3d conserved_momentum(const Diagnostics& state, const ForceLaw& law) {
  return law.fixed.empty() ? state.momentum : Vec3d{};
}

}  // namespace

Ledger::Ledger(const Diagnostics& start, const Clock& clock, const ForceLaw& law, double size)
    : law_(law),
      size_(size),
      time_(clock.time),
      damped_energy_(clock.damped_energy),
      energy_(start.energy()),
      momentum_(conserved_momentum(start, law)),
      angular_momentum_(conserved_angular_momentum(start, law)) {
  widen_scales(start);
}

void Ledger::widen_scales(const Diagnostics& state) {
  // Near zero, as on a parabolic orbit, the total is no measure of the energies at play.
  const double at_play = state.kinetic_energy + std::abs(state.potential_energy);
  const double total = std::abs(state.energy());
  const double momentum = std::sqrt(state.mass * (state.kinetic_energy + at_play));
  energy_scale_ = std::max(energy_scale_, total > 1e-3 * at_play ? total : at_play);
  momentum_scale_ = std::max(momentum_scale_, momentum);
  angular_momentum_scale_ = std::max(
      {angular_momentum_scale_, norm(conserved_angular_momentum(state, law_)), momentum * size_ / 10});
}

// Damping can bind a system far more tightly than it began.
double Ledger::energy_scale() const { return std::max(energy_scale_, std::abs(energy_)); }

void Ledger::follow_damping(const Clock& clock) {
  const double decay = std::exp(-law_.damping * (clock.time - time_));
  const double taken = clock.damped_energy - damped_energy_;
  momentum_ *= decay;
  angular_momentum_ *= decay;
  energy_ -= taken;
  damped_in_all_ += taken;
  time_ = clock.time;
  damped_energy_ = clock.damped_energy;
}

void Ledger::move_clock(const Clock& from, const Clock& to) {
  follow_damping(from);
  time_ = to.time;
  damped_energy_ = to.damped_energy;
}

void Ledger::book(Cause cause, const Diagnostics& before, const Diagnostics& after, const Clock& clock,
                  const ForceLaw& law) {
  follow_damping(clock);
  const double taken = before.energy() - after.energy();
  energy_ -= taken;
  (cause == Cause::Merger ? merged_energy_ : edited_energy_) += taken;
  momentum_ += conserved_momentum(after, law) - conserved_momentum(before, law_);
  angular_momentum_ += conserved_angular_momentum(after, law) - conserved_angular_momentum(before, law_);
  law_ = law;
  widen_scales(after);
}

void Ledger::audit(const Diagnostics& now, const Clock& clock, Health& health) {
  // On a copy, so that the books do not depend on how often they are looked at.
  Ledger due = *this;
  due.follow_damping(clock);
  last_discrepancy_ = relative(now.energy() - due.energy_, due.energy_scale());
  health.energy_error = std::abs(last_discrepancy_);
  health.momentum_error = relative(norm(conserved_momentum(now, law_) - due.momentum_), momentum_scale_);
  health.angular_momentum_error =
      relative(norm(conserved_angular_momentum(now, law_) - due.angular_momentum_), angular_momentum_scale_);
  health.damped_energy = due.damped_in_all_;
  health.merged_energy = merged_energy_;
  health.edited_energy = edited_energy_;
}

double Ledger::energy_error_to_judge() const {
  return std::min(std::abs(last_discrepancy_ - excused_energy_), std::abs(last_discrepancy_));
}

std::vector<double*> Ledger::numbers() {
  std::vector<double*> all{&size_,          &time_,           &damped_energy_,          &energy_,
                           &energy_scale_,  &momentum_scale_, &angular_momentum_scale_, &damped_in_all_,
                           &merged_energy_, &edited_energy_,  &excused_energy_};
  for (int axis = 0; axis < 3; ++axis) all.insert(all.end(), {&momentum_[axis], &angular_momentum_[axis]});
  return all;
}

void Ledger::save(RestartState& state) const {
  Ledger copy = *this;
  std::vector<double>& saved = state["ledger"] = {};
  for (const double* number : copy.numbers()) saved.push_back(*number);
  state["ledger_law"] = law_.numbers();
}

std::optional<Ledger> Ledger::restore(const RestartState& state) {
  const auto saved = state.find("ledger");
  const auto law = state.find("ledger_law");
  Ledger ledger;
  const std::vector<double*> numbers = ledger.numbers();
  if (saved == state.end() || law == state.end() || saved->second.size() != numbers.size()) return {};
  for (size_t k = 0; k < numbers.size(); ++k) *numbers[k] = saved->second[k];
  ledger.law_ = ForceLaw::from_numbers(law->second);
  return ledger;
}

}  // namespace orrery
