#include "sim/integrators/radau/few_bodies.hpp"

#include <algorithm>

#include "sim/forces/pair_time.hpp"

namespace orrery::radau {
namespace {

constexpr size_t kMostPaths = size_t{1} << 20;

Vec3d vector_at(const std::vector<double>& coordinates, size_t body) {
  return {coordinates[3 * body], coordinates[3 * body + 1], coordinates[3 * body + 2]};
}

struct Fastest {
  double rate2 = 0;
  Stall pair{};
};

Fastest fastest_pair(const Problem& problem, const Motion& motion) {
  Fastest fastest{square(4 * problem.law.damping)};
  const double softening2 = square(problem.law.softening);
  for (size_t i = 0; i < motion.size(); ++i) {
    const Vec3d position = vector_at(motion.position, i);
    const Vec3d velocity = vector_at(motion.velocity, i);
    for (size_t j = 0; j < std::min(i, problem.sources); ++j) {
      const double rate2 = pair_rate2(norm2(vector_at(motion.position, j) - position) + softening2,
                                      norm2(vector_at(motion.velocity, j) - velocity),
                                      problem.strength[i] + problem.strength[j]);
      if (rate2 > fastest.rate2) fastest = {rate2, {j, i}};
    }
    if (problem.law.fixed.empty()) continue;
    const double rate2 = problem.law.fixed.at(position, velocity).rate2;
    if (rate2 > fastest.rate2) fastest = {rate2, {i, i}};
  }
  return fastest;
}

}  // namespace

FewBodies::FewBodies(const Plan& plan, std::span<const double> mass, std::span<const Vec3d> state)
    : problem_{plan.law()},
      accuracy_(plan.accuracy),
      // A pair that needs this is some 1e-13 of its first distance apart, and its energy is mostly rounding.
      shortest_step_(1e-20 * std::min(plan.dt, plan.time_scale)),
      longest_step_(plan.dt_is_a_limit ? plan.dt : 64 * plan.time_scale) {
  for (size_t i = 0; i < mass.size(); ++i) {
    problem_.strength.push_back(plan.gravitational_constant * mass[i]);
    if (mass[i] > 0) problem_.sources = i + 1;
    for (int axis = 0; axis < 3; ++axis) {
      now_.position.push_back(state[2 * i][axis]);
      now_.velocity.push_back(state[2 * i + 1][axis]);
    }
  }
  problem_.weight.assign(mass.begin(), mass.end());
  if (problem_.sources == 0) std::ranges::fill(problem_.weight, 1);
  now_.position_low.resize(3 * mass.size());
  now_.velocity_low.resize(3 * mass.size());
  now_.acceleration.resize(3 * mass.size());
  spare_ = now_;
}

void FewBodies::write(std::span<Vec3d> state) const {
  for (size_t i = 0; i < now_.size(); ++i) {
    state[2 * i] = vector_at(now_.position, i);
    state[2 * i + 1] = vector_at(now_.velocity, i);
  }
}

double FewBodies::next_step() {
  if (next_step_ > 0) return next_step_;
  const Fastest fastest = fastest_pair(problem_, now_);
  const double step = accuracy_ / std::sqrt(fastest.rate2);
  if (step < shortest_step_) throw Stall{fastest.pair};
  return next_step_ = std::min(step, longest_step_);
}

double FewBodies::step(double h) {
  const StepResult result = take_step(problem_, now_, h, spare_, scratch_);
  if (!result.is_finite) {
    const auto fastest = std::ranges::max_element(now_.velocity, {}, [](double v) { return std::abs(v); });
    throw Overflow{static_cast<size_t>(fastest - now_.velocity.begin()) / 3};
  }
  std::swap(now_, spare_);
  next_step_ = 0;
  return result.damped_energy;
}

double FewBodies::cross(double span, Track* track) {
  double damped_energy = 0;
  if (track != nullptr) {
    track->knot = {0};
    track->path.clear();
  }
  for (double left = span; left > 0;) {
    // Equal shares of what is left, since a sliver of a step would spoil the next one's first guess.
    const double h = left / std::ceil(left / next_step());
    if (left - h == left || (track != nullptr && track->path.size() > kMostPaths))
      throw Stall{fastest_pair(problem_, now_).pair};
    const double after = left - h;
    damped_energy += step(left - after);
    left = after;
    if (track == nullptr) continue;
    record(spare_, now_, *track);
    track->knot.push_back(span - left);
  }
  return damped_energy;
}

void FewBodies::record(const Motion& from, const Motion& to, Track& track) const {
  const double h = to.last_step;
  for (size_t i = 0; i < from.size(); ++i) {
    Path path{{vector_at(from.position, i), h * vector_at(from.velocity, i)}};
    for (int axis = 0; axis < 3; ++axis) {
      const Nodes& acceleration = to.acceleration[3 * i + axis];
      for (int p = 0; p < kNodes; ++p) {
        double sum = p == 0 ? acceleration.at[0] / 2 : 0;
        for (int k = 1; k < kNodes; ++k)
          sum += rule().power[p].at[k] * (acceleration.at[k] - acceleration.at[0]);
        path.term[p + 2][axis] = h * h * sum;
      }
    }
    track.path.push_back(path);
  }
}

void FewBodies::save(RestartState& state) const {
  std::vector<double>& numbers = state["radau_memory"] = {now_.last_step};
  for (size_t c = 0; c < now_.position.size(); ++c) {
    numbers.insert(numbers.end(), {now_.position_low[c], now_.velocity_low[c]});
    numbers.insert(numbers.end(), std::begin(now_.acceleration[c].at), std::end(now_.acceleration[c].at));
  }
}

// The accelerations are only a first guess, so they serve under another force law too.
void FewBodies::restore(const RestartState& state) {
  const auto saved = state.find("radau_memory");
  if (saved == state.end() || saved->second.size() != 1 + now_.position.size() * (2 + kNodes)) return;
  auto number = saved->second.begin();
  now_.last_step = *number++;
  for (size_t c = 0; c < now_.position.size(); ++c) {
    now_.position_low[c] = *number++;
    now_.velocity_low[c] = *number++;
    for (double& value : now_.acceleration[c].at) value = *number++;
  }
}

}  // namespace orrery::radau
