#include "sim/diagnostics/rerun.hpp"

#include <algorithm>

namespace orrery {

Simulation* Rerun::after(double elapsed, int64_t most_steps, WorkControl* control) {
  if (!simulation_) {
    Snapshot start{.time = start_, .units = units_};
    for (const survey::Member& member : bodies_) start.add(member.mass, member.position, member.velocity);
    for (const survey::Member& member : bodies_) start.softening.push_back(member.stated_softening);
    simulation_.emplace(std::move(start), settings_);
  }
  simulation_->set_control(control);
  simulation_->advance(most_steps - simulation_->steps(), start_ + elapsed);
  const bool is_whole = simulation_->size() == bodies_.size();
  return is_whole && simulation_->is_within_next_step(start_ + elapsed) ? &*simulation_ : nullptr;
}

std::optional<double> ErrorCurve::at(double elapsed, const Measure& measure, double least_power,
                                     double most_power) {
  // Bodies that meet head on in a trial, with no others to turn them aside, prove nothing.
  const auto try_at = [&](double time) -> std::optional<double> {
    try {
      const std::optional<double> found = measure(time);
      return found && !greatest_.empty() ? std::max(*found, greatest_.back()) : found;
    } catch (const Error& error) {
      return error.code() == ErrorCode::Overflow ? std::optional(INFINITY) : std::nullopt;
    }
  };
  const auto time_of = [&](size_t points) { return interval_ * static_cast<double>(points); };
  while (!has_ended_ && time_of(greatest_.size() + 1) <= elapsed) {
    const std::optional<double> found = try_at(time_of(greatest_.size() + 1));
    if (found) greatest_.push_back(*found);
    has_ended_ = !found || greatest_.size() == kPoints;
  }
  if (!has_ended_) {
    if (const std::optional<double> found = try_at(elapsed)) return found;
  }
  if (greatest_.empty()) return {};
  const double last = greatest_.back();
  // Rounding has no trend to go by.
  const double growth = last > 1e-11 ? std::log2(last / greatest_[(greatest_.size() - 1) / 2]) : 0;
  return last * std::pow(std::max(1.0, elapsed / time_of(greatest_.size())),
                         std::clamp(growth, least_power, most_power));
}

}  // namespace orrery
