#include "render/light.hpp"

#include <algorithm>
#include <glm/glm.hpp>

#include "core/arithmetic.hpp"

namespace orrery {
namespace {

constexpr size_t kMostStars = 40'000;
constexpr size_t kMostClouds = 16'000;
constexpr size_t kSkyStars = 24'000;
constexpr size_t kStarsInKnot = 8;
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
  uint32_t cloud_stride, dusty_kinds;
  float dust, resolved;
  float target_depth, dark_weight;
  glm::vec2 unused;
};

// Every so many bodies give about `most` visible ones. Odd, so that it does not fall in step with bodies that
// a scene makes in pairs.
size_t stride_for(const Shot& shot, size_t most) { return shot.visible_count() / most | 1; }

// A bit for each Kind that carries dust. Files such as Tipsy's call a galaxy's disc plain stars.
uint32_t dusty_kinds(const Shot& shot) {
  const auto bit = [](Kind kind) { return 1U << static_cast<int>(kind); };
  if (shot.coloring() != Coloring::Natural || shot.view.dust == 0 || !shot.shows_galaxies()) return 0;
  const bool has_parts = shot.frame.count_of(Kind::Disc) + shot.frame.count_of(Kind::Bulge) > 0;
  return bit(Kind::Gas) | bit(has_parts ? Kind::Disc : Kind::Star);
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
  // A halo is spread so wide that it would hardly show beside the stars.
  const float dark_weight = shot.shows_dark_matter() && frame.count_of(Kind::Dark) < frame.count ? 4 : 1;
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
      .star_stride = static_cast<uint32_t>(stride_for(shot, kMostStars)),
      .coloring = static_cast<int32_t>(shot.coloring()),
      .shows_dark = shot.shows_dark_matter() ? 1 : 0,
      .code_range = {code(shot.color_range()[0]), code(shot.color_range()[1])},
      .exposure = static_cast<float>(std::exp2(shot.view.exposure)),
      .bloom = static_cast<float>(shot.view.bloom),
      // A few hundred bodies are single stars with no glow between them, and asteroids have little.
      .glow = static_cast<float>(square(glm::smoothstep(1.8, 4.0, std::log10(visible))) *
                                 (is_rubble               ? 0.02
                                  : shot.shows_galaxies() ? 1
                                                          : 0.2)),
      .star_gain = static_cast<float>(
          std::clamp(std::pow(12'000 / std::min<double>(visible, kMostStars), 0.6), 0.3, 12.0)),
      // No pixel's sum overflows, even with every body in it.
      .full_weight = static_cast<float>(std::min(0x1p31 / visible / dark_weight, 4096.0)),
      .is_crowded = visible > 2e6 ? 1 : 0,
      .cloud_stride = static_cast<uint32_t>(stride_for(shot, kMostClouds)),
      .dusty_kinds = dusty_kinds(shot),
      .dust = static_cast<float>(shot.view.dust),
      .resolved = shot.shows_galaxies() ? 0.0F : 1.0F,
      .target_depth = static_cast<float>(shot.camera.distance / frame.length_scale),
      .dark_weight = dark_weight};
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
  const int coarsest = 1 << (levels.size() - 1);
  density_.emplace(Viewport{round_up(base.width, coarsest) / 2, round_up(base.height, coarsest) / 2}, GL_R32F,
                   static_cast<int>(levels.size()) - 1);
  levels_ = std::move(levels);
}

void Light::smooth_light() {
  const auto run = [](const GlProgram& program, size_t level, const GlTexture& output, Viewport size) {
    program.use();
    glUniform1f(0, static_cast<float>(level));
    output.bind_for_writing();
    program.run_over(size);
  };
  for (size_t k = 1; k < levels_.size(); ++k) {
    levels_[k - 1].passed.bind_for_sampling(0);
    density_->bind_for_writing(1, static_cast<int>(k - 1));
    run(spread_, k - 1, levels_[k].passed,
        {density_->size().width >> (k - 1), density_->size().height >> (k - 1)});
  }
  for (size_t k = levels_.size() - 1; k-- > 0;) {
    const Level& coarser = levels_[k + 1];
    levels_[k].passed.bind_for_sampling(0);
    (k + 2 == levels_.size() ? coarser.passed : coarser.smooth).bind_for_sampling(1);
    run(gather_, k, levels_[k].smooth, levels_[k].smooth.size());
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
  draw_details(shot);
}

void Light::draw_details(const Shot& shot) {
  const auto draw = [](const GlProgram& program, GLenum shape, size_t vertices) {
    program.use();
    glDrawArrays(shape, 0, static_cast<GLsizei>(vertices));
  };
  const size_t clouds =
      dusty_kinds(shot) != 0 ? divide_up(shot.frame.count, stride_for(shot, kMostClouds)) : 0;
  density_->bind_for_sampling(1);
  glBindVertexArray(no_vertices_);
  glEnable(GL_PROGRAM_POINT_SIZE);
  glEnable(GL_BLEND);
  glBlendEquation(GL_FUNC_ADD);
  // Dust dims what is there, and stars add less where it is already bright.
  glBlendFuncSeparate(GL_ZERO, GL_SRC_COLOR, GL_ZERO, GL_ONE);
  draw(dust_, GL_TRIANGLES, 3 * clouds);
  glBlendFuncSeparate(GL_ONE_MINUS_DST_COLOR, GL_ONE, GL_ZERO, GL_ONE);
  draw(knots_, GL_POINTS, clouds / kStarsInKnot * kStarsInKnot);
  draw(stars_, GL_POINTS, divide_up(shot.frame.count, stride_for(shot, kMostStars)));
  if (shot.view.sky && shot.coloring() == Coloring::Natural && shot.shows_galaxies())
    draw(sky_, GL_POINTS, kSkyStars);
}

}  // namespace orrery
