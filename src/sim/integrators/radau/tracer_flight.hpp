#pragma once

// Moves each tracer through a span of time, along which the paths of the few bodies with mass are known.
//
// A tracer takes steps of its own. Each is crossed by leapfrog in 1, 2, ... 6 parts, and the results are
// extrapolated to parts of no length (Gragg, Bulirsch and Stoer), which is of 12th order and gives its own
// error. Nothing is carried from one step to the next, so arithmetic in double limits the pass.

#include "sim/collisions/approach.hpp"
#include "sim/integrators/radau/few_bodies.hpp"

namespace orrery::radau {

// The weights of the crossings in 1, 2, ... `rows` parts.
struct Extrapolation {
  static constexpr int kMostRows = 6;

  int rows;
  double result[kMostRows]{};
  double error[kMostRows]{};  // the result, less that without the first row

  constexpr explicit Extrapolation(int count) : rows(count) {
    for (int n = 1; n <= rows; ++n) {
      double weight = 1;
      for (int m = 1; m <= rows; ++m) weight *= m == n ? 1 : static_cast<double>(n * n) / (n * n - m * m);
      result[n - 1] = weight;
      error[n - 1] = weight / (n * n);
    }
  }
};

// Most tracers take steps of whole twelfths of the span, so they want the masses at the same few times: those
// twelfths, cut into 1 to 6 parts. The positions at these nodes are worked out once for all.
inline constexpr int kTwelfths = 12;
inline constexpr int kSpanNodes = kTwelfths * 60;

// How far a tracer has come.
struct Progress {
  enum Fate : uint8_t { kFlying, kArrived, kHit, kStalled, kOverflowed };

  double left;       // of the span
  double measure;    // the step that it wants next; or, once it is lost, its speed relative to the partner
  double work;       // for a unit mass
  uint32_t partner;  // the mass that sets its step; `sources` for a term
  Fate fate;
};

// Terms and the bodies' own softenings are compiled out where there are none, since their registers would
// slow the GPU's kernel.
template <bool kIsGeneral>
struct TracerFlight {
  static constexpr int kStepsPerRound = 256;

  terms::TermSum terms;
  double gravitational_constant;
  Softening softening;
  collisions::Radii radii;
  bool watches;   // for contacts
  bool gives_up;  // on a tracer that takes very many steps
  double accuracy;
  double tolerance;  // of a step's error, beside how far its path bends
  Extrapolation weights;
  double start_time;
  double span;
  double nodes_per_time;

  size_t first_slot;  // of this pass
  size_t round;
  const double* mass;
  size_t sources;
  const double* knot;
  size_t knots;
  const Path* path;
  Vec3d* at_nodes;  // null if the masses are too many
  const Vec3d* position;
  const Vec3d* velocity;
  Vec3d* end_position;
  Vec3d* end_velocity;
  Progress* progress;

  // A time within the track.
  struct Place {
    const Path* paths;
    double s;
    double per_step;

    ORRERY_HD Vec3d position(size_t j) const {
      Vec3d sum = paths[j].term[kPathTerms - 1];
      for (int p = kPathTerms - 2; p >= 0; --p) sum = sum * s + paths[j].term[p];
      return sum;
    }

    ORRERY_HD Vec3d velocity(size_t j, int last_term) const {
      Vec3d sum{};
      for (int p = last_term; p > 0; --p) sum = sum * s + paths[j].term[p] * p;
      return sum * per_step;
    }
  };

  // Moves `piece` on to that of the track which holds the time.
  ORRERY_HD Place place_at(double time, size_t& piece) const {
    while (piece + 2 < knots && knot[piece + 1] < time) ++piece;
    const double per_step = 1 / (knot[piece + 1] - knot[piece]);
    return {path + piece * sources, (time - knot[piece]) * per_step, per_step};
  }

  // Null between nodes.
  ORRERY_HD const Vec3d* positions_at(double time) const {
    const double node = time * nodes_per_time;
    const double nearest = std::rint(node);
    if (at_nodes == nullptr || std::abs(node - nearest) > 1e-12) return nullptr;
    return at_nodes + static_cast<int>(nearest) * sources;
  }

  // The next step: an even share of what is left, and no longer than `most`.
  ORRERY_HD double next_step(double left, double most) const {
    const double parts = std::fmax(std::ceil(left / most), 1.0);
    const double twelfths = left * nodes_per_time * (1.0 / 60);
    const double whole = std::rint(twelfths);
    if (parts == 1 || parts > whole || std::abs(twelfths - whole) > 1e-12) return left / parts;
    return std::floor(whole / parts) * (span / kTwelfths);
  }

  ORRERY_HD auto pair_with(size_t slot, size_t j, Vec3d separation) const {
    if constexpr (kIsGeneral) {
      return SoftenedPair(separation, softening.of_pair(slot, j), softening.kernel);
    } else {
      return Pair<double, FastRsqrt>(separation, square(softening.shared));
    }
  }

  struct Pull {
    Vec3d acceleration{};
    double power = 0;  // of the moving potentials
  };

