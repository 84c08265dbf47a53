// Some of the bodies are also drawn as single stars: many faint and a few bright, and dimmer where the light is dense.

layout(binding = 0) uniform sampler2D light;
BODIES;
READINGS;

flat out vec3 peak;
flat out vec3 spot;  // its centre and width, in pixels

void main() {
  uint i = uint(gl_VertexID) * shot.star_stride;
  Body body = bodies[i];
  uint kind = kind_of(body);
  vec4 luck = dice(i);
  vec2 pixel;
  gl_Position = vec4(2.0, 2.0, 2.0, 1.0);
  gl_PointSize = 1.0;
  if (!project(body, pixel) || !is_inside(pixel, shot.picture_size)) return;

  float relative = mean_of(texel_at(light, pixel * shot.light_scale).rgb) / key;
  vec3 color = color_of(body);
  float flux = 0.05 * pow(luck.z + 0.001, -0.6);
  if (shot.coloring == kByDensity) color = color_map(place_in_range(log2(relative + 1e-9)));
  if (shot.coloring == kNatural && kind == kStar) color = mix(vec3(1.0, 0.55, 0.28), vec3(0.5, 0.7, 1.0), luck.w);
  // Discs have knots of glowing hydrogen.
  if (shot.coloring == kNatural && kind == kDisc && luck.w < 0.12) color = vec3(1.0, 0.33, 0.5);
  if (kind == kAsteroid) flux = 0.1 + 0.14 * luck.z;
  if (kind == kBulge || kind == kDark) flux = min(0.4 * flux, 0.12);
  flux *= shot.star_gain * sqrt(shot.exposure) / (1.0 + 0.35 * relative * shot.glow);

  // No narrower than this, or it would twinkle as it crosses pixels.
  const float kNarrowest = 0.62;
  float width = 0.62 * shot.pixel_scale * shot.point_size * sqrt(1.0 + 0.6 * flux);
  flux *= min(1.0, width / kNarrowest);
  width = max(width, kNarrowest);
  peak = flux * to_display(color);
  spot = vec3(pixel, width);
  gl_Position = vec4(2.0 * pixel / shot.picture_size - 1.0, 0.0, 1.0);
  gl_PointSize = min(2.0 * width * sqrt(2.0 * log(max(flux * 200.0, 1.5))) + 0.5, 63.0);
}
