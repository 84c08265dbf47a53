// A disc, a bulge and a dark halo, all of live bodies, each in equilibrium in the field of all three.

#include <algorithm>
#include <array>

#include "core/error.hpp"
#include "scenes/models/disc.hpp"
#include "scenes/models/model.hpp"

namespace orrery {
namespace {

constexpr double kBulgeCutoff = 10;  // in its scale radii

class Galaxy : public Model {
 public:
  std::vector<Parameter> parameters() override {
    return {
        mass_key("disc.mass", disc_mass_, 0),
        length_key("disc.radius", disc_radius_),
        length_key("disc.height", disc_height_),
        {.name = "disc.toomre_q", .field = &toomre_q_, .min = 0, .max = 5},
        {.name = "disc.arms", .field = &arms_, .min = 0, .max = 8},
        {.name = "disc.arm_strength", .field = &arm_strength_, .min = 0, .max = 1},
        {.name = "disc.arm_pitch", .field = &arm_pitch_, .min = 5, .max = 35},
        mass_key("bulge.mass", bulge_mass_, 0),
        length_key("bulge.radius", bulge_radius_),
        mass_key("halo.mass", halo_mass_, 0),
        length_key("halo.radius", halo_radius_),
        {.name = "halo.cutoff", .field = &halo_cutoff_, .min = 2, .max = 1e4},
        {.name = "halo.share", .field = &halo_share_, .min = 0.01, .max = 0.99},
    };
  }

  void prepare(const Units& /*units*/) override {
    if (disc_mass_ + bulge_mass_ == 0) throw Error("a galaxy needs a disc or a bulge with some mass");
    if (disc_mass_ > 0 && (disc_height_ > disc_radius_ || disc_height_ < 0.01 * disc_radius_)) {
      throw Error("disc.height must be between 0.01 and 1 times disc.radius");
    }
  }

  // About the distance between neighbours in the disc.
  std::optional<double> softening(size_t count) const override {
    const double size = disc_mass_ > 0 ? disc_radius_ : 2 * bulge_radius_;
    return 3.2 * size / std::cbrt(static_cast<double>(count));
  }

  void generate(const Slot& slot) const override {
    // The tables are made with G, the total mass and the disc's scale length all 1.
    const double total = disc_mass_ + bulge_mass_ + halo_mass_;
    const double speed = std::sqrt(slot.gravitational_constant() * total / disc_radius_);
    const double softening = slot.softening / disc_radius_;
    const double bulge_scale = bulge_radius_ / disc_radius_;
    const double halo_scale = halo_radius_ / disc_radius_;
    const double reach = std::max({halo_cutoff_ * halo_scale, kBulgeCutoff * bulge_scale, DiscShape::kEdge});
    const RadialGrid grid(3e-3 * std::min({bulge_scale, halo_scale, 1.0}), kCutoffsToEdge * reach);
    const RadialProfile bulge = hernquist_density(bulge_scale, kBulgeCutoff * bulge_scale);
    const RadialProfile halo = hernquist_density(halo_scale, halo_cutoff_ * halo_scale);
    const DiscShape shape{.mass = disc_mass_ / total,
                          .height = disc_height_ / disc_radius_,
                          .toomre_q = toomre_q_,
                          .arms = static_cast<int>(arms_),
                          .arm_strength = arm_strength_,
                          .arm_pitch = arm_pitch_ * kDegree};

    RadialGrid::Values shells = grid.shell_masses(bulge, bulge_mass_ / total);
    std::ranges::transform(shells, grid.shell_masses(halo, halo_mass_ / total), shells.begin(), std::plus());
    const RadialGrid::Values depth_of_spheres = grid.well_depth(shells, softening);
    // The spheres feel the disc as its mean over directions.
    double inside = 0;
    for (size_t k = 0; k < shells.size(); ++k) {
      const double enclosed = std::max(inside, shape.enclosed_mass(grid.radius(k)));
      shells[k] += enclosed - inside;
      inside = enclosed;
    }
    const RadialGrid::Values depth = grid.well_depth(shells, softening);

    const auto fill = [&](const BodyRange& range, double mass, Kind kind, const auto& model) {
      slot.fill(range, mass, kind, [&](Random& random) {
        const Motion motion = model.draw(random);
        return Motion{disc_radius_ * motion.position, speed * motion.velocity};
      });
    };
    // Mirrored pairs keep a sphere's cusp exactly on the disc's centre, and at rest there.
    const auto fill_mirrored = [&](const BodyRange& range, double mass, Kind kind,
                                   const RadialProfile& density) {
      if (range.count == 0) return;
      const size_t pairs = range.count / 2;
      const size_t drawn = range.count - pairs;
      const double drawn_mass = mass * static_cast<double>(drawn) / static_cast<double>(range.count);
      fill(range.part(0, drawn), drawn_mass, kind, IsotropicSphere(grid, density, depth));
      mirror(range.part(drawn, pairs), drawn);
    };

    const std::vector<size_t> counts = share_bodies(slot.bodies.count);
    const BodyRange disc = slot.bodies.part(0, counts[0]);
    if (disc.count > 0) {
      const auto pull = [&](double radius) { return grid.pull(depth_of_spheres, radius); };
      fill(disc, disc_mass_, Kind::Disc, Disc(shape, pull, softening));
      move_to_centre(disc);
    }
    fill_mirrored(slot.bodies.part(counts[0], counts[1]), bulge_mass_, Kind::Bulge, bulge);
    fill_mirrored(slot.bodies.part(counts[0] + counts[1], counts[2]), halo_mass_, Kind::Dark, halo);
  }

 private:
  // For the disc, the bulge and the halo. All stars have about the same mass, and the halo has an even count.
  std::vector<size_t> share_bodies(size_t count) const {
    const double dark = halo_mass_ > 0 ? halo_share_ : 0;
    const double per_mass = (1 - dark) / (disc_mass_ + bulge_mass_);
    std::vector<size_t> counts =
        apportion(count, std::array{disc_mass_ * per_mass, bulge_mass_ * per_mass, dark});
    if (counts[2] > 1 && counts[2] % 2 == 1) {
      --counts[2];
      ++counts[disc_mass_ > 0 ? 0 : 1];
    }
    return counts;
  }

  static void mirror(const BodyRange& images, size_t distance_back) {
    Snapshot& scene = images.scene;
    images.for_each([&](size_t i) {
      const size_t original = i - distance_back;
      scene.mass[i] = scene.mass[original];
      scene.position[i] = -scene.position[original];
      scene.velocity[i] = -scene.velocity[original];
      scene.kind[i] = scene.kind[original];
    });
  }

  // In galactic units, a spiral a little smaller than the Milky Way, with the inner part of its halo.
  double disc_mass_ = 4;
  double disc_radius_ = 3;
  double disc_height_ = 0.5;
  double toomre_q_ = 1.5;
  int64_t arms_ = 0;
  double arm_strength_ = 0.6;
  double arm_pitch_ = 18;
  double bulge_mass_ = 1;
  double bulge_radius_ = 0.7;
  double halo_mass_ = 25;
  double halo_radius_ = 12;
  double halo_cutoff_ = 4;  // in scale radii
  double halo_share_ = 0.35;
};

}  // namespace

std::unique_ptr<Model> make_galaxy() { return std::make_unique<Galaxy>(); }

}  // namespace orrery
