#pragma once

// For an integrator whose whole step is a long span, within which each body takes steps of its own. A span
// ends early where two masses touch, and tracers may be lost on the way. Neither may wait for the end of the
// span if an output falls before that, so such a span is tried out first.

#include "sim/integrators/integrator.hpp"

namespace orrery {

// A span that has been worked out, on arrays of the integrator's own.
struct Attempt {
  double length = 0;
  double contact_horizon = 0;  // above 0 if it ends at a contact
  double work = 0;             // of the terms
  std::vector<Loss> losses;
};

template <class Exec>
class Spans {
 public:
  explicit Spans(const System<Exec>& system) : system_(system), steps_(system.clock, system.plan.dt) {}

  // `length()` gives the next span's, `attempt(length)` works it out, and `commit()` makes it the state.
  template <class Length, class Try, class Commit>
  void advance(int64_t max_steps, double until, const Length& length, const Try& attempt,
               const Commit& commit) {
    for (; max_steps > 0 && system_.losses.empty(); --max_steps) {
      const double span = length();
      std::optional<Attempt> tried =
          steps_.fits(span, until) ? attempt(span) : look_ahead(span, until, attempt);
      if (!tried) return;
      keep(std::move(tried->losses));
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
  void forget() { quiet_until_ = -kNever; }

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
  static constexpr double kNever = std::numeric_limits<double>::infinity();

  struct Contact {
    double horizon = 0;

    static constexpr int64_t kVersion = 1;
    template <class Self, class Field>
    static void visit(Self& self, Field& field) {
      field("horizon", self.horizon);
    }
  };

  // Gives the attempt if a contact ends it in time. Otherwise it reports the losses that are due.
  template <class Try>
  std::optional<Attempt> look_ahead(double span, double until, const Try& attempt) {
    const bool has_events = system_.plan.settings.merge || system_.bodies.tracer_count() > 0;
    if (!has_events || until < quiet_until_ || until <= system_.clock.time) return {};
    Attempt tried;
    try {
      tried = attempt(span);
    } catch (const Stall& stall) {
      if (stall.time <= until) throw;
      quiet_until_ = std::isnan(stall.time) ? kNever : stall.time;
      return {};
    } catch (const Overflow&) {
      quiet_until_ = kNever;
      return {};
    }
    if (steps_.fits(tried.length, until)) return tried;
    quiet_until_ = steps_.end_of(tried.length);
    std::erase_if(tried.losses, [&](const Loss& loss) {
      if (loss.time > until) quiet_until_ = std::min(quiet_until_, loss.time);
      return loss.time > until;
    });
    keep(std::move(tried.losses));
    return {};
  }

  void keep(std::vector<Loss> losses) {
    if (losses.size() == system_.bodies.size()) throw Stall{losses[0].tracer, losses[0].partner};
    system_.losses = std::move(losses);
  }

  System<Exec> system_;
  FixedSteps steps_;
  double contact_horizon_ = 0;
  double quiet_until_ = -kNever;  // nothing happens in the next span before this
};

}  // namespace orrery
