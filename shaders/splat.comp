// Adds each body's colour to the pixels under it. Integer atomics give the same sums in any order, and are far
// quicker than the rasteriser at this.

layout(local_size_x = 256) in;
BODIES;
SUMS;

void add(ivec2 pixel, vec3 weight) {
  if (!is_inside(vec2(pixel), vec2(shot.light_size))) return;
  int first = 3 * (pixel.y * shot.light_size.x + pixel.x);
  for (int channel = 0; channel < 3; ++channel) atomicAdd(sums[first + channel], uint(weight[channel] + 0.5));
}

void main() {
  for (uint i = gl_GlobalInvocationID.x; i < shot.count; i += gl_NumWorkGroups.x * gl_WorkGroupSize.x) {
    Body body = bodies[i];
    vec2 pixel;
    if (!project(body, pixel) || !is_inside(pixel + 8.0, shot.picture_size + 16.0)) continue;
    pixel = pixel * shot.light_scale - 0.5;
    vec3 color = color_of(body);
    vec3 weight = shot.full_weight * color / max(mean_of(color), 0.5);
    if (kind_of(body) == kDark) weight *= shot.dark_weight;
    // In a crowd, one of the four pixels, chosen with its share as the odds, adds up to the same.
    if (shot.is_crowded != 0) {
      add(ivec2(floor(pixel + dice(i).xy)), weight);
      continue;
    }
    ivec2 corner = ivec2(floor(pixel));
    vec2 far = fract(pixel);
    add(corner, weight * (1.0 - far.x) * (1.0 - far.y));
    add(corner + ivec2(1, 0), weight * far.x * (1.0 - far.y));
    add(corner + ivec2(0, 1), weight * (1.0 - far.x) * far.y);
    add(corner + ivec2(1, 1), weight * far.x * far.y);
  }
}
