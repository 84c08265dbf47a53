// The parts of Simulation that keep the books: diagnostics, health, and the mergers that must be booked.

#include "sim/backend/backend.hpp"
#include "sim/backend/naming_failures.hpp"
#include "sim/collisions/merging.hpp"
#include "sim/diagnostics/verdict.hpp"

namespace orrery {

Diagnostics Simulation::diagnostics(Moment moment) {
  Diagnostics totals = naming_failures(*this, [&] { return backend_->diagnostics(moment, plan().law()); });
  totals.time = moment.value_or(time());
  return totals;
}

// This waits for the next step or audit, so that a change of settings answers at once.
void Simulation::book_change_of_law() {
  law_may_have_changed_ = law_may_have_changed_ && ledger_ && ledger_->law() != plan().law();
  if (!law_may_have_changed_) return;
  const Diagnostics before = backend_->diagnostics({}, ledger_->law());
  ledger_->book(Ledger::Cause::Edit, before, diagnostics(), backend_->clock(), plan().law());
  law_may_have_changed_ = false;
}

Health Simulation::health(Moment moment) {
  book_change_of_law();
  Health health{.now = diagnostics(moment)};
  // What damping takes is known at whole steps alone.
  const bool at_whole_step = !moment || *moment == time() || plan().settings.damping == 0;
  const Diagnostics audited = at_whole_step ? health.now : diagnostics();
  if (!ledger_) ledger_.emplace(audited, backend_->clock(), plan().law(), statistics_.half_mass_radius);
  ledger_->audit(audited, backend_->clock(), health);
  health.lagrangian_radii = backend_->lagrangian_radii();
  judge(statistics_, plan(), ledger_->energy_error_to_judge(), health);
  return health;
}

void Simulation::inherit_health(Simulation& before) {
  before.book_change_of_law();
  if (!before.ledger_) return;
  Ledger ledger = *before.ledger_;
  ledger.move_clock(before.backend_->clock(), backend_->clock());
  ledger.book(Ledger::Cause::Edit, before.diagnostics(), diagnostics(), backend_->clock(), plan().law());
  ledger_ = ledger;
}

void Simulation::merge_contacts() {
  for (;;) {
    const std::vector<uint32_t> partner = backend_->find_contacts(labels_);
    if (partner.empty()) return;
    const Diagnostics before = ledger_ ? diagnostics() : Diagnostics{};
    Snapshot merged = labels_;
    backend_->download(merged, {});
    merge_partners(merged, partner);
    // Nothing is chosen anew but the solver, which a restart would choose by the new count too.
    const Statistics statistics = profile_after_mergers(statistics_, merged);
    SimulationSettings pinned = plan().pinned_settings();
    pinned.device = plan().device.name();
    Plan next = choose_plan(statistics, pinned);
    next.settings = plan().settings;
    next.choices = plan().choices;
    backend_->replace_bodies(merged, next);
    statistics_ = statistics;
    keep_labels(std::move(merged));
    if (!ledger_) continue;
    // A merger that has happened must be booked, so this cannot be cancelled.
    backend_->set_control(nullptr);
    const Diagnostics after = diagnostics();
    backend_->set_control(control_);
    ledger_->book(Ledger::Cause::Merger, before, after, backend_->clock(), plan().law());
  }
}

}  // namespace orrery
