#include "sim/diagnostics/ledger.hpp"

#include <algorithm>

namespace orrery {
namespace {

using enum Conservation::AngularMomentum;

double relative(double change, double scale) { return scale > 0 ? change / scale : change; }

Vec3d conserved_part(Vec3d angular_momentum, const Conservation& kept) {
  if (kept.angular_momentum == None) return {};
  return kept.angular_momentum == AboutVerticalAxis ? Vec3d{0, 0, angular_momentum.z} : angular_momentum;
}

// About the centre of mass it does not depend on where the system sits.
Vec3d conserved_angular_momentum(const Diagnostics& state, const ForceTerms& terms) {
  const Conservation& kept = terms.conservation();
  const Vec3d pivot = kept.angular_momentum == AboutCenterOfMass ? state.center_of_mass : kept.point;
  return conserved_part(state.angular_momentum - cross(pivot, state.momentum), kept);
}

Vec3d conserved_momentum(const Diagnostics& state, const ForceTerms& terms) {
  return terms.conservation().momentum ? state.momentum : Vec3d{};
}

// The kinetic energy that comes only of travelling as a whole. It must not make an error look small.
double bulk_energy(const Diagnostics& state) {
  return std::max(0.0, state.kinetic_energy - state.kinetic_energy_in(state.frame_velocity));
}

}  // namespace

Ledger::Ledger(const Diagnostics& start, const Clock& clock, const Plan& plan)
    : law_(plan.law()),
      terms_(plan.terms),
      method_(plan.method()),
      method_since_step_(clock.steps),
      size_(plan.scales.length),
      time_(clock.time),
      work_at_time_(clock.work),
      energy_(start.energy()),
      momentum_(conserved_momentum(start, terms_)),
      angular_momentum_(conserved_angular_momentum(start, terms_)) {
  widen_scales(start);
}

std::optional<Ledger> Ledger::take_from(Archive& archive, const Plan& plan, const Units& units) {
  std::optional<Ledger> ledger = archive.take<Ledger>("ledger");
  if (!ledger) return ledger;
  const ForceLaw& law = ledger->law_;
  try {
    ledger->terms_ = law == plan.law() ? plan.terms : ForceTerms(law.potential, law.damping, units);
  } catch (const UsageError& error) {
    require_sound_state(false, "ledger", error.what());
  }
  return ledger;
}

void Ledger::widen_scales(const Diagnostics& state) {
  // Where the potential's zero is arbitrary, so is the total energy, and the virial stands in for it.
  const bool has_zero = terms_.conservation().energy_has_natural_zero;
  const double bulk = bulk_energy(state);
  const double at_play = state.kinetic_energy - bulk +
                         std::abs(has_zero ? state.potential_energy : state.external_virial.value_or(0));
  // Near zero, as on a parabolic orbit, the total is no measure of the energies at play.
  const double total = has_zero ? std::abs(state.energy() - bulk) : 0;
  const double momentum = std::sqrt(state.mass * (state.kinetic_energy + at_play));
  // The last keeps the rounding of a fast system's energy from passing for an error.
  energy_scale_ = std::max({energy_scale_, total > 1e-3 * at_play ? total : at_play, 1e-6 * bulk});
  bulk_energy_ = bulk;
  momentum_scale_ = std::max(momentum_scale_, momentum);
  angular_momentum_scale_ = std::max(
      {angular_momentum_scale_, norm(conserved_angular_momentum(state, terms_)), momentum * size_ / 10});
}

// Drag can bind a system far more tightly than it began, and a moving potential can fling it away.
double Ledger::energy_scale(double bulk) const {
  if (terms_.conservation().energy_has_natural_zero) return std::max(energy_scale_, std::abs(energy_ - bulk));
  return bulk > 0 ? energy_scale_ : std::max(energy_scale_, std::abs(work_));
}

// With no terms it is taken in the frame of the centre of mass, so that a boost changes nothing.
double Ledger::excess(const Diagnostics& now) const {
  return now.energy() - energy_ -
         (terms_.count() == 0 ? dot(now.frame_velocity, now.momentum - momentum_) : 0);
}

void Ledger::follow(const Clock& clock) {
  const double decay = std::exp(-terms_.conservation().decay_rate * (clock.time - time_));
  const double given = clock.work - work_at_time_;
  momentum_ *= decay;
  angular_momentum_ *= decay;
  energy_ += given;
  work_ += given;
  time_ = clock.time;
  work_at_time_ = clock.work;
}

void Ledger::move_clock(const Clock& from, const Clock& to) {
  follow(from);
  time_ = to.time;
  work_at_time_ = to.work;
}

void Ledger::book_edit(const Diagnostics& before, const Diagnostics& after, const Clock& clock,
                       const Plan& plan) {
  follow(clock);
  const double taken = before.energy() - after.energy();
  energy_ -= taken;
  edited_energy_ += taken;
  momentum_ += conserved_momentum(after, plan.terms) - conserved_momentum(before, terms_);
  angular_momentum_ +=
      conserved_angular_momentum(after, plan.terms) - conserved_angular_momentum(before, terms_);
  law_ = plan.law();
  terms_ = plan.terms;
  widen_scales(after);
}

void Ledger::book_mergers(const MergerChange& change, const Clock& clock) {
  follow(clock);
  energy_ += change.energy;
  merged_energy_ -= change.energy;
  angular_momentum_ += conserved_part(change.angular_momentum, terms_.conservation());
  if (terms_.frame_velocity() == Vec3d{}) energy_scale_ = energy_scale(bulk_energy_);
}

void Ledger::change_method(const Diagnostics& now, const Clock& clock, const Plan& plan) {
  follow(clock);
  inherited_error_ = excess(now);
  method_ = plan.method();
  method_since_step_ = clock.steps;
}

EnergyErrors Ledger::audit(const Diagnostics& now, const Clock& clock, Health& health) const {
  // On a copy, so that the books do not depend on how often they are looked at.
  Ledger due = *this;
  due.follow(clock);
  const auto energy_error = [&](double error) {
    return std::abs(relative(error, due.energy_scale(bulk_energy(now))));
  };
  const double error = due.excess(now);
  health.energy_error = energy_error(error);
  health.momentum_error = relative(norm(conserved_momentum(now, terms_) - due.momentum_), momentum_scale_);
  health.angular_momentum_error = relative(
      norm(conserved_angular_momentum(now, terms_) - due.angular_momentum_), angular_momentum_scale_);
  health.work = due.work_;
  health.merged_energy = merged_energy_;
  health.edited_energy = edited_energy_;
  const bool has_stepped = clock.steps > std::max<int64_t>(method_since_step_, 0);
  return {energy_error(error - inherited_error_), energy_error(inherited_error_), has_stepped,
          std::abs(error - inherited_error_)};
}

}  // namespace orrery
