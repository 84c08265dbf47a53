// A telescope's image of a point: a Gaussian core, a halo and four spikes. Only bright ones show more than the core.

flat in vec3 peak;
flat in vec4 shape;
out vec4 result;

void main() {
  vec2 offset = abs(gl_FragCoord.xy - shape.xy) / shape.z;
  float squared = dot(offset, offset);
  float nearest_axis = min(offset.x, offset.y);
  float fade = max(1.0 - sqrt(squared) * shape.z / shape.w, 0.0);
  float wings = fade * (0.05 / (1.0 + 0.25 * squared) + 0.035 * fade * exp(-1.2 * nearest_axis * nearest_axis));
  result = vec4(1.0 - exp(-peak * (exp(-0.5 * squared) + wings)), 1.0);
}
