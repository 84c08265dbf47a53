// Colours are linear until tone.comp.

// From lightness, chroma and hue in Oklab (Ottosson 2020), where equal steps look equal.
vec3 from_oklch(float lightness, float chroma, float hue) {
  vec2 ab = chroma * vec2(cos(hue), sin(hue));
  vec3 cones = lightness + ab.x * vec3(0.39633778, -0.10556135, -0.08948418) + ab.y * vec3(0.21580376, -0.06385417, -1.29148555);
  return clamp(cones * cones * cones * mat3(4.07674166, -3.30771159, 0.23096993, -1.26843800, 2.60975740, -0.34131940,
                                            -0.00419609, -0.70341861, 1.70761470), 0.0, 1.0);
}

// Violet through red to yellow, evenly lighter all the way.
vec3 color_map(float t) { return from_oklch(mix(0.5, 0.94, t), mix(0.2, 0.15, t), radians(mix(275.0, 465.0, t))); }

// Kinds have hues near their natural ones, and neighbouring galaxies are a golden angle apart.
vec3 category_color(uint index) {
  const float kKindHues[8] = float[](5.0, 305.0, 245.0, 55.0, 100.0, 340.0, 195.0, 145.0);
  return from_oklch(0.76, 0.14, radians(shot.coloring == kByKind ? kKindHues[index & 7u] : 250.0 + 137.5 * float(index)));
}

vec3 natural_color(uint kind) {
  return kind == kDisc       ? vec3(0.52, 0.70, 1.0)
         : kind == kBulge    ? vec3(1.0, 0.72, 0.44)
         : kind == kGas      ? vec3(1.0, 0.45, 0.55)
         : kind == kDark     ? vec3(0.50, 0.42, 1.0)
         : kind == kAsteroid ? vec3(1.0, 0.82, 0.62)
                             : vec3(0.90, 0.86, 0.90);
}

float place_in_range(float code) { return clamp((code - shot.code_range.x) / (shot.code_range.y - shot.code_range.x), 0.0, 1.0); }

vec3 color_of(Body body) {
  if (shot.coloring == kNatural) return natural_color(kind_of(body));
  if (shot.coloring == kByDensity) return vec3(1.0);
  if (shot.coloring <= kByGalaxy) return category_color(shot.coloring == kByKind ? kind_of(body) : code_of(body, 1));
  return color_map(place_in_range(float(code_of(body, shot.coloring == kByMass ? 2 : 3))));
}

vec3 to_display(vec3 linear) { return sqrt(linear); }
