// Overlay::Quad, whose pixels count from the top left.
struct Quad {
  vec2 center, across, down;
  vec4 color, texels;
  vec3 detail;
  int shape;
};

layout(std430, binding = 3) readonly buffer Quads { Quad quads[]; };

out vec2 place;  // from -1 to 1
flat out vec4 color, texels;
flat out vec3 detail;
flat out int shape;
flat out float radius;  // half the quad's height, in pixels

void main() {
  const vec2 kCorners[6] = vec2[](vec2(-1, -1), vec2(1, -1), vec2(1, 1), vec2(-1, -1), vec2(1, 1), vec2(-1, 1));
  Quad quad = quads[gl_VertexID / 6];
  place = kCorners[gl_VertexID % 6];
  color = quad.color;
  texels = quad.texels;
  detail = quad.detail;
  shape = quad.shape;
  radius = length(quad.down);
  vec2 pixel = quad.center + place.x * quad.across + place.y * quad.down;
  gl_Position = vec4(vec2(2.0, -2.0) * pixel / shot.picture_size + vec2(-1.0, 1.0), 0.0, 1.0);
}
