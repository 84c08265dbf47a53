// Star clusters in equilibrium, with stars of one mass or of many.

#include <algorithm>

#include "core/error.hpp"
#include "scenes/models/isotropic_sphere.hpp"
#include "scenes/models/model.hpp"

namespace orrery {
namespace {

// Stellar masses, in solar masses, from a power law in pieces: dN/dm ∝ m^-slope.
class MassFunction {
 public:
  MassFunction(std::string_view name, double lightest, double heaviest) {
    struct Law {
      double from, to, slope, factor;
    };
    const std::vector<Law> salpeter{{0, heaviest, 2.35, 1}};
    const std::vector<Law> kroupa{{0, 0.08, 0.3, 25}, {0.08, 0.5, 1.3, 2}, {0.5, heaviest, 2.3, 1}};
    for (const Law& law : name == "kroupa" ? kroupa : salpeter) {
      const double from = std::max(law.from, lightest);
      const double to = std::min(law.to, heaviest);
      if (from >= to) continue;
      const double power = 1 - law.slope;
      Piece piece{.low = std::pow(from, power), .high = std::pow(to, power), .power = power};
      stars_ += law.factor * (piece.high - piece.low) / power;
      piece.stars_up_to_here = stars_;
      pieces_.push_back(piece);
    }
  }

  double draw(Random& random) const {
    const Piece& piece =
        *std::ranges::lower_bound(pieces_, random.uniform() * stars_, {}, &Piece::stars_up_to_here);
    return std::pow(random.uniform(piece.low, piece.high), 1 / piece.power);
  }

 private:
  struct Piece {
    double low, high, power, stars_up_to_here;
  };

  std::vector<Piece> pieces_;
  double stars_ = 0;
};

class Sphere : public Model {
 public:
  explicit Sphere(double radius) : radius_(radius) {}

  std::vector<Parameter> parameters() override {
    return {
        mass_key("mass", mass_),
        length_key("radius", radius_),
        {.name = "mass_function", .field = &mass_function_, .choices = {"equal", "salpeter", "kroupa"}},
        {.name = "lightest", .field = &lightest_, .min = 1e-3, .max = 1e3},
        {.name = "heaviest", .field = &heaviest_, .min = 1e-3, .max = 1e3},
    };
  }

  void prepare(const Units& /*units*/) override {
    if (lightest_ >= heaviest_) throw Error("lightest must be less than heaviest");
  }

 protected:
  virtual bool has_cusp() const { return false; }

  double radius() const { return radius_; }

  // `draw` gives a body of the sphere with G, the mass and the radius all 1.
  template <class Draw>
  void fill(const Slot& slot, const Draw& draw) const {
    const double speed = std::sqrt(slot.gravitational_constant() * mass_ / radius_);
    slot.fill(slot.bodies, mass_, Kind::Star, [&](Random& random) {
      const Motion motion = draw(random);
      return Motion{radius_ * motion.position, speed * motion.velocity};
    });
    if (mass_function_ != "equal") vary_masses(slot);
    // A lone sphere with a core has no centre sharp enough to miss.
    const bool is_alone = slot.bodies.count == slot.bodies.scene.size();
    is_alone && !has_cusp() ? move_to_centre(slot.bodies) : balance(slot.bodies);
  }

  void fill(const Slot& slot, const RadialGrid& grid, const RadialProfile& density) const {
    const IsotropicSphere sphere(grid, density,
                                 grid.well_depth(grid.shell_masses(density, 1), slot.softening / radius_));
    fill(slot, [&](Random& random) { return sphere.draw(random); });
  }

 private:
  // A few far bodies put the centre of mass well off the cusp. So each body is moved in proportion to its
  // distance, which brings the one to the origin and leaves the other there.
  static void balance(const BodyRange& bodies) {
    Snapshot& scene = bodies.scene;
    const PointMass centre = centre_of_mass(bodies);
    double mean_distance = 0;
    for (size_t i = bodies.begin; i < bodies.begin + bodies.count; ++i)
      mean_distance += scene.mass[i] / centre.mass * norm(scene.position[i]);
    bodies.for_each([&](size_t i) {
      scene.position[i] -= centre.position * (norm(scene.position[i]) / mean_distance);
      scene.velocity[i] -= centre.velocity;
    });
  }

  void vary_masses(const Slot& slot) const {
    const MassFunction function(mass_function_, lightest_, heaviest_);
    std::vector<double>& mass = slot.bodies.scene.mass;
    slot.bodies.for_each([&](size_t i) {
      Random random(~slot.seed, i - slot.bodies.begin);
      mass[i] = function.draw(random);
    });
    const double factor = mass_ / centre_of_mass(slot.bodies).mass;
    slot.bodies.for_each([&](size_t i) { mass[i] *= factor; });
  }

