#include "sim/diagnostics/rerun.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace orrery {

std::string counted(size_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

RunOnTrial::RunOnTrial(Statistics surveyed, Plan chosen, const Labels& labels)
    : system(std::move(surveyed)), plan(std::move(chosen)) {
  const auto name = [&](uint32_t i) { names.emplace(i, labels.describe(i)); };
  for (const survey::SampledOrbit& orbit : survey().orbits) {
    name(orbit.body);
    name(orbit.host);
  }
  for (const survey::Population& population : survey().populations) name(population.sample[0].index);
}

std::string RunOnTrial::name_of(const survey::Population& population) const {
  const std::string& first = name_of(population.sample[0].index);
  return population.count == 1 ? first : fmt::format("{} and the {} like it", first, population.count - 1);
}

SimulationSettings RunOnTrial::settings_for(size_t count) const {
  SimulationSettings settings = plan.pinned_settings();
  const bool is_small = count < 2048;
  settings.device = is_small ? "cpu" : plan.device.name();
  settings.threads = is_small ? 1 : plan.settings.threads;
  settings.solver = plan.solver->all_pairs ? "direct" : "auto";
  settings.softening.reset();
  settings.merge = false;
  return settings;
}

std::vector<survey::Member> RunOnTrial::as_softened(std::vector<survey::Member> bodies) const {
  for (survey::Member& member : bodies) member.stated_softening = plan.softening_of(member, survey());
  return bodies;
}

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
