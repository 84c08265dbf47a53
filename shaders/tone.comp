// Maps light to the screen with the arcsinh stretch of sky surveys (Lupton et al. 2004), which shows faint tails and
// bright cores together and keeps their colours.

layout(local_size_x = 16, local_size_y = 8) in;
layout(binding = 0) uniform sampler2D light;
layout(binding = 0, rgba8) writeonly uniform image2D picture;
READINGS;

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  vec3 color = texel_at(light, (vec2(pixel) + 0.5) * shot.light_scale).rgb / key;
  float relative = mean_of(color) + 1e-12;
  float stops = log2(relative);
  color /= relative;
  // Old, warm stars crowd the dense parts of a galaxy, and young blue ones its outskirts.
  if (shot.coloring == kNatural) {
    color *= mix(mix(vec3(0.76, 0.97, 1.25), vec3(1.3, 1.0, 0.72), smoothstep(-2.0, 3.0, stops)), vec3(1.05, 1.0, 0.95), 0.7 * shot.resolved);
  }
  if (shot.coloring == kByDensity) color = 1.6 * color_map(place_in_range(stops));

  float exposed = relative * shot.exposure * shot.glow;
  // The second, deeper stretch lifts a galaxy's tails, which have a hundredth of the light of its disc.
  float stretched = asinh(6.0 * exposed) / 5.6 + mix(0.022, 0.008, shot.resolved) * asinh(130.0 * exposed);
  vec3 shown = stretched * to_display(color);
  // Like film, it fades to white rather than clipping one channel.
  shown = mix(shown, vec3(stretched), 0.6 * smoothstep(0.7, 1.5, stretched));
  shown *= inversesqrt(sqrt(1.0 + 0.8 * shown * shown * shown * shown));
  const vec3 kSky = vec3(0.008, 0.010, 0.020);
  float dither = (fract(dot(vec2(pixel), vec2(0.7548777, 0.5698403))) - 0.5) / 255.0;
  imageStore(picture, pixel, vec4(kSky + shown + dither * step(0.002, stretched), 1.0));
}
