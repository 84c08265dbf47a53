#include "sim/forces/terms/force_terms.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "sim/forces/terms/term_table.hpp"

namespace orrery {
namespace {

using terms::Symmetry;
using terms::Term;

Symmetry symmetry_of(const Term& term) {
  return std::visit([](const auto& shape) { return shape.symmetry(); }, term.shape);
}

bool is_plain_drag(const Term& term) {
  return !term.is_potential && symmetry_of(term) == Symmetry::Uniform && !term.placement.moves();
}

// Noether's theorem: only the symmetries that all terms share conserve anything.
void narrow(Conservation& kept, const Term& term) {
  using enum Conservation::AngularMomentum;
  const Vec3d center = term.placement.center;
  if (kept.angular_momentum == AboutCenterOfMass)
    kept = {false, AboutPoint, center, kept.decay_rate, kept.energy_has_natural_zero};
  const Symmetry symmetry = symmetry_of(term);
  const bool shares_axis =
      center.x == kept.point.x && center.y == kept.point.y && term.placement.velocity == Vec3d{};
  if (!term.is_potential || !shares_axis ||
      (symmetry != Symmetry::Spherical && symmetry != Symmetry::Axial)) {
    kept.angular_momentum = None;
  } else if (symmetry == Symmetry::Axial || center != kept.point) {
    kept.angular_momentum = std::max(kept.angular_momentum, AboutVerticalAxis);
  }
}

BodyState mean_of(std::span<const BodyState> sample) {
  BodyState mean;
  for (const BodyState& body : sample) {
    mean.position += body.position / static_cast<double>(sample.size());
    mean.velocity += body.velocity / static_cast<double>(sample.size());
  }
  return mean;
}

// Until a term that moves too fast to hold the bodies is nearest to them; 0 for any other term. It stops just
// short, since a direct hit on a cusp would give a useless step.
double time_to_fly_by(const Term& term, const BodyState& mean, double time, double g) {
  if (term.placement.velocity == Vec3d{}) return 0;
  const Vec3d offset = mean.position - term.placement.center - term.placement.velocity * time;
  const Vec3d drift = mean.velocity - term.placement.velocity;
  const double pull = norm(term.effect<double>({mean.position, mean.velocity, 0, g}, time).acceleration);
  if (norm2(drift) <= 4 * pull * norm(offset)) return 0;
  return std::max(0.0, -0.998 * dot(offset, drift) / norm2(drift));
}

// For a body nearer the term's centre than nine in ten, once all have moved by `shift`.
double inner_rate2(const Term& term, std::span<const BodyState> sample, Vec3d shift, double time, double g) {
  const Vec3d center = term.placement.center + term.placement.velocity * time;
  std::vector<std::pair<double, size_t>> by_distance;
  by_distance.reserve(sample.size());
  for (size_t k = 0; k < sample.size(); ++k)
    by_distance.emplace_back(norm2(sample[k].position + shift - center), k);
  const auto tenth = by_distance.begin() + std::ssize(sample) / 10;
  std::ranges::nth_element(by_distance, tenth);
  const BodyState& body = sample[tenth->second];
  terms::Probe<double> probe{body.position + shift, body.velocity, body.mass, g};
  // One that leaves a cusp far faster than it could circle there is followed out to where it slows down.
  const Vec3d outward = body.velocity - term.placement.velocity;
  const double start = term.effect<double>(probe, time).potential;
  for (int doublings = 0; doublings < 24; ++doublings) {
    const terms::Effect<double> felt = term.effect<double>(probe, time);
    const double distance = norm(probe.position - center);
    const double speed2 = norm2(outward) - 2 * (felt.potential - start);
    const double pull = norm(felt.acceleration);
    if (!(speed2 > 16 * pull * distance) || term.placement.velocity != Vec3d{}) break;
    probe.position += outward / std::sqrt(term.rate2(probe, time));
  }
  return term.rate2(probe, time);
}

}  // namespace

ForceTerms::ForceTerms(std::string_view potential, double damping, const Units& units)
    : gravitational_constant_(units.gravitational_constant()) {
  std::vector<Term> list = parse_terms(potential, units);
  if (damping > 0) list.push_back({.is_potential = false, .shape = terms::Drag{damping}});
  bool is_all_plain = true;
  for (const Term& term : list) {
    if (term.is_potential && !has_potentials_) frame_velocity_ = term.placement.velocity;
    (term.is_potential ? has_potentials_ : has_dissipation_) = true;
    move_ = move_ || term.placement.moves();
    conservation_.energy_has_natural_zero &=
        std::visit([](const auto& shape) { return shape.kInfo.vanishes_far_away; }, term.shape);
    if (is_plain_drag(term)) {
      conservation_.decay_rate += term.effect<double>({}, 0).drag;
    } else {
      is_all_plain = is_all_plain && term.is_potential;
      narrow(conservation_, term);
    }
  }
  plain_decay_ = is_all_plain ? conservation_.decay_rate : 0;
  if (!list.empty()) list_ = std::make_shared<const std::vector<Term>>(std::move(list));
}

size_t ForceTerms::count() const { return list().size(); }

std::string ForceTerms::remarks() const {
  const auto name_of = [](const Term& term) {
    return std::visit([](const auto& shape) { return shape.kInfo.name; }, term.shape);
  };
  std::string text;
  for (const Term& term : list()) {
    if (term.is_potential || symmetry_of(term) == Symmetry::Uniform) continue;
    std::vector<std::string_view> hosts;
    for (const Term* before = list().data(); before != &term; ++before) {
      if (before->is_host_at(term.placement)) hosts.push_back(name_of(*before));
    }
    text += fmt::format("; {} acts in {}", name_of(term), fmt::join(hosts, " + "));
  }
  return text;
}

const std::vector<Term>& ForceTerms::list() const {
  static const std::vector<Term> kNone;
  return list_ ? *list_ : kNone;
}

terms::TermSum ForceTerms::sum(const Term* copy) const {
  return {copy != nullptr ? copy : list().data(),
          static_cast<int>(list().size()),
          gravitational_constant_,
          has_potentials_,
          has_dissipation_,
          plain_decay_};
}

Vec3d ForceTerms::acceleration_at(Vec3d position, double time) const {
  return sum().potentials(position, time).acceleration;
}

double ForceTerms::orbital_time(std::span<const BodyState> sample, double time) const {
  const double g = gravitational_constant_;
  const BodyState mean = mean_of(sample);
  double rate2 = 0;
  for (const Term& term : list()) {
    if (!term.is_potential || sample.empty()) continue;
    rate2 = std::fmax(rate2, inner_rate2(term, sample, {}, time, g));
    if (const double wait = time_to_fly_by(term, mean, time, g); wait > 0)
      rate2 = std::fmax(rate2, inner_rate2(term, sample, mean.velocity * wait, time + wait, g));
  }
  return 1 / std::sqrt(rate2);
}

double ForceTerms::strongest_drag(std::span<const BodyState> sample, double time) const {
  if (!has_dissipation_ || plain_decay_ > 0) return plain_decay_;
  double drag = 0;
  for (const BodyState& body : sample)
    drag = std::fmax(
        drag, sum().effect(terms::Which::Dissipative, body.position, body.velocity, body.mass, time).drag);
  return drag;
}

}  // namespace orrery
