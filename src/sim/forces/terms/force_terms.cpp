#include "sim/forces/terms/force_terms.hpp"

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
  double rate2 = 0;
  for (const Term& term : list()) {
    if (!term.is_potential || sample.empty()) continue;
    const Vec3d center = term.placement.center + term.placement.velocity * time;
    std::vector<std::pair<double, size_t>> by_distance;
    for (size_t k = 0; k < sample.size(); ++k)
      by_distance.emplace_back(norm2(sample[k].position - center), k);
    const auto tenth = by_distance.begin() + std::ssize(sample) / 10;
    std::ranges::nth_element(by_distance, tenth);
    const BodyState& body = sample[tenth->second];
    rate2 = std::fmax(rate2,
                      term.rate2({body.position, body.velocity, body.mass, gravitational_constant_}, time));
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
