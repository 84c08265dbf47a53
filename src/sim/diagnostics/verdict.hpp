#pragma once

#include "sim/diagnostics/ledger.hpp"
#include "sim/forces/force_error.hpp"

namespace orrery {

// What the checks beside the total energy have found under the present method.
struct Findings {
  // In the order in which a fault is blamed on them.
  enum Topic { kSoftening, kForces, kOrbits, kParts, kPaths, kTopics };

  struct Finding : Check {
    std::string fault;  // what to say if it does not hold
  };

  std::array<Finding, kTopics> on{};  // each has no `what` until it is checked
  int64_t inherits_a_fault = 0;
  double time = NAN;  // up to which the steps have been checked

  // Keeps the worse of the two.
  void offer(Topic topic, Finding finding);
  // With those of the steps before, such as before a restart.
  Findings after(const Findings& earlier) const;
  // What is left of them when the method changes.
  Findings handed_on() const;

  static constexpr int64_t kVersion = 1;
  template <class Self, class Field>
  static void visit(Self& self, Field& field) {
    constexpr std::array<const char*, kTopics> kNames{"softening", "forces", "orbits", "parts", "paths"};
    for (size_t k = 0; k < kTopics; ++k) {
      const std::string name = kNames.at(k);
      field(name + "_checked", self.on.at(k).what);
      field(name + "_error", self.on.at(k).error);
      field(name + "_limit", self.on.at(k).limit);
      field(name + "_fault", self.on.at(k).fault);
    }
    field("inherits_a_fault", self.inherits_a_fault);
    field("time", self.time);
  }
};

// Given the errors of a few dozen bodies.
Findings::Finding judge_forces(const ForceError& error, const Plan& plan);

// Fills in the verdict, what it rests on, and the cure.
void judge(const Statistics& system, const Plan& plan, const EnergyErrors& energy, const Findings& findings,
           Health& health);

}  // namespace orrery
