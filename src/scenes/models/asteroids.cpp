// Massless bodies on Kepler orbits round an earlier component.

#include <algorithm>

#include "core/error.hpp"
#include "scenes/models/model.hpp"

namespace orrery {
namespace {

class Asteroids : public Model {
 public:
  std::vector<Parameter> parameters() override {
    return {
        {.name = "around", .field = &around_},
        {.name = "planet", .field = &planet_},
        {.name = "mean_eccentricity", .field = &mean_eccentricity_, .min = 0, .max = 0.3},
        {.name = "mean_inclination", .field = &mean_inclination_, .min = 0, .max = 45},
    };
  }

 protected:
  bool has_planet() const { return !planet_.empty(); }

  Orbit planet_orbit(const Slot& slot) const {
    const PointMass host = slot.host(around_);
    const PointMass planet = slot.host(planet_);
    const Orbit orbit = osculating_orbit({planet.position - host.position, planet.velocity - host.velocity},
                                         slot.gravitational_constant() * (host.mass + planet.mass));
    if (!(orbit.eccentricity < 1))
      throw Error("the planet is not in orbit round the component that `around` names");
    return orbit;
  }

  // The eccentricity, inclination and their directions are drawn; the mean longitude is given.
  Orbit scatter(double semi_major_axis, double mean_longitude, Random& random) const {
    Orbit orbit;
    orbit.eccentricity = rayleigh(mean_eccentricity_, random);
    orbit.pericentre = semi_major_axis * (1 - orbit.eccentricity);
    orbit.inclination = rayleigh(mean_inclination_ * kDegree, random);
    orbit.node = random.angle();
    orbit.argument = random.angle();
    orbit.anomaly = true_anomaly(mean_longitude - orbit.node - orbit.argument, orbit.eccentricity);
    return orbit;
  }

  template <class Draw>
  void fill(const Slot& slot, const Rotation& plane, const Draw& draw_orbit) const {
    const PointMass host = slot.host(around_);
    const double gm = slot.gravitational_constant() * host.mass;
    slot.fill(slot.bodies, 0, Kind::Asteroid, [&](Random& random) {
      const Motion relative = plane(draw_orbit(random).motion(gm));
      return Motion{host.position + relative.position, host.velocity + relative.velocity};
    });
  }

 private:
  // Without its last 2%, which would cross the orbits of planets.
  static double rayleigh(double mean, Random& random) {
    return mean * std::sqrt(-4 / std::numbers::pi * std::log(random.uniform(0.02, 1)));
  }

  std::string around_;
  std::string planet_;
  double mean_eccentricity_ = 0.05;
  double mean_inclination_ = 5;
};

// With a planet, it has Kirkwood's gaps at that planet's resonances.
class Belt : public Asteroids {
 public:
  std::vector<Parameter> parameters() override {
    std::vector<Parameter> all = Asteroids::parameters();
    all.push_back(length_key("inner_radius", inner_radius_));
    all.push_back(length_key("radius", radius_));
    return all;
  }

  void prepare(const Units& /*units*/) override {
    if (inner_radius_ > radius_) throw Error("inner_radius must not be more than radius");
  }

  void generate(const Slot& slot) const override {
    std::vector<double> gaps;
    if (has_planet()) {
      const double planet = planet_orbit(slot).semi_major_axis();
      for (const double ratio : {3.0, 2.5, 7.0 / 3, 2.0}) gaps.push_back(planet * std::pow(ratio, -2.0 / 3));
    }
    fill(slot, Rotation(0, 0, 0), [&](Random& random) {
      double axis = 0;
      // The tries are counted, since a narrow belt may lie wholly in a gap.
      for (int tries = 0; tries < 16; ++tries) {
        axis = random.uniform(inner_radius_, radius_);
        if (std::ranges::none_of(gaps, [&](double gap) { return std::abs(axis / gap - 1) < kGapHalfWidth; }))
          break;
      }
      const double longitude = random.angle();
      return scatter(axis, longitude, random);
    });
  }

 private:
  static constexpr double kGapHalfWidth = 0.01;

  double inner_radius_ = 2.1;
  double radius_ = 3.3;
};

// Two swarms on tadpole orbits, 60 degrees ahead of a planet and behind it.
class Trojans : public Asteroids {
 public:
  void prepare(const Units& /*units*/) override {
    if (!has_planet()) throw Error("trojans need the name of their planet, such as planet = \"Jupiter\"");
  }

  void generate(const Slot& slot) const override {
    const Orbit planet = planet_orbit(slot);
    // To first order in the eccentricity.
    const double planet_longitude = planet.anomaly - 2 * planet.eccentricity * std::sin(planet.anomaly);
    fill(slot, Rotation(planet.inclination, planet.node, planet.argument), [&](Random& random) {
      const double side = random.uniform() < 0.6 ? 1 : -1;
      const double libration = random.uniform(-10, 10);
      const double lead = (62 + libration + random.uniform(-10, 10)) * kDegree;
      return scatter(planet.semi_major_axis(), planet_longitude + side * lead, random);
    });
  }
};

}  // namespace

std::unique_ptr<Model> make_belt() { return std::make_unique<Belt>(); }
std::unique_ptr<Model> make_trojans() { return std::make_unique<Trojans>(); }

}  // namespace orrery
