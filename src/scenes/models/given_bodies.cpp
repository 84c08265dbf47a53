// Bodies that are stated, not drawn: one in the scene file itself, or those of a particle file.

#include <algorithm>

#include "core/error.hpp"
#include "scenes/models/model.hpp"

namespace orrery {
namespace {

class Body : public Model {
 public:
  std::vector<Parameter> parameters() override {
    return {mass_key("mass", mass_, 0), length_key("radius", radius_, 0)};
  }

  std::optional<size_t> fixed_count() const override { return 1; }
  bool labels_bodies() const override { return true; }

  void generate(const Slot& slot) const override {
    Snapshot& scene = slot.bodies.scene;
    scene.mass[slot.bodies.begin] = mass_;
    if (radius_ == 0) return;
    scene.radius.resize(scene.size());
    scene.radius[slot.bodies.begin] = radius_;
  }

 private:
  double mass_ = 1;
  double radius_ = 0;
};

class File : public Model {
 public:
  std::vector<Parameter> parameters() override {
    std::vector<Parameter> all{
        {.name = "path", .field = &path_},
        {.name = "mass", .field = &mass_, .dimension = Dimension::Mass, .min = kAboveZero},
        {.name = "scale", .field = &scale_, .dimension = Dimension::Length, .min = kAboveZero},
        {.name = "centre", .field = &centre_},
        {.name = "around", .field = &around_},
    };
    for (const Parameter& parameter : reading_.parameters()) {
      if (parameter.name != "n" && parameter.name != "seed") all.push_back(parameter);
    }
    return all;
  }

  void prepare(const Units& units) override {
    if (!around_.empty() && file_.orbits.empty())
      throw Error("only a file of orbital elements takes 'around'");
    if (!file_.orbits.empty() && (centre_ || !units.is_physical()))
      throw Error("orbital elements need a scene with physical units, and take no 'centre'");
    const Units own = bodies_.units;
    const BodyRange all{bodies_, 0, bodies_.size()};
    if (own.is_physical() != units.is_physical() && !(mass_ && scale_)) {
      throw Error(own.is_physical()
                      ? "the file has physical units and the scene has none: give the scene units, or "
                        "the file a mass and a scale"
                      : "the file has no physical units: give its units, or a mass and a scale");
    }
    const bool converts = own.is_physical() && units.is_physical();
    const double own_mass = centre_of_mass(all).mass;
    if (mass_ && own_mass == 0) throw Error("the file has no mass to scale");
    const double mass_factor = converts ? own.mass_in_kg / units.mass_in_kg : 1;
    const double length_factor = converts ? own.length_in_m / units.length_in_m : 1;
    rescale(bodies_, mass_ ? *mass_ / own_mass : mass_factor, scale_.value_or(length_factor), units);
    for (StatedOrbit& orbit : file_.orbits) orbit.pericentre *= scale_.value_or(length_factor);
    if (centre_) move_to_centre(all);
  }

  std::optional<size_t> fixed_count() const override { return bodies_.size(); }
  bool labels_bodies() const override { return !bodies_.name.empty() || !bodies_.radius.empty(); }
  ParticleFile* file() override { return &file_; }

  void generate(const Slot& slot) const override {
    Snapshot& scene = slot.bodies.scene;
    const auto copy = [&](auto column) {
      if ((bodies_.*column).empty()) return;
      (scene.*column).resize(scene.size());
      std::ranges::copy(bodies_.*column, slot.bodies.of(scene.*column).begin());
    };
    copy(&Snapshot::mass);
    copy(&Snapshot::position);
    copy(&Snapshot::velocity);
    copy(&Snapshot::kind);
    copy(&Snapshot::name);
    copy(&Snapshot::radius);
    for (const ExtraColumn& column : bodies_.extra) copy_extra(column, slot.bodies);
    if (!file_.orbits.empty()) place_around(slot.host(around_), slot.bodies);
    if (!bodies_.softening.empty()) scene.softening.resize(scene.size(), kUnstatedSoftening);
    copy(&Snapshot::softening);
    // Beside other bodies these would clash.
    if (scene.size() == bodies_.size()) {
      copy(&Snapshot::id);
      copy(&Snapshot::component);
    }
  }

 private:
  // The scene's other bodies have no value, which for real numbers is NaN.
  static void copy_extra(const ExtraColumn& column, const BodyRange& range) {
    const auto copy = [&]<class T>(const std::vector<T>& values) {
      // Another file may have a column of this name and another type.
      ColumnOf<T> info{column.info};
      const auto clashes = [&](const ExtraColumn& one) {
        return one.info.name == info.name && one.values.index() != column.values.index();
      };
      while (std::ranges::any_of(range.scene.extra, clashes)) info.name += '_';
      const size_t before = range.scene.extra.size();
      std::vector<T>& all = range.scene.column(info);
      if constexpr (std::is_same_v<T, double>) {
        if (range.scene.extra.size() > before) std::ranges::fill(all, NAN);
      }
      std::ranges::copy(values, range.of(all).begin());
    };
    std::visit(copy, column.values);
  }

  void place_around(const PointMass& host, const BodyRange& range) const {
    Snapshot placed = bodies_;
    place_on_orbits(placed, file_.orbits, host.mass, commonest_epoch(file_.orbits));
    range.for_each([&](size_t i) {
      range.scene.position[i] = host.position + placed.position[i - range.begin];
      range.scene.velocity[i] = host.velocity + placed.velocity[i - range.begin];
    });
  }

  ParticleFile file_;
  Snapshot& bodies_ = file_.bodies;
  std::string path_;
  SourceSettings reading_;
  std::string around_;
  std::optional<double> mass_;
  std::optional<double> scale_;  // what the file's unit of length becomes
  bool centre_ = false;
};

}  // namespace

std::unique_ptr<Model> make_body() { return std::make_unique<Body>(); }
std::unique_ptr<Model> make_file() { return std::make_unique<File>(); }

}  // namespace orrery
