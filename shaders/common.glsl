#version 430 core
// In front of every shader. Pixels count from the bottom left.

layout(std140, binding = 0) uniform Shot {
  vec4 right, up, forward;  // take a body's offset to the camera's axes
  vec2 picture_size;
  ivec2 light_size;
  float focal_length, light_scale, pixel_scale, point_size;
  uint count, star_stride;
  int coloring, shows_dark;
  vec2 code_range;
  float exposure, bloom;
  float glow, star_gain, full_weight;
  int is_crowded;
  uint cloud_stride, dusty_kinds;
  float dust, resolved;
  float target_depth, dark_weight;
} shot;

// FrameBody
struct Body {
  vec3 offset;
  uint codes;
};

// Each shader that needs one of these declares it, since some stages may hold no buffers at all.
#define BODIES layout(std430, binding = 0) readonly buffer Bodies { Body bodies[]; }
#define READINGS layout(std430, binding = 1) buffer Readings { float key; }
#define SUMS layout(std430, binding = 2) buffer Sums { uint sums[]; }

const uint kGas = 0u, kDark = 1u, kDisc = 2u, kBulge = 3u, kStar = 4u, kAsteroid = 7u;
const int kNatural = 0, kByKind = 1, kByGalaxy = 2, kBySpeed = 3, kByMass = 4, kByDensity = 5;

uint kind_of(Body body) { return body.codes & 0x7fu; }
uint code_of(Body body, int place) { return body.codes >> (8 * place) & 0xffu; }

// False for a body that is hidden, behind the eye, or drawn as a marker.
bool project(Body body, out vec2 pixel) {
  vec4 point = vec4(body.offset, 1.0);
  float depth = dot(shot.forward, point);
  pixel = 0.5 * shot.picture_size + shot.focal_length / depth * vec2(dot(shot.right, point), dot(shot.up, point));
  return depth > 0.0 && (body.codes & 0x80u) == 0u && (kind_of(body) != kDark || shot.shows_dark != 0);
}

bool is_inside(vec2 pixel, vec2 size) { return all(greaterThanEqual(pixel, vec2(0.0))) && all(lessThan(pixel, size)); }

// Four numbers in [0, 1) that depend on the seed alone, so that a body keeps its looks from frame to frame.
vec4 dice(uint seed) {
  uvec4 bits = seed * uvec4(0x9e3779b1u, 0x85ebca77u, 0xc2b2ae3du, 0x27d4eb2fu) + 0x165667b1u;
  bits = (bits ^ bits >> 15) * 0x2c1b3c6du;
  bits = (bits ^ bits >> 12) * 0x297a2d39u;
  return vec4((bits ^ bits >> 15) >> 8) / 16777216.0;
}

float mean_of(vec3 color) { return (color.r + color.g + color.b) / 3.0; }

vec4 texel_at(sampler2D image, vec2 pixel) { return textureLod(image, pixel / vec2(textureSize(image, 0)), 0.0); }

vec4 blurred_at(sampler2D image, vec2 pixel, float reach) {
  return 0.25 * (texel_at(image, pixel + reach) + texel_at(image, pixel - reach) +
                 texel_at(image, pixel + vec2(reach, -reach)) + texel_at(image, pixel - vec2(reach, -reach)));
}

// The share of its light that a level keeps, at this many bodies to a pixel of level 0. The rest goes on to the next,
// coarser level: so a body's light spreads until it meets that of enough neighbours. Even the brightest parts pass a
// little on, which is the bloom.
float share_kept(float bodies, float level) {
  float in_pixel = bodies * exp2(2.0 * level) / (shot.point_size * shot.point_size);
  float share = in_pixel * in_pixel / (in_pixel * in_pixel + 120.0);
  return share * (1.0 - shot.bloom * min(0.1 + 0.07 * level, 0.3));
}
