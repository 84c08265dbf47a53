#pragma once

#include "sim/diagnostics/diagnostics.hpp"
#include "sim/planning/plan.hpp"

namespace orrery {

// Fills in the verdict and its cure. `recent_error` is the energy error that the present method has made.
void judge(const Statistics& statistics, const Plan& plan, double recent_error, Health& health);

}  // namespace orrery
