// Turns the integer sums into the finest level of light, in bodies to a pixel, and clears them for the next frame.

layout(local_size_x = 16, local_size_y = 8) in;
layout(binding = 0, rgba32f) writeonly uniform image2D passed;
SUMS;

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(pixel, shot.light_size))) return;
  int first = 3 * (pixel.y * shot.light_size.x + pixel.x);
  vec3 light = vec3(sums[first], sums[first + 1], sums[first + 2]) / shot.full_weight;
  if (light != vec3(0.0)) sums[first] = sums[first + 1] = sums[first + 2] = 0u;
  imageStore(passed, pixel, vec4(light, mean_of(light)));
}
