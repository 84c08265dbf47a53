// Some of the bodies are also drawn as single stars: many faint and a few bright, and dimmer where the light is dense.

layout(binding = 0) uniform sampler2D light;
BODIES;
READINGS;
SPOT_OUTPUTS

void main() {
  uint i = uint(gl_VertexID) * shot.star_stride;
  Body body = bodies[i];
  uint kind = kind_of(body);
  vec4 luck = dice(i);
  vec2 pixel;
  emit(kNoSpot);
  if (!project(body, pixel) || !is_inside(pixel, shot.picture_size)) return;

  float relative = mean_of(texel_at(light, pixel * shot.light_scale).rgb) / key;
  vec3 color = color_of(body);
  float flux = mix(0.09, 0.2, shot.resolved) * pow(luck.z + mix(0.01, 0.002, shot.resolved), -0.6);
  if (shot.coloring == kByDensity) color = color_map(place_in_range(log2(relative + 1e-9)));
  // As in an old cluster, the brightest stars are orange giants, with some blue ones among them.
  if (shot.coloring == kNatural && kind == kStar) {
    color = luck.w < 0.3 ? vec3(0.4, 0.62, 1.0) : mix(vec3(1.0, 0.5, 0.22), vec3(1.0, 0.92, 0.85), sqrt(luck.z));
  }
  // Where masses differ, the heavy stars are the bright, blue ones.
  if (kind == kStar && shot.resolved > 0.0 && code_of(body, 2) > 0u) {
    float octaves = (float(code_of(body, 2)) - 128.0) / 8.0;
    flux = max(flux * exp2(0.25 * min(octaves, 0.0)), 0.3 * exp2(min(octaves, 5.0)) - 0.3);
    if (shot.coloring == kNatural) color = mix(color, vec3(0.4, 0.62, 1.0), smoothstep(0.5, 2.5, octaves));
  }
  if (kind == kAsteroid) flux = 0.2 + 0.25 * luck.z;
  if (kind == kBulge || kind == kDark) flux = min(0.4 * flux, 0.12);
  float nearness = shot.target_depth / dot(shot.forward, vec4(body.offset, 1.0));
  flux *= shot.star_gain * sqrt(shot.exposure) * min(sqrt(nearness), 3.0);
  // Stars that overlap give way to the smooth light, or a cluster's core would burn out.
  float overlap = relative * key * pow(shot.light_scale * shot.pixel_scale, 2.0) / float(shot.star_stride);
  flux /= 1.0 + 0.35 * relative * shot.glow + 1.1 * pow(overlap + 1e-9, 0.8) * shot.resolved;
  emit(make_spot(pixel, color, flux, 0.66 * pow(1.0 + flux, 0.25)));
}