  // Calls each(j, pair) too, for every mass.
  template <class Each>
  ORRERY_HD Pull pull_at(size_t slot, double time, size_t& piece, Vec3d x, const Each& each) const {
    Pull pull;
    const auto sum = [&](const auto& position_of) {
      // The first is often the heaviest, and small terms should add up first.
      for (size_t j = sources; j-- > 0;) {
        const auto pair = pair_with(slot, j, position_of(j) - x);
        pull.acceleration += pair.acceleration(gravitational_constant * mass[j]);
        each(j, pair);
      }
    };
    if (const Vec3d* known = positions_at(time)) {
      sum([&](size_t j) { return known[j]; });
    } else {
      const Place place = place_at(time, piece);
      sum([&](size_t j) { return place.position(j); });
    }
    if (kIsGeneral && terms.has_potentials) {
      const terms::Effect<double> effect = terms.potentials(x, start_time + time);
      pull = {pull.acceleration + effect.acceleration, effect.power};
    }
    return pull;
  }

  struct State {
    size_t slot;
    double time;
    size_t piece;
    Vec3d x;
    Vec3d v;
    Pull pull;
  };

  // What a step adds to the motion under a constant acceleration. Sums of these small terms round little.
  struct Change {
    Vec3d x{};
    Vec3d v{};
    double work = 0;
  };

  ORRERY_HD Change cross(const State& from, double h, int parts) const {
    const double k = h / parts;
    const Vec3d first = from.pull.acceleration;
    size_t piece = from.piece;
    Change change;
    Pull pull = from.pull;
    Vec3d x = from.x;
    const auto dissipate = [&](double t) {
      if (!kIsGeneral || !terms.has_dissipation) return;
      const Vec3d before = from.v + (t * first + change.v);
      const Vec3d after = terms.dissipate(x, before, 0, start_time + from.time + t, k / 2);
      change.v += after - before;
      change.work += dot(after - before, after + before) / 2;
    };
    const auto kick = [&] {
      change.v += (k / 2) * (pull.acceleration - first);
      if (kIsGeneral) change.work += (k / 2) * pull.power;
    };
    for (int part = 1; part <= parts; ++part) {
      const double t = part * k;
      dissipate(t - k);
      kick();
      change.x += k * change.v;
      x = from.x + (t * (from.v + (t / 2) * first) + change.x);
      pull = pull_at(from.slot, from.time + t, piece, x, [](size_t, const auto&) {});
      kick();
      dissipate(t);
    }
    return change;
  }

  // Returns the error over what is allowed.
  ORRERY_HD float extrapolate(const State& from, double h, Change& result) const {
    Change finest, error;
    for (int n = weights.rows; n > 0; --n) {
      const Change row = cross(from, h, n);
      if (n == weights.rows) finest = row;
      const Change gap{row.x - finest.x, row.v - finest.v, row.work - finest.work};
      const double w = weights.result[n - 1];
      result = {result.x + w * gap.x, result.v + w * gap.v, result.work + w * gap.work};
      error = {error.x + weights.error[n - 1] * gap.x, error.v + weights.error[n - 1] * gap.v};
    }
    result = {result.x + finest.x, result.v + finest.v, result.work + finest.work};
    const double bend2 = square(h * h) * norm2(from.pull.acceleration) + square(h) * norm2(result.v);
    const double rounding2 = square(0x1p-49) * (norm2(from.x) + square(h) * norm2(from.v));
    const double error2 = norm2(error.x) + square(h) * norm2(error.v);
    return error2 == 0 ? 0 : std::sqrt(static_cast<float>(error2 / (square(tolerance) * bend2 + rounding2)));
  }

  // Finds the pull at the start of a step. Returns the longest step that follows every mass and term.
  ORRERY_HD double begin_step(State& now, const Place& place, Progress& own, bool& is_near) const {
    double rate2 = 0;
    now.pull = pull_at(now.slot, now.time, now.piece, now.x, [&](size_t j, const auto& pair) {
      const double found =
          pair_rate2(pair.distance2, norm2(place.velocity(j, 2) - now.v), gravitational_constant * mass[j]);
      if (!(found <= rate2)) own.partner = static_cast<uint32_t>(j);
      rate2 = found <= rate2 ? rate2 : found;
      // A step covers no more than the share `accuracy` of the softened distance.
      is_near = is_near || (watches && norm2(pair.separation) < 2 * square(radii(now.slot) + radii(j)) +
                                                                    3 * square(accuracy) * pair.distance2);
    });
    if (kIsGeneral && !terms.empty()) {
      const double found = terms.rate2(now.x, now.v, 0, start_time + now.time);
      if (found > rate2) own.partner = static_cast<uint32_t>(sources);
      rate2 = found > rate2 ? found : rate2;
    }
    return accuracy / std::sqrt(rate2);
  }

