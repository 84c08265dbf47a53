// Stars at infinity. They are scenery, not bodies.

SPOT_OUTPUTS

void main() {
  vec4 luck = dice(uint(gl_VertexID) + 0x51ed270bu);
  float z = 2.0 * luck.x - 1.0;
  vec3 direction = vec3(sqrt(1.0 - z * z) * vec2(cos(6.2831853 * luck.y), sin(6.2831853 * luck.y)), z);
  float depth = dot(shot.forward.xyz, direction);
  vec2 pixel = 0.5 * shot.picture_size + shot.focal_length / depth * vec2(dot(shot.right.xyz, direction), dot(shot.up.xyz, direction));
  vec3 color = mix(vec3(1.0, 0.58, 0.32), vec3(0.6, 0.76, 1.0), luck.w);
  float flux = 0.07 * pow(luck.z + 0.001, -0.8);
  emit(depth > 0.0 && is_inside(pixel, shot.picture_size) ? make_spot(pixel, color, flux, 0.75 * pow(1.0 + flux, 0.22)) : kNoSpot);
}
