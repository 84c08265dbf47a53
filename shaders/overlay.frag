// The result is premultiplied by its alpha, so a glow can add light without covering anything.

const int kGlyph = 0, kStroke = 1, kSphere = 2, kGlow = 3, kHole = 4, kColorMap = 5, kSwatch = 6;

layout(binding = 0) uniform sampler2D glyphs;
in vec2 place;
flat in vec4 color, texels;
flat in vec3 detail;
flat in int shape;
flat in float radius;
out vec4 result;

// Of a disc that reaches this share of the way to the quad's edge.
float cover(float share) { return clamp((share - length(place)) * radius + 0.5, 0.0, 1.0); }

vec4 sphere() {
  float share = 1.0 - 1.0 / radius;
  vec2 across = place / share;
  vec3 normal = vec3(across, sqrt(max(1.0 - dot(across, across), 0.0)));
  // A planet of a few pixels must not vanish on its night side.
  float ambient = mix(0.4, 0.015, smoothstep(6.0, 40.0, radius));
  return cover(share) * vec4(color.rgb * sqrt(ambient + (1.0 - ambient) * max(dot(normal, detail), 0.0)), 1.0);
}

vec4 star() {
  float radii = 8.0 * length(place);
  float facing = sqrt(max(1.0 - radii * radii, 0.0));
  vec3 surface = mix(color.rgb, vec3(1.0), 0.35 + 0.6 * facing);
  vec3 halo = color.rgb * 0.9 / (0.3 + radii * sqrt(radii)) * (1.0 - smoothstep(0.0, 8.0, radii));
  return mix(vec4(halo, 0.0), vec4(surface, 1.0), cover(0.125));
}

vec4 hole() {
  float radii = 2.0 * length(place);
  vec3 ring = vec3(1.0, 0.62, 0.3) * exp(-3.5 * (radii - 1.0)) * (1.0 - smoothstep(1.5, 2.0, radii));
  return mix(vec4(min(ring, 1.0), 0.0), vec4(0.0, 0.0, 0.0, 1.0), cover(0.45));
}

void main() {
  vec4 ink = vec4(color.rgb, 1.0) * color.a;
  if (shape == kGlyph) result = ink * texel_at(glyphs, texels.xy + place * texels.zw).r;
  if (shape == kStroke) result = ink * clamp((1.0 - abs(place.y)) * radius, 0.0, 1.0);
  if (shape == kSphere) result = sphere();
  if (shape == kGlow) result = star();
  if (shape == kHole) result = hole();
  if (shape == kColorMap) result = vec4(to_display(color_map(0.5 + 0.5 * place.x)), 1.0);
  if (shape == kSwatch) result = cover(0.9) * vec4(to_display(category_color(uint(detail.x))), 1.0);
}