  // Whether it touches a mass within the step.
  ORRERY_HD bool hits(const State& now, const Place& place, double h, Progress& own) const {
    double first = INFINITY;
    for (size_t j = 0; j < sources; ++j) {
      const auto approach = collisions::Approach::of_pair(
          now.x - place.position(j), now.v - place.velocity(j, kPathTerms - 1),
          gravitational_constant * mass[j], softening.of_pair(now.slot, j), softening.kernel);
      const double time = approach.time_of_contact(radii(now.slot) + radii(j), h);
      if (!(time < first)) continue;
      first = time;
      own = {span - now.time - time, norm(approach.velocity_at(time)), 0, static_cast<uint32_t>(j),
             Progress::kHit};
    }
    return first <= h;
  }

  ORRERY_HD void operator()(size_t k) const {
    const size_t slot = first_slot + k;
    Progress own = round == 0 ? Progress{span, INFINITY, 0, 0, Progress::kFlying} : progress[slot];
    if (own.fate != Progress::kFlying) return;
    State now{slot, 0, 0, (round == 0 ? position : end_position)[slot],
              (round == 0 ? velocity : end_velocity)[slot]};
    for (int steps = 0; own.fate == Progress::kFlying && steps < kStepsPerRound; ++steps) {
      now.time = span - own.left;
      const Place place = place_at(now.time, now.piece);
      bool is_near = false;
      const double longest = begin_step(now, place, own, is_near);
      const double h = next_step(own.left, std::fmin(longest, own.measure));
      if (is_near && hits(now, place, h, own)) break;
      // After a fair trial, it may also have stalled if it is on course for over 2^24 steps.
      if (!(longest > 0x1p-50 * span && h > 0x1p-50 * span) ||
          (gives_up && round >= 256 && static_cast<double>(round) * span > now.time * 0x1p16)) {
        const Vec3d frame = own.partner < sources ? place.velocity(own.partner, kPathTerms - 1) : Vec3d{};
        own = {own.left, norm(now.v - frame), 0, own.partner, Progress::kStalled};
        break;
      }
      Change change;
      const float excess = extrapolate(now, h, change);
      const float factor = 0.9F * std::pow(excess, -1.0F / static_cast<float>(2 * weights.rows - 1));
      own.measure = h * (factor < 4 ? factor > 0.2F ? factor : 0.2F : 4);
      if (excess > 1) continue;
      now.x += h * (now.v + (h / 2) * now.pull.acceleration) + change.x;
      now.v += h * now.pull.acceleration + change.v;
      own.work += change.work;
      own.left -= h;
      if (own.left > 0 && is_finite(now.x)) continue;
      own.measure = std::fmin(own.measure, longest);
      own.fate = is_finite(now.x) && is_finite(now.v) ? Progress::kArrived : Progress::kOverflowed;
    }
    // A lost tracer stays as it was, so that nothing senseless is shown or booked.
    const bool is_lost = own.fate == Progress::kHit || own.fate == Progress::kStalled;
    end_position[slot] = is_lost ? position[slot] : now.x;
    end_velocity[slot] = is_lost ? velocity[slot] : now.v;
    progress[slot] = own;
  }
};

template <class Flight>
struct PlaceAtNode {
  Flight flight;

  ORRERY_HD void operator()(size_t node) const {
    size_t piece = 0;
    const auto place = flight.place_at(static_cast<double>(node) * flight.span / kSpanNodes, piece);
    for (size_t j = 0; j < flight.sources; ++j)
      flight.at_nodes[node * flight.sources + j] = place.position(j);
  }
};

// Of all the tracers, after a round.
struct Tally {
  size_t flying = 0;
  size_t lost = 0;
  size_t arrived = 0;
  size_t overflowed = 0;        // the slot of one, plus 1
  int64_t quarter_octaves = 0;  // by which the steps that they want are longer than the span, summed
  double work = 0;

  ORRERY_HD Tally operator+(const Tally& b) const {
    return {flying + b.flying,
            lost + b.lost,
            arrived + b.arrived,
            overflowed > b.overflowed ? overflowed : b.overflowed,
            quarter_octaves + b.quarter_octaves,
            work + b.work};
  }
};

struct CountTracer {
  const Progress* progress;
  uint8_t* is_lost;
  size_t first_slot;
  double span;

  ORRERY_HD Tally operator()(size_t k) const {
    const Progress own = progress[first_slot + k];
    const bool lost = own.fate == Progress::kHit || own.fate == Progress::kStalled;
    is_lost[k] = lost ? 1 : 0;
    if (own.fate == Progress::kArrived) {
      const float octaves = std::log2(static_cast<float>(own.measure / span));
      return {
          .arrived = 1,
          .quarter_octaves = static_cast<int64_t>(std::rint(4 * std::fmin(std::fmax(octaves, -3.0F), 2.0F))),
          .work = own.work};
    }
    return {.flying = own.fate == Progress::kFlying ? 1U : 0U,
            .lost = lost ? 1U : 0U,
            .overflowed = own.fate == Progress::kOverflowed ? first_slot + k + 1 : 0};
  }
};

}  // namespace orrery::radau
