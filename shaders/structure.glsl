// Reads the shape of the smooth light round a body: where the arms and tails are, and which way they run. Sizes come
// from the spacing of the bodies on the screen, so they suit any units and any zoom.

// In bodies to a pixel of the light, blurred over about `blur` pixels of the picture.
float density_at(sampler2D density, vec2 pixel, float blur) {
  vec2 place = 0.5 * pixel * shot.light_scale / vec2(textureSize(density, 0));
  return textureLod(density, place, log2(0.5 * blur * shot.light_scale)).r + 1e-9;
}

// The pixels between neighbouring clouds, of which there is one to every cloud_stride bodies.
float cloud_spacing(sampler2D density, vec2 pixel, float key) {
  float area = float(shot.cloud_stride) / (shot.light_scale * shot.light_scale);
  float typical = sqrt(area / key);
  return typical * pow(density_at(density, pixel, 5.0 * typical) / key, -0.3);
}

// The logarithm of the density on a small ring, as a Fourier series in the angle.
struct Relief {
  float ridge;  // above 0 on a ridge of light and below 0 in a gap; 0 on a plain exponential slope
  vec2 slope;   // uphill
  vec2 grain;   // at twice the angle of the way across the ridge
};

vec2 doubled_angle(vec2 way) { return vec2(way.x * way.x - way.y * way.y, 2.0 * way.x * way.y); }

Relief relief_at(sampler2D density, vec2 pixel, float blur) {
  float middle = density_at(density, pixel, blur);
  Relief relief = Relief(0.0, vec2(0.0), vec2(0.0));
  for (int k = 0; k < 6; ++k) {
    vec2 way = vec2(cos(1.0472 * float(k)), sin(1.0472 * float(k)));
    float rise = log(density_at(density, pixel + 2.0 * blur * way, blur) / middle);
    relief.ridge -= rise / 6.0;
    relief.slope += rise / 3.0 * way;
    relief.grain -= rise / 3.0 * doubled_angle(way);
  }
  return relief;
}

bool carries_dust(Body body) { return (shot.dusty_kinds >> (kind_of(body) & 7u) & 1u) != 0u; }

// The share of this light that is not a bulge's.
float disc_share(vec3 light) { return smoothstep(0.55, 1.5, light.b / (light.r + 1e-12)); }

// A point of light, as stars.frag draws it.
struct Spot {
  vec4 position;
  float size;
  vec3 peak;
  vec4 shape;  // its centre and width in pixels, and how far its halo and spikes reach
};

const Spot kNoSpot = Spot(vec4(2.0, 2.0, 2.0, 1.0), 1.0, vec3(0.0), vec4(1.0));

// `width` is in pixels of a picture with 1080 rows.
Spot make_spot(vec2 pixel, vec3 color, float flux, float width) {
  // No narrower than this, or it would twinkle as it crosses pixels.
  const float kNarrowest = 0.62;
  width *= shot.pixel_scale * shot.point_size;
  flux *= pow(min(1.0, width / kNarrowest), 2.0);
  width = max(width, kNarrowest);
  if (flux < 0.004) return kNoSpot;
  float reach = min(width * max(sqrt(2.0 * log(flux * 300.0)), 3.5 * sqrt(flux)), 31.0 * shot.pixel_scale);
  return Spot(vec4(2.0 * pixel / shot.picture_size - 1.0, 0.0, 1.0), 2.0 * reach + 0.5, flux * to_display(color),
              vec4(pixel, width, reach));
}

#define SPOT_OUTPUTS flat out vec3 peak; flat out vec4 shape; \
  void emit(Spot spot) { gl_Position = spot.position; gl_PointSize = spot.size; peak = spot.peak; shape = spot.shape; }
