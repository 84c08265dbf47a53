// A uniform ball or thick shell that is out of equilibrium: at rest, spinning, expanding or stirred.

#include "core/error.hpp"
#include "scenes/models/model.hpp"

namespace orrery {
namespace {

class Cloud : public Model {
 public:
  std::vector<Parameter> parameters() override {
    return {
        mass_key("mass", mass_),
        length_key("radius", radius_),
        length_key("inner_radius", inner_radius_, 0),
        {.name = "spin", .field = &spin_, .dimension = Dimension::Rate},
        {.name = "expansion", .field = &expansion_, .dimension = Dimension::Rate},
        {.name = "dispersion", .field = &dispersion_, .dimension = Dimension::Velocity, .min = 0},
    };
  }

  void prepare(const Units& /*units*/) override {
    if (inner_radius_ > radius_) throw Error("inner_radius must not be more than radius");
  }

  void generate(const Slot& slot) const override {
    const double hollow = std::pow(inner_radius_ / radius_, 3);
    slot.fill(slot.bodies, mass_, Kind::Star, [&](Random& random) {
      const double radius = radius_ * std::cbrt(random.uniform(hollow, 1));
      const Vec3d position = radius * random.direction();
      const Vec3d stirring{random.normal(), random.normal(), random.normal()};
      return Motion{position,
                    cross(Vec3d{0, 0, spin_}, position) + expansion_ * position + dispersion_ * stirring};
    });
    move_to_centre(slot.bodies);
  }

 private:
  double mass_ = 1;
  double radius_ = 1;
  double inner_radius_ = 0;
  double spin_ = 0;
  double expansion_ = 0;
  double dispersion_ = 0;
};

}  // namespace

std::unique_ptr<Model> make_cloud() { return std::make_unique<Cloud>(); }

}  // namespace orrery
