// Wisps of dust. Each rides on a body of a disc and lies along the contours of the light. They are thickest on the inner
// edge of an arm, and in the plane of a disc seen edge on.

layout(binding = 0) uniform sampler2D light;
layout(binding = 1) uniform sampler2D density;
BODIES;
READINGS;

out vec2 place;  // the wisp is within 1 of the middle
flat out vec4 wisp;  // its optical depth, and three numbers for its bends

void main() {
  uint i = uint(gl_VertexID / 3) * shot.cloud_stride;
  Body body = bodies[i];
  vec4 luck = dice(i + 0x7f4a7c15u);
  vec2 pixel;
  gl_Position = kNoSpot.position;
  if (luck.x < 0.25 || !carries_dust(body) || !project(body, pixel) || !is_inside(pixel, shot.picture_size)) return;

  vec3 here = texel_at(light, pixel * shot.light_scale).rgb;
  float spacing = cloud_spacing(density, pixel, key);
  Relief fine = relief_at(density, pixel, 2.5 * spacing);
  Relief broad = relief_at(density, pixel, 7.0 * spacing);
  // On an arm's inner edge the light rises outward, against the run of the whole disc.
  float lane = smoothstep(-0.22, 0.3, -dot(fine.slope, broad.slope) / (length(broad.slope) + 0.25) + 0.25 * fine.ridge);
  lane *= smoothstep(0.05, 0.55, length(broad.slope));
  float plane = smoothstep(0.5, 1.0, length(broad.grain)) * smoothstep(0.7, 2.0, mean_of(here) / key) * smoothstep(0.9, 0.1, length(broad.slope));
  vec2 edge = min(pixel, shot.picture_size - pixel) / (4.0 * spacing);
  float depth = shot.dust * ((0.16 * luck.x * luck.x + 0.42 * lane) * (0.2 + 0.8 * disc_share(here)) + 0.5 * plane) * luck.x * luck.x *
                smoothstep(0.03, 0.8, mean_of(here) / key) * min(min(edge.x, edge.y), 1.0);

  vec2 grain = fine.grain * smoothstep(-0.2, 0.2, fine.ridge) + 0.5 * broad.grain +
               0.4 * doubled_angle(broad.slope) / (length(broad.slope) + 0.1) + 0.35 * (luck.zw - 0.5);
  // Of the two ways along the wisp, each wisp changes over at an angle of its own, where it is faded out.
  float turn = 6.2831853 * luck.z;
  float angle = atan(grain.y * cos(turn) - grain.x * sin(turn), grain.x * cos(turn) + grain.y * sin(turn));
  vec2 across = vec2(cos(0.5 * (angle + turn)), sin(0.5 * (angle + turn)));
  vec2 size = spacing * vec2(6.0, 1.7) * (0.5 + luck.y);
  // So is one with no clear direction, which would spin, and one finer than the pixels.
  depth *= smoothstep(3.14, 2.7, abs(angle)) * smoothstep(0.0, 0.15, length(grain)) * min(size.y / 2.5, 1.0);
  size = max(size, 2.5);
  if (depth < 0.012) return;

  place = vec2[](vec2(-1.732, -1.0), vec2(1.732, -1.0), vec2(0.0, 2.0))[gl_VertexID % 3];
  wisp = vec4(depth, dice(i + 0x2545f491u).xyz);
  pixel += place.x * size.x * vec2(-across.y, across.x) + place.y * size.y * across;
  gl_Position = vec4(2.0 * pixel / shot.picture_size - 1.0, 0.0, 1.0);
}
