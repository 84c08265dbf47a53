#include "sim/integrators/radau/few_bodies.hpp"

#include <algorithm>

#include "sim/collisions/approach.hpp"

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

Fastest fastest_pair(const Problem& problem, const Motion& motion, double time) {
  Fastest fastest;
  const Softening softening = problem.softening();
  for (size_t i = 0; i < motion.size(); ++i) {
    const Vec3d position = vector_at(motion.position, i);
    const Vec3d velocity = vector_at(motion.velocity, i);
    for (size_t j = 0; j < std::min(i, problem.sources); ++j) {
      const double rate2 =
          pair_rate2(norm2(vector_at(motion.position, j) - position) + square(softening.of_pair(i, j)),
                     norm2(vector_at(motion.velocity, j) - velocity), problem.gm[i] + problem.gm[j]);
      if (rate2 > fastest.rate2) fastest = {rate2, {j, i}};
    }
    if (problem.terms.empty()) continue;
    const double rate2 = problem.terms.rate2(position, velocity, problem.mass[i], time);
    if (rate2 > fastest.rate2) fastest = {rate2, {i, i}};
  }
  return fastest;
}

}  // namespace

FewBodies::FewBodies(const Plan& plan, SofteningKernel kernel, const Snapshot& bodies)
    : problem_{plan.terms.sum(),
               plan.terms.do_work(),
               {plan.softening, nullptr, kernel},
               bodies.softening,
               bodies.mass},
      accuracy_(plan.accuracy),
      // A pair that needs this is some 1e-13 of its first distance apart, and its energy is mostly rounding.
      shortest_step_(1e-20 * std::min(plan.dt, plan.scales.time)),
      longest_step_(plan.dt_is_a_limit ? plan.dt : 64 * plan.scales.time) {
  const std::vector<double>& mass = bodies.mass;
  for (size_t i = 0; i < mass.size(); ++i) {
    radius_.push_back(std::max(plan.merge_radius, bodies.radius.empty() ? 0 : bodies.radius[i]));
    problem_.gm.push_back(plan.gravitational_constant * mass[i]);
    if (mass[i] > 0) problem_.sources = i + 1;
    for (int axis = 0; axis < 3; ++axis) {
      now_.position.push_back(bodies.position[i][axis]);
      now_.velocity.push_back(bodies.velocity[i][axis]);
    }
  }
  now_.position_low.resize(3 * mass.size());
  now_.velocity_low.resize(3 * mass.size());
  now_.acceleration.resize(3 * mass.size());
  spare_ = now_;
}

double FewBodies::next_step(double time) {
  if (next_step_ > 0) return next_step_;
  const Fastest fastest = fastest_pair(problem_, now_, time);
  const double step = accuracy_ / std::sqrt(fastest.rate2);
  if (step < shortest_step_) throw Stall{fastest.pair.body, fastest.pair.partner, time};
  return next_step_ = std::min(step, longest_step_);
}

double FewBodies::step(double time, double h) {
  const StepResult result = take_step(problem_, now_, time, h, spare_, scratch_);
  if (!result.is_finite) {
    const auto fastest = std::ranges::max_element(now_.velocity, {}, [](double v) { return std::abs(v); });
    throw Overflow{static_cast<size_t>(fastest - now_.velocity.begin()) / 3};
  }
  std::swap(now_, spare_);
  next_step_ = 0;
  return result.work;
}

double FewBodies::first_contact(double h) const {
  const Softening softening = problem_.softening();
  double first = INFINITY;
  for (size_t i = 0; i < now_.size(); ++i) {
    for (size_t j = 0; j < i; ++j) {
      const Vec3d x = vector_at(now_.position, i) - vector_at(now_.position, j);
      const Vec3d v = vector_at(now_.velocity, i) - vector_at(now_.velocity, j);
      const double contact = radius_[i] + radius_[j];
      if (norm2(x) > 8 * (square(contact) + norm2(v) * square(h))) continue;
      const auto approach = collisions::Approach::of_pair(x, v, problem_.gm[i] + problem_.gm[j],
                                                          softening.of_pair(i, j), softening.kernel);
      first = std::min(first, approach.time_to_stop(contact, h));
    }
  }
  return first;
}

Attempt FewBodies::cross(double time, double span, Track* track, bool watches) {
  Attempt attempt{span};
  if (track != nullptr) {
    track->knot = {0};
    track->path.clear();
  }
  for (double left = span; left > 0 && attempt.contact_horizon == 0;) {
    const double now = time + (span - left);
    // Equal shares of what is left, since a sliver of a step would spoil the next one's first guess.
    double h = left / std::ceil(left / next_step(now));
    if (left - h == left || (track != nullptr && track->path.size() > kMostPaths)) {
      const Stall pair = fastest_pair(problem_, now_, now).pair;
      throw Stall{pair.body, pair.partner, now};
    }
    if (const double contact = watches ? first_contact(h) : INFINITY; contact <= h) {
      attempt.contact_horizon = h * collisions::kHorizonShare;
      h = contact;
    }
    const double after = left - h;
    attempt.work += step(now, left - after);
    left = after;
    attempt.length = span - left;
    if (track == nullptr) continue;
    record(spare_, now_, *track);
    track->knot.push_back(attempt.length);
  }
  return attempt;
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

Saved FewBodies::save() const {
  Saved saved{
      .last_step = now_.last_step, .position_low = now_.position_low, .velocity_low = now_.velocity_low};
  for (const Nodes& nodes : now_.acceleration)
    saved.acceleration.insert(saved.acceleration.end(), nodes.at, nodes.at + kNodes);
  return saved;
}

void FewBodies::restore(const Saved& saved) {
  const size_t coordinates = now_.position.size();
  require_sound_state(saved.position_low.size() == coordinates && saved.velocity_low.size() == coordinates &&
                          saved.acceleration.size() == kNodes * coordinates,
                      "radau", "it does not match the number of bodies");
  now_.last_step = saved.last_step;
  now_.position_low = saved.position_low;
  now_.velocity_low = saved.velocity_low;
  for (size_t c = 0; c < coordinates; ++c)
    std::copy_n(&saved.acceleration[kNodes * c], kNodes, now_.acceleration[c].at);
}

}  // namespace orrery::radau
