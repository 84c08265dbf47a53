#include "sim/diagnostics/trials.hpp"

#include "sim/diagnostics/energy_trials.hpp"
#include "sim/diagnostics/orbit_trials.hpp"

namespace orrery {

struct Trials::Cases {
  RunOnTrial run;
  std::optional<OrbitTrials> orbits;
  std::optional<EnergyTrials> energies;
};

Trials::Trials(const Statistics& system, const Plan& plan, const Labels& labels)
    : cases_(new Cases{RunOnTrial(system, plan, labels)}) {}

Trials::Trials(Trials&&) noexcept = default;
Trials& Trials::operator=(Trials&&) noexcept = default;
Trials::~Trials() = default;

Findings Trials::findings(double elapsed, double energy_error, double force_error, WorkControl* control) {
  Findings findings;
  if (!(elapsed > 0)) return findings;
  if (!cases_->orbits) cases_->orbits.emplace(cases_->run);
  if (!cases_->energies) cases_->energies.emplace(cases_->run);
  cases_->orbits->check(elapsed, force_error, control, findings);
  cases_->energies->check(elapsed, energy_error, control, findings);
  return findings;
}

}  // namespace orrery
