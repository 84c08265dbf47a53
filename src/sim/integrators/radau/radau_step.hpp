#pragma once

#include <vector>

#include "sim/forces/softening.hpp"
#include "sim/forces/terms/term_table.hpp"
#include "sim/integrators/radau/radau_rule.hpp"

namespace orrery::radau {

// A few bodies on the host, those with mass first. Each array has x, y and z for every body.
struct Motion {
  // A coordinate is the sum of its high and low parts, so that rounding does not pile up.
  std::vector<double> position;
  std::vector<double> position_low;
  std::vector<double> velocity;
  std::vector<double> velocity_low;
  std::vector<Nodes> acceleration;  // over the last step
  double last_step = 0;             // 0 before the first

  size_t size() const { return position.size() / 3; }
};

struct Problem {
  terms::TermSum terms;
  bool terms_do_work = false;
  Softening shared_softening;          // its `own` is null
  std::vector<double> own_softenings;  // may be empty
  std::vector<double> mass;
  std::vector<double> gm;
  size_t sources = 0;

  Softening softening() const {
    return {shared_softening.shared, own_softenings.empty() ? nullptr : own_softenings.data(),
            shared_softening.kernel};
  }
};

struct Scratch {
  std::vector<Nodes> displacement;
  std::vector<Nodes> acceleration;
};

struct StepResult {
  double work = 0;  // of the terms
  bool is_finite = true;
};

// One step of length h, from `time`. `to` must have the sizes of `from`.
StepResult take_step(const Problem& problem, const Motion& from, double time, double h, Motion& to,
                     Scratch& scratch);

}  // namespace orrery::radau
