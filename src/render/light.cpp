#include "render/light.hpp"

#include <algorithm>
#include <glm/glm.hpp>

#include "core/arithmetic.hpp"

namespace orrery {
namespace {

constexpr size_t kMostStars = 40'000;
constexpr size_t kSplatThreads = 256;

// The block `Shot` of shaders/common.glsl, in the std140 layout.
struct Uniforms {
  glm::vec4 right, up, forward;
  glm::vec2 picture_size;
  glm::ivec2 light_size;
  float focal_length, light_scale, pixel_scale, point_size;
  uint32_t count, star_stride;
  int32_t coloring, shows_dark;
  glm::vec2 code_range;
  float exposure, bloom;
  float glow, star_gain, full_weight;
  int32_t is_crowded;
};

// Odd, so that it does not fall in step with bodies that a scene makes in pairs.
size_t star_stride(const Shot& shot) {
  return divide_up(std::max<size_t>(shot.visible_count(), 1), kMostStars) | 1;
}

void run_over_bodies(const GlProgram& program, size_t count) {
  constexpr size_t kMostGroups = 65535;
  program.use();
  glDispatchCompute(std::min(divide_up(count, kSplatThreads), kMostGroups), 1, 1);
  glMemoryBarrier(GL_SHADER_STORAGE_BARRIER_BIT);
}

}  // namespace

Light::Light() { allocate_buffer(readings_, sizeof(float)); }

void Light::bind(const Shot& shot, GLuint bodies, int shrink) const {
  const Frame& frame = shot.frame;
  const auto [right, up, forward] = shot.camera.axes();
  const auto row = [&](Vec3d axis, double shift) {
    return glm::vec4(axis.x, axis.y, axis.z,
                     (shift + dot(axis, frame.origin - shot.camera.target)) / frame.length_scale);
  };
  const bool by_speed = shot.coloring() == Coloring::Speed;
  const auto code = [&](double value) {
    if (shot.coloring() == Coloring::Density) return std::log2(value);
    return 128 + 256 * (by_speed ? std::log2(value / frame.speed_scale) / FrameBody::kSpeedOctaves
                                 : std::log2(value / frame.mass_scale) / FrameBody::kMassOctaves);
  };
  const auto visible = static_cast<double>(std::max<size_t>(shot.visible_count(), 1));
  const bool is_rubble = 2 * frame.count_of(Kind::Asteroid) > shot.visible_count();
  const Uniforms uniforms{
      .right = row(right, 0),
      .up = row(up, 0),
      .forward = row(forward, shot.camera.distance),
      .picture_size = {shot.viewport.width, shot.viewport.height},
      .light_size = {divide_up(shot.viewport.width, shrink), divide_up(shot.viewport.height, shrink)},
      .focal_length = static_cast<float>(shot.camera.focal_length(shot.viewport)),
      .light_scale = 1.0F / static_cast<float>(shrink),
      .pixel_scale = static_cast<float>(shot.pixel_scale()),
      .point_size = static_cast<float>(shot.view.point_size),
      .count = static_cast<uint32_t>(frame.count),
      .star_stride = static_cast<uint32_t>(star_stride(shot)),
      .coloring = static_cast<int32_t>(shot.coloring()),
      .shows_dark = shot.shows_dark_matter() ? 1 : 0,
      .code_range = {code(shot.color_range()[0]), code(shot.color_range()[1])},
      .exposure = static_cast<float>(std::exp2(shot.view.exposure)),
      .bloom = static_cast<float>(shot.view.bloom),
      // A few hundred bodies are single stars with no glow between them, and asteroids have little.
      .glow =
          static_cast<float>(square(glm::smoothstep(1.8, 4.0, std::log10(visible))) * (is_rubble ? 0.04 : 1)),
      .star_gain = static_cast<float>(
          std::clamp(std::pow(12'000 / std::min<double>(visible, kMostStars), 0.6), 0.3, 12.0)),
      // No pixel's sum overflows, even with every body in it.
      .full_weight = static_cast<float>(std::min(0x1p31 / visible, 4096.0)),
      .is_crowded = visible > 2e6 ? 1 : 0};
  allocate_buffer(uniforms_, sizeof uniforms, &uniforms);
  glBindBufferBase(GL_UNIFORM_BUFFER, 0, uniforms_);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 0, bodies);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 1, readings_);
}

void Light::make_levels(Viewport base) {
  constexpr int kLeastRows = 14;
  if (!levels_.empty() && levels_.front().passed.size() == base) return;
  levels_.clear();
  allocate_buffer(sums_, 3 * sizeof(uint32_t) * base.width * base.height);
  glClearBufferData(GL_SHADER_STORAGE_BUFFER, GL_R32UI, GL_RED_INTEGER, GL_UNSIGNED_INT, nullptr);
  std::vector<Level> levels;
  for (Viewport size = base; levels.size() < 2 || std::min(size.width, size.height) >= kLeastRows;
       size = {divide_up(size.width, 2), divide_up(size.height, 2)}) {
    levels.push_back({GlTexture(size, GL_RGBA32F), GlTexture(size, GL_RGBA32F)});
  }
  levels_ = std::move(levels);
}

void Light::smooth_light() {
  const auto run = [](const GlProgram& program, size_t level, const GlTexture& output) {
    program.use();
    glUniform1f(0, static_cast<float>(level));
    output.bind_for_writing();
    program.run_over(output.size());
  };
  for (size_t k = 1; k < levels_.size(); ++k) {
    levels_[k - 1].passed.bind_for_sampling(0);
    run(spread_, k - 1, levels_[k].passed);
  }
  for (size_t k = levels_.size() - 1; k-- > 0;) {
    const Level& coarser = levels_[k + 1];
    levels_[k].passed.bind_for_sampling(0);
    (k + 2 == levels_.size() ? coarser.passed : coarser.smooth).bind_for_sampling(1);
    run(gather_, k, levels_[k].smooth);
  }
}

void Light::draw(const Shot& shot, GLuint bodies, const GlTexture& picture) {
  // Light is smoothed over several bodies, so it needs no more pixels than some for each of them.
  const double pixels = static_cast<double>(shot.viewport.width) * shot.viewport.height;
  const double useful =
      std::clamp((is_software_ ? 2.0 : 8.0) * static_cast<double>(shot.visible_count()), 1.5e5, 9e6);
  const int shrink = std::max(1, static_cast<int>(std::lround(std::sqrt(pixels / useful))));
  make_levels({divide_up(shot.viewport.width, shrink), divide_up(shot.viewport.height, shrink)});
  bind(shot, bodies, shrink);
  glBindBufferBase(GL_SHADER_STORAGE_BUFFER, 2, sums_);

  run_over_bodies(splat_, shot.frame.count);
  levels_.front().passed.bind_for_writing();
  resolve_.run_over(levels_.front().passed.size());
  smooth_light();
  levels_.front().smooth.bind_for_sampling(0);
  meter_.run_over({1, 1});
  picture.bind_for_writing();
  tone_.run_over(picture.size());

  glEnable(GL_PROGRAM_POINT_SIZE);
  glEnable(GL_BLEND);
  glBlendEquation(GL_FUNC_ADD);
  glBlendFuncSeparate(GL_ONE_MINUS_DST_COLOR, GL_ONE, GL_ZERO, GL_ONE);
  stars_.use();
  glBindVertexArray(no_vertices_);
  glDrawArrays(GL_POINTS, 0, static_cast<GLsizei>(divide_up(shot.frame.count, star_stride(shot))));
}

}  // namespace orrery
