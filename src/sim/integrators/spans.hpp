#pragma once

// For an integrator whose whole step is a long span, within which each body takes steps of its own. A span
// ends early where two masses touch.

#include "sim/integrators/look_ahead.hpp"

namespace orrery {

template <class Exec>
class Spans {
 public:
  explicit Spans(const System<Exec>& system)
      : system_(system), steps_(system.clock, system.plan.dt), look_ahead_(system) {}

  // `length()` gives the next span's, `attempt(length)` works it out, and `commit()` makes it the state.
  template <class Length, class Try, class Commit>
  void advance(int64_t max_steps, double until, const Length& length, const Try& attempt,
               const Commit& commit) {
    for (; max_steps > 0 && system_.losses.empty(); --max_steps) {
      const double span = length();
      const bool has_events = system_.plan.settings.merge || system_.bodies.tracer_count() > 0;
      std::optional<Attempt> tried = steps_.fits(span, until) ? attempt(span)
                                     : has_events             ? look_ahead_(steps_, span, until, attempt)
                                                              : std::nullopt;
      if (!tried) return;
      system_.report(std::move(tried->losses));
      commit();
      system_.clock.work += tried->work;
      steps_.count_one(tried->length);
      contact_horizon_ = tried->contact_horizon;
      forget();
      if (contact_horizon_ > 0) return;
    }
  }

  double contact_horizon() const { return contact_horizon_; }
  // For when the bodies have changed.
  void forget() { look_ahead_.forget(); }

  void save(Archive& archive) const {
    steps_.save(archive);
    if (contact_horizon_ > 0) archive.put("contact", Contact{contact_horizon_});
  }

  void restore(Archive& archive) {
    steps_.restore(archive);
    contact_horizon_ = archive.take<Contact>("contact").value_or(Contact{}).horizon;
    require_sound_state(contact_horizon_ >= 0 && std::isfinite(contact_horizon_), "contact",
                        "its horizon is not a time");
  }

 private:
  struct Contact {
    double horizon = 0;

    static constexpr int64_t kVersion = 1;
    template <class Self, class Field>
    static void visit(Self& self, Field& field) {
      field("horizon", self.horizon);
    }
  };

  System<Exec> system_;
  FixedSteps steps_;
  double contact_horizon_ = 0;
  LookAhead<Exec> look_ahead_;
};

}  // namespace orrery
