#pragma once

// Tracers may be lost within a whole step, and a contact may end it early. Neither may wait for the end of
// the step if an output falls before that, so such a step is tried out first.

#include "sim/integrators/integrator.hpp"

namespace orrery {

// A whole step that has been worked out, but not yet made the state.
struct Attempt {
  double length = 0;
  double contact_horizon = 0;  // above 0 if it ends at a contact
  double work = 0;             // of the terms
  std::vector<Loss> losses;
};

template <class Exec>
class LookAhead {
 public:
  explicit LookAhead(const System<Exec>& system) : system_(system) {}

  // For when the bodies have changed.
  void forget() { quiet_until_ = -kNever; }

  // For a step that would pass `until`. Gives the attempt if a contact ends it in time. Otherwise it reports
  // the losses that are due.
  template <class Try>
  std::optional<Attempt> operator()(const FixedSteps& steps, double step, double until, const Try& attempt) {
    const double now = system_.clock.time;
    if (until < quiet_until_ || until <= now) return {};
    Attempt tried;
    try {
      // The whole step may cost far more than the run was asked for, so its beginning is tried first.
      if (8 * (until - now) < step) {
        tried = attempt(2 * (until - now));
        if (tried.losses.empty() && tried.contact_horizon == 0) return quiet_until(now + tried.length);
      }
      tried = attempt(step);
    } catch (const Stall& stall) {
      if (stall.time <= until) throw;
      return quiet_until(std::isnan(stall.time) ? kNever : stall.time);
    } catch (const Overflow&) {
      return quiet_until(kNever);
    }
    if (steps.fits(tried.length, until)) return tried;
    double next = steps.end_of(tried.length);
    std::erase_if(tried.losses, [&](const Loss& loss) {
      if (loss.time > until) next = std::min(next, loss.time);
      return loss.time > until;
    });
    system_.report(std::move(tried.losses));
    return quiet_until(next);
  }

 private:
  static constexpr double kNever = std::numeric_limits<double>::infinity();

  std::nullopt_t quiet_until(double time) {
    quiet_until_ = time;
    return std::nullopt;
  }

  System<Exec> system_;
  double quiet_until_ = -kNever;  // nothing happens in the next step before this
};

}  // namespace orrery