  double mass_ = 1;
  double radius_;
  std::string mass_function_ = "equal";
  double lightest_ = 0.1;
  double heaviest_ = 10;
};

// Drawn as by Aarseth, Hénon and Wielen (1974). The default radius gives an energy of -1/4.
class Plummer : public Sphere {
 public:
  Plummer() : Sphere(3 * std::numbers::pi / 16) {}

  void generate(const Slot& slot) const override {
    fill(slot, [](Random& random) {
      constexpr double kMassKept = 0.999;
      const double sine = std::cbrt(kMassKept * random.uniform());
      const double depth = std::sqrt(1 - square(sine));
      return Motion{sine / depth * random.direction(),
                    share_of_escape_speed(random) * std::sqrt(2 * depth) * random.direction()};
    });
  }

 private:
  // Distributed as q² (1 - q²)^(7/2), which stays under 0.093.
  static double share_of_escape_speed(Random& random) {
    while (true) {
      const double q = random.uniform();
      const double rest = 1 - q * q;
      if (0.093 * random.uniform() < q * q * rest * rest * rest * std::sqrt(rest)) return q;
    }
  }
};

// King (1966). Its radius is the half-mass radius.
class King : public Sphere {
 public:
  King() : Sphere(0.8) {}

  std::vector<Parameter> parameters() override {
    std::vector<Parameter> all = Sphere::parameters();
    all.push_back({.name = "w0", .field = &central_depth_, .min = 0.5, .max = 14});
    return all;
  }

  void generate(const Slot& slot) const override {
    const std::vector<Shell> shells = solve_poisson();
    const double half = std::ranges::lower_bound(shells, shells.back().mass / 2, {}, &Shell::mass)->radius;
    const auto profile = [&](double radius) {
      const auto outer =
          std::ranges::lower_bound(shells.begin() + 1, shells.end() - 1, radius * half, {}, &Shell::radius);
      const Shell& inner = *(outer - 1);
      const double across = (radius * half - inner.radius) / (outer->radius - inner.radius);
      return density(std::lerp(inner.depth, outer->depth, across));
    };
    fill(slot, RadialGrid(0.03 * std::min(1.0, 1 / half), shells.back().radius / half), profile);
  }

 private:
  struct Shell {
    double radius, depth, mass;
  };

  static double density(double w) {
    if (w <= 0) return 0;
    return std::max(
        0.0, std::exp(w) * std::erf(std::sqrt(w)) - std::sqrt(4 * w / std::numbers::pi) * (1 + 2 * w / 3));
  }

  // Leapfrog from the centre out to where the density ends, in core radii: (r² W')' = -9 r² ρ / ρ0.
  std::vector<Shell> solve_poisson() const {
    const double strength = 9 / density(central_depth_);
    std::vector<Shell> shells{{0, central_depth_, 0}};
    double inner_edge = 0;
    while (shells.back().depth > 0) {
      const Shell last = shells.back();
      const double step = 1e-3 * (0.3 + last.radius);
      const double edge = last.radius + step / 2;
      const double mass =
          last.mass + strength * density(last.depth) * (std::pow(edge, 3) - std::pow(inner_edge, 3)) / 3;
      shells.push_back({last.radius + step, last.depth - step * mass / square(edge), mass});
      inner_edge = edge;
    }
    return shells;
  }

  double central_depth_ = 6;
};

// Hernquist (1990). The default radius gives an energy near -1/4.
class Hernquist : public Sphere {
 public:
  Hernquist() : Sphere(1.0 / 3) {}

  std::vector<Parameter> parameters() override {
    std::vector<Parameter> all = Sphere::parameters();
    all.push_back({.name = "cutoff", .field = &cutoff_, .min = 2, .max = 1e4});
    return all;
  }

  std::optional<double> softening(size_t count) const override {
    return 1.5 * radius() / std::cbrt(static_cast<double>(count));
  }

  void generate(const Slot& slot) const override {
    fill(slot, RadialGrid(1e-3, kCutoffsToEdge * cutoff_), hernquist_density(1, cutoff_));
  }

 private:
  bool has_cusp() const override { return true; }

  double cutoff_ = 100;  // in scale radii
};

}  // namespace

std::unique_ptr<Model> make_plummer() { return std::make_unique<Plummer>(); }
std::unique_ptr<Model> make_king() { return std::make_unique<King>(); }
std::unique_ptr<Model> make_hernquist() { return std::make_unique<Hernquist>(); }

}  // namespace orrery
