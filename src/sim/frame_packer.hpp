#pragma once

#include "core/frame.hpp"
#include "sim/bodies.hpp"

namespace orrery {

// Turns bodies into a Frame, without leaving the memory that they are in.
template <class Exec>
class FramePacker {
 public:
  void pack(Exec& exec, const Bodies<Exec>& bodies, const Snapshot& labels, Frame& frame) {
    const size_t count = bodies.size();
    if (tags_.size() != count) upload_tags(exec, labels);
    if (!frame.bodies || frame.count != count || frame.device != exec.device()) {
      frame.bodies.reset();
      frame.bodies.reset(static_cast<FrameBody*>(Exec::allocate(count * sizeof(FrameBody))), Exec::release);
      frame.count = count;
      frame.device = exec.device();
    }
    FrameBody* out = frame.bodies.get();
    const double* mass = bodies.mass.data();
    const Vec3d* position = bodies.position.data();
    const Vec3d* velocity = bodies.velocity.data();
    const uint32_t* tag = tags_.data();
    const Vec3d origin = frame.origin;
    const double per_length = 1 / frame.length_scale;
    const double per_mass = bodies.total_mass > 0 ? 1 / bodies.total_mass : 0;
    exec.for_each(count, [=] ORRERY_HD(size_t i) {
      out[i] = {((position[i] - origin) * per_length).as<float>(), static_cast<float>(mass[i] * per_mass),
                norm(velocity[i].as<float>()), tag[i]};
    });
    exec.synchronize();
  }

 private:
  void upload_tags(Exec& exec, const Snapshot& labels) {
    std::vector<uint32_t> tags(labels.kind.size());
    for (size_t i = 0; i < tags.size(); ++i) {
      tags[i] =
          static_cast<uint32_t>(labels.kind[i]) | (labels.component.empty() ? 0 : labels.component[i] << 8);
    }
    tags_.upload(exec, tags);
  }

  Buffer<uint32_t, Exec> tags_;
};

}  // namespace orrery
