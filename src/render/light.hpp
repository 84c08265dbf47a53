#pragma once

#include <optional>
#include <vector>

#include "render/gl.hpp"
#include "render/shot.hpp"

namespace orrery {

// The bodies as a telescope would see them: smooth light where they are dense, single stars where they are
// sparse. Each pass is explained in its shader.
class Light {
 public:
  Light();

  // Writes `picture`, which is attached to the bound framebuffer.
  void draw(const Shot& shot, GLuint bodies, const GlTexture& picture);

 private:
  struct Level {
    GlTexture passed;  // the light that finer levels did not keep, and the count of all bodies
    GlTexture smooth;  // the light that this level and coarser ones keep
  };

  void bind(const Shot& shot, GLuint bodies, int shrink) const;
  void make_levels(Viewport base);
  void smooth_light();
  void draw_details(const Shot& shot);

  GlProgram splat_{"splat.comp"};
  GlProgram resolve_{"resolve.comp"};
  GlProgram spread_{"spread.comp"};
  GlProgram gather_{"gather.comp"};
  GlProgram meter_{"meter.comp"};
  GlProgram tone_{"tone.comp"};
  GlProgram dust_{"dust.vert", "dust.frag"};
  GlProgram knots_{"knots.vert", "stars.frag"};
  GlProgram sky_{"sky.vert", "stars.frag"};
  GlProgram stars_{"stars.vert", "stars.frag"};
  GlBuffer uniforms_;
  GlBuffer sums_;
  GlBuffer readings_;
  GlVertexArray no_vertices_;
  std::vector<Level> levels_;
  std::optional<GlTexture> density_;  // that of every level but the finest, as one mipmap
  bool is_software_ = gl_is_software();
};

}  // namespace orrery
