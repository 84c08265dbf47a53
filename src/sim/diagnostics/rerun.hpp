#pragma once

#include "sim/simulation.hpp"

namespace orrery {

// Some of a run's bodies by themselves, from where they were surveyed. It starts when it is first asked.
class Rerun {
 public:
  // Each member's `stated_softening` is the length that it gets.
  Rerun(std::vector<survey::Member> bodies, SimulationSettings settings, const Statistics& system)
      : bodies_(std::move(bodies)),
        settings_(std::move(settings)),
        units_(system.units),
        start_(system.time) {}

  // Goes on to this long after the start. Null if that takes more than `most_steps` in all, or if it cannot
  // go on.
  Simulation* after(double elapsed, int64_t most_steps, WorkControl* control);
  double start() const { return start_; }

 private:
  std::vector<survey::Member> bodies_;
  SimulationSettings settings_;
  Units units_;
  double start_;
  std::optional<Simulation> simulation_;
};

// A measure that is taken at even times up to `length`, or up to the first time that it cannot be.
class ErrorCurve {
 public:
  using Measure = std::function<std::optional<double>(double elapsed)>;

  explicit ErrorCurve(double length) : interval_(length / kPoints) {}

  // The greatest so far. Beyond the end it goes on as it grew, at a power between the two that are given.
  std::optional<double> at(double elapsed, const Measure& measure, double least_power, double most_power);

 private:
  static constexpr size_t kPoints = 8;

  double interval_;
  std::vector<double> greatest_;
  bool has_ended_ = false;
};

}  // namespace orrery
