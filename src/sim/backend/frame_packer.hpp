#pragma once

#include "core/frame.hpp"
#include "sim/diagnostics/centers.hpp"

namespace orrery {

// 128 for a ratio of 1.
ORRERY_HD inline uint8_t logarithmic_code(float ratio, float octaves) {
  return static_cast<uint8_t>(std::fmin(std::fmax(128.5F + 256 / octaves * std::log2(ratio), 0.0F), 255.0F));
}

// Turns bodies into a Frame, without leaving the memory that they are in.
template <class Exec>
class FramePacker {
 public:
  // The frame's scales are set already. `labels` go by the bodies' rows, and may still list some that have
  // merged. `followed` is the index of the body that the frame follows, if it names one.
  void pack(Exec& exec, const Particles<Exec>& bodies, const Labels& labels, std::optional<size_t> followed,
            Frame& frame) {
    const size_t count = bodies.size();
    if (labelled_rows_ != labels.size()) {
      labelled_rows_ = 0;
      read_labels(exec, bodies, labels);
      measure_visible_radius(exec, bodies, frame);
      labelled_rows_ = labels.size();
    }
    if (!frame.bodies || frame.count != count || frame.device != exec.device()) {
      frame.bodies.reset();
      frame.bodies.reset(static_cast<FrameBody*>(Exec::allocate(count * sizeof(FrameBody))), Exec::release);
      frame.count = count;
      frame.device = exec.device();
    }
    frame.origin =
        follower_.find(exec, bodies, frame.follow, followed, frame.length_scale).value_or(frame.origin);
    frame.kind_counts = kind_counts_;
    frame.visible_radius = visible_radius_;
    frame.components = components_;
    frame.mass_range = {mass_range_.x, mass_range_.y};
    frame.mass_scale = mass_range_.y > 0 ? std::sqrt(mass_range_.x) * std::sqrt(mass_range_.y) : 1;

    FrameBody* out = frame.bodies.get();
    const double* mass = bodies.mass();
    const Vec3d* position = bodies.position();
    const Vec3d* velocity = bodies.velocity();
    const Tag* tag = tags_.data();
    const Vec3d origin = frame.origin;
    const Vec3d per{1 / frame.length_scale, 1 / frame.mass_scale, 1 / frame.speed_scale};
    const double* radius = bodies.find(kRadiusColumn);
    const Lookup row = bodies.rows();
    const Lookup index = bodies.indices();
    Motion* motions = motions_.resize(marked_.size());
    exec.zero(motions, marked_.size());
    exec.for_each(count, [=] ORRERY_HD(size_t i) {
      const Tag own = tag[row(i)];
      out[index(i)] = {((position[i] - origin) * per.x).as<float>(), own.kind, own.component,
                       logarithmic_code(static_cast<float>(mass[i] * per.y), FrameBody::kMassOctaves),
                       logarithmic_code(norm((velocity[i] * per.z).as<float>()), FrameBody::kSpeedOctaves)};
      if ((own.kind & FrameBody::kIsMarker) == 0) return;
      motions[own.marker] = {true,    index(i),    radius != nullptr ? radius[i] : 0,
                             mass[i], position[i], velocity[i]};
    });
    list_markers(motions_.download(exec), labels, frame);
    exec.synchronize();
  }

  struct Tag {
    uint8_t kind;
    uint8_t component;
    uint8_t marker = 0;  // its place among them
  };

  struct Motion {
    bool is_present;
    size_t index;
    double radius;
    double mass;
    Vec3d position;
    Vec3d velocity;
  };

  // Public, as are those above, because a CUDA lambda must be in a public member.
  void read_labels(Exec& exec, const Particles<Exec>& bodies, const Labels& labels) {
    std::vector<Tag> tags(labels.size());
    kind_counts_ = {};
    components_ = 1;
    for (size_t i = 0; i < tags.size(); ++i) {
      tags[i] = {static_cast<uint8_t>(labels.kind[i]),
                 static_cast<uint8_t>(labels.component.empty() ? 0 : labels.component[i])};
      ++kind_counts_.at(tags[i].kind);
      components_ = std::max(components_, tags[i].component + 1);
    }
    marked_ = choose_markers(labels);
    for (size_t k = 0; k < marked_.size(); ++k) {
      tags[marked_[k]].kind |= FrameBody::kIsMarker;
      tags[marked_[k]].marker = static_cast<uint8_t>(k);
    }
    tags_.upload(exec, tags);

    const double* mass = bodies.mass();
    const Vec3d none{std::numeric_limits<double>::max(), 0, 0};
    const auto range = [=] ORRERY_HD(size_t i) { return mass[i] > 0 ? Vec3d{mass[i], mass[i], 0} : none; };
    mass_range_ = exec.reduce(bodies.size(), none, range, [] ORRERY_HD(Vec3d a, Vec3d b) {
      return Vec3d{lower(a, b).x, upper(a, b).y, 0};
    });
  }

  void measure_visible_radius(Exec& exec, const Particles<Exec>& bodies, const Frame& frame) {
    const Vec3d* position = bodies.position();
    const Tag* tag = tags_.data();
    const Vec3d center = frame.center;
    const Lookup row = bodies.rows();
    const auto term = [=] ORRERY_HD(size_t i) {
      const double distance = norm(position[i] - center);
      const bool counts = distance > 0 && tag[row(i)].kind != static_cast<uint8_t>(Kind::Dark) &&
                          tag[row(i)].kind < FrameBody::kIsMarker;
      return counts ? Vec3d{std::log(distance), 1, 0} : Vec3d{};
    };
    const Vec3d sum =
        exec.reduce(bodies.size(), Vec3d{}, term, [] ORRERY_HD(Vec3d a, Vec3d b) { return a + b; });
    visible_radius_ = sum.y > 0 ? std::exp(sum.x / sum.y) : frame.length_scale;
  }

 private:
  void list_markers(const std::vector<Motion>& motions, const Labels& labels, Frame& frame) const {
    frame.markers.clear();
    for (size_t k = 0; k < motions.size(); ++k) {
      const auto& [is_present, index, radius, mass, position, velocity] = motions[k];
      const size_t row = marked_[k];
      if (is_present)
        frame.markers.push_back({index, labels.name.empty() ? "" : labels.name[row], labels.kind[row], radius,
                                 mass, position, velocity});
    }
  }

  // Every body of a kind that has few, and then those with a name if there is room.
  std::vector<size_t> choose_markers(const Labels& labels) const {
    std::vector<size_t> marked;
    const auto is_rare = [&](size_t i) {
      return kind_counts_.at(static_cast<size_t>(labels.kind[i])) <= Frame::kMostMarkers;
    };
    const auto is_named = [&](size_t i) {
      return !is_rare(i) && !labels.name.empty() && !labels.name[i].empty();
    };
    const auto mark_all = [&](const auto& wanted) {
      const size_t before = marked.size();
      for (size_t i = 0; i < labels.kind.size() && marked.size() <= Frame::kMostMarkers; ++i) {
        if (wanted(i)) marked.push_back(i);
      }
      if (marked.size() > Frame::kMostMarkers) marked.resize(before);
    };
    mark_all(is_rare);
    mark_all(is_named);
    return marked;
  }

  Follower<Exec> follower_;
  size_t labelled_rows_ = 0;
  Buffer<Tag, Exec> tags_;  // by row
  std::array<size_t, kKindCount> kind_counts_{};
  int components_ = 1;
  double visible_radius_ = 1;
  Vec3d mass_range_{};  // the least and the greatest, in x and y
  std::vector<size_t> marked_;
  Buffer<Motion, Exec> motions_;
};

}  // namespace orrery
