// Passes the light that one level does not keep to the next, of half the size. Alpha carries the density of all bodies.

layout(local_size_x = 16, local_size_y = 8) in;
layout(location = 0) uniform float finer_level;
layout(binding = 0) uniform sampler2D finer;
layout(binding = 0, rgba32f) writeonly uniform image2D coarser;
layout(binding = 1, r32f) writeonly uniform image2D density;

void main() {
  vec4 light = blurred_at(finer, 2.0 * vec2(gl_GlobalInvocationID.xy) + 1.0, 0.9);
  light.rgb *= 1.0 - share_kept(light.a, finer_level);
  imageStore(coarser, ivec2(gl_GlobalInvocationID.xy), light);
  imageStore(density, ivec2(gl_GlobalInvocationID.xy), light.aaaa);
}
