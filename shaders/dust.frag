in vec2 place;
flat in vec4 wisp;
out vec4 result;

void main() {
  float bend = 0.22 * sin(3.0 * place.x + 6.28 * wisp.y) + 0.1 * sin(8.0 * place.x + 6.28 * wisp.z);
  float across = 3.0 * (place.y - bend);
  float lumps = 1.0 + 0.45 * sin(11.0 * place.x + 6.28 * wisp.w);
  float depth = wisp.x * lumps * max(1.0 - dot(place, place), 0.0) / (1.0 + across * across);
  // Dust takes more blue than red.
  result = vec4(exp(-depth * vec3(0.62, 0.92, 1.25)), 1.0);
}
