#pragma once

// The total energy hides what happens to light bodies, to tracers and within weakly bound parts. So those are
// put on trial: a few bodies are run again by themselves, with the run's own settings, where their error can
// be seen.

#include "core/work_control.hpp"
#include "sim/diagnostics/verdict.hpp"

namespace orrery {

class Trials {
 public:
  // They start from the bodies as they were surveyed. No work is done yet.
  Trials(const Statistics& system, const Plan& plan, const Labels& labels);
  Trials(Trials&&) noexcept;
  Trials& operator=(Trials&&) noexcept;
  ~Trials();

  // `energy_error` is the run's, as an energy, and `force_error` that of a typical body, as a share.
  Findings findings(double elapsed, double energy_error, double force_error, WorkControl* control);

 private:
  struct Cases;
  std::unique_ptr<Cases> cases_;
};

}  // namespace orrery
