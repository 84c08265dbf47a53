#pragma once

// What an integrator throws. It knows bodies by their slots, and Simulation puts names to them.

#include "core/error.hpp"
#include "sim/planning/plan.hpp"

namespace orrery {

// A body's position or velocity has stopped being finite.
struct Overflow {
  size_t body;
};

// A pair needs steps so short that the run would never end.
struct Stall {
  size_t body;
  size_t partner;     // the same, if a term is the cause
  double time = NAN;  // if it is known, and later than the last whole step
};

// A tracer that has hit a body, or whose steps can no longer advance. It is taken out, and the run goes on.
struct Loss {
  size_t tracer;
  size_t partner;  // the same, if a term is the cause
  double time;
  double speed;  // relative to the partner
  bool is_contact;
};

// Here the bodies are indices into `labels`, and `time` is that of the last good step, as text.
Error describe(const Overflow& overflow, const Labels& labels, std::string_view time);
Error describe(const Stall& stall, const Labels& labels, std::string_view time, const Plan& plan);

}  // namespace orrery
