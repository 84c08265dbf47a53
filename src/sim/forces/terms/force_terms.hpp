#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/units.hpp"
#include "core/vec3.hpp"

namespace orrery {

namespace terms {
struct Term;
struct TermSum;
}  // namespace terms

struct BodyState {
  double mass = 0;
  Vec3d position{};
  Vec3d velocity{};
};

// The settings that decide a body's acceleration. What was worked out under one law is of no use under
// another.
struct ForceLaw {
  double softening = 0;  // 0 if each body has its own
  double damping = 0;
  std::string potential = "none";
  int64_t has_own_softenings = 0;
  std::string softening_kernel = "plummer";

  bool operator==(const ForceLaw&) const = default;

  template <class Self, class Field>
  static void visit(Self& self, Field& field) {
    field("softening", self.softening);
    field("damping", self.damping);
    field("potential", self.potential);
    if (field.version() < 2) return;
    field("has_own_softenings", self.has_own_softenings);
    field("softening_kernel", self.softening_kernel);
  }
};

// What the terms leave of the conservation laws, beside the energy.
struct Conservation {
  enum class AngularMomentum { AboutCenterOfMass, AboutPoint, AboutVerticalAxis, None };

  bool momentum = true;
  AngularMomentum angular_momentum = AngularMomentum::AboutCenterOfMass;
  Vec3d point{};
  double decay_rate = 0;  // at which a uniform drag takes both away
  bool energy_has_natural_zero = true;
};

// The forces beside the bodies' own gravity, on the host. Copies share them. See term.hpp.
class ForceTerms {
 public:
  static constexpr size_t kMost = 32;

  ForceTerms() = default;
  // Reads "none", or a sum such as "milky-way + point(mass=4e6 Msun, x=8kpc)". Throws a UsageError.
  ForceTerms(std::string_view potential, double damping, const Units& units);

  size_t count() const;
  bool has_potentials() const { return has_potentials_; }
  bool move() const { return move_; }
  bool do_work() const { return move_ || has_dissipation_; }
  const Conservation& conservation() const { return conservation_; }
  // Of the first potential, in whose frame the virial ratio is taken.
  Vec3d frame_velocity() const { return frame_velocity_; }

  // What the text of the setting does not show, as clauses to go after it.
  std::string remarks() const;

  const std::vector<terms::Term>& list() const;
  // Over the list itself, or over a copy of it in a device's memory.
  terms::TermSum sum(const terms::Term* copy = nullptr) const;

  Vec3d acceleration_at(Vec3d position, double time) const;  // by the potentials
  // The time in which the potentials change for a body that is nearer a term's centre than nine in ten, and
  // is not just passing through it.
  double orbital_time(std::span<const BodyState> sample, double time) const;
  double strongest_drag(std::span<const BodyState> sample, double time) const;

 private:
  std::shared_ptr<const std::vector<terms::Term>> list_;
  double gravitational_constant_ = 1;
  bool has_potentials_ = false;
  bool has_dissipation_ = false;
  bool move_ = false;
  double plain_decay_ = 0;
  Vec3d frame_velocity_{};
  Conservation conservation_;
};

// What `potential` can name.
struct TermEntry {
  std::string_view name;
  std::string_view description;
  std::vector<std::string_view> keys;  // beside those that place it
};

std::span<const TermEntry> term_table();

// The terms of a `potential` setting, prepared. Throws a UsageError.
std::vector<terms::Term> parse_terms(std::string_view text, const Units& units);

}  // namespace orrery
