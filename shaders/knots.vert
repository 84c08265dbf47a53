// Young clusters in their glowing hydrogen. Each rides on a body of a disc, and lights up where that body is on a ridge
// of the light, as star formation does in arms and tails.

layout(binding = 0) uniform sampler2D light;
layout(binding = 1) uniform sampler2D density;
BODIES;
READINGS;
SPOT_OUTPUTS

void main() {
  const uint kMembers = 8u;
  uint member = uint(gl_VertexID) % kMembers;
  uint i = (uint(gl_VertexID) - member) * shot.cloud_stride;
  Body body = bodies[i];
  vec2 pixel;
  emit(kNoSpot);
  if (!carries_dust(body) || !project(body, pixel) || !is_inside(pixel, shot.picture_size)) return;

  vec3 here = texel_at(light, pixel * shot.light_scale).rgb;
  float spacing = cloud_spacing(density, pixel, key);
  Relief relief = relief_at(density, pixel, 3.0 * spacing);
  // A round peak is a nucleus, and has no grain.
  float vigor = smoothstep(0.0, 0.4, min(relief.ridge, 1.3 * length(relief.grain))) * disc_share(here);
  vigor /= 1.0 + 0.25 * mean_of(here) / key;
  vigor *= min(shot.dust, 1.0) * sqrt(shot.exposure) * smoothstep(0.004, 0.06, mean_of(here) / key) * min(spacing / shot.pixel_scale / 1.5, 1.0);

  vec4 knot = dice(i + 0x3c6ef372u);
  vec4 luck = dice(uint(gl_VertexID) + 0x1b873593u);
  vec3 away = (luck.xyz - 0.5) * luck.w * 4.0 * spacing;
  pixel += vec2(dot(shot.right.xyz, away), dot(shot.up.xyz, away));
  float size = min(spacing / shot.pixel_scale, 12.0);
  if (member < 3u && knot.x < 0.4) {
    emit(make_spot(pixel, vec3(1.0, 0.14, 0.3), 0.75 * vigor * knot.y, sqrt(size) * (0.5 + 0.75 * luck.z)));
  } else if (member == 0u) {
    emit(make_spot(pixel, vec3(0.25, 0.5, 1.0), 0.22 * vigor, 0.9 * size));
  } else {
    emit(make_spot(pixel, vec3(0.4, 0.65, 1.0), vigor * (0.2 + 1.1 * knot.y * luck.z * luck.z), 0.75));
  }
}
