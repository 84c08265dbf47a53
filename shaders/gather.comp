// From the coarsest level to the finest, adds up the light that each one keeps.

layout(local_size_x = 16, local_size_y = 8) in;
layout(location = 0) uniform float level;
layout(binding = 0) uniform sampler2D passed;
layout(binding = 1) uniform sampler2D coarser;
layout(binding = 0, rgba32f) writeonly uniform image2D gathered;

void main() {
  ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
  if (any(greaterThanEqual(pixel, textureSize(passed, 0)))) return;
  vec4 own = texelFetch(passed, pixel, 0);
  vec4 wider = blurred_at(coarser, 0.5 * (vec2(pixel) + 0.5), 0.5);
  imageStore(gathered, pixel, vec4(wider.rgb + own.rgb * share_kept(wider.a, level), own.a));
}
