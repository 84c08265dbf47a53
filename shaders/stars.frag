flat in vec3 peak;
flat in vec3 spot;
out vec4 result;

void main() {
  vec2 offset = (gl_FragCoord.xy - spot.xy) / spot.z;
  result = vec4(1.0 - exp(-peak * exp(-0.5 * dot(offset, offset))), 1.0);
}
