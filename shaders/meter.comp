// Automatic exposure. The key is the geometric mean of the light at the places of a sample of the bodies. It changes
// smoothly as they move, so it needs no memory of earlier frames.

layout(local_size_x = 128) in;
layout(binding = 0) uniform sampler2D light;
BODIES;
READINGS;

shared vec2 totals[128];

void main() {
  const uint kSamples = 4096u;
  vec2 total = vec2(0.0);
  for (uint k = gl_LocalInvocationIndex; k < min(shot.count, kSamples); k += 128u) {
    uint i = shot.count <= kSamples ? k : min(uint((float(k) + dice(k).x) * (float(shot.count) / float(kSamples))), shot.count - 1u);
    vec2 pixel;
    if (!project(bodies[i], pixel) || !is_inside(pixel, shot.picture_size)) continue;
    vec2 inside = min(pixel, shot.picture_size - pixel) / shot.picture_size;
    float weight = smoothstep(0.0, 0.1, min(inside.x, inside.y));
    total += weight * vec2(log2(mean_of(texel_at(light, pixel * shot.light_scale).rgb) + 1e-9), 1.0);
  }
  totals[gl_LocalInvocationIndex] = total;
  barrier();
  if (gl_LocalInvocationIndex != 0u) return;
  // With hardly a body in view, it falls back to the light of all of them spread evenly.
  total = 2.0 * vec2(log2(float(shot.count) / float(shot.light_size.x * shot.light_size.y)), 1.0);
  for (int k = 0; k < 128; ++k) total += totals[k];
  key = exp2(total.x / total.y);
}
