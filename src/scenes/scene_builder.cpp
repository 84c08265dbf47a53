#include "scenes/scene_builder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "core/memory.hpp"
#include "core/names.hpp"
#include "core/settings.hpp"
#include "scenes/component.hpp"

namespace orrery {
namespace {

constexpr int64_t kDefaultCount = 16384;
constexpr size_t kMostComponents = 4096;
constexpr double kBytesPerBody = 67;
constexpr double kBytesPerLabel = sizeof(std::string) + sizeof(double);

class SceneBuilder {
 public:
  SceneBuilder(const SceneDocument& document, const SourceSettings& settings, const FileReader& read_file)
      : document_(document), heading_(read_heading(document)), settings_(settings) {
    if (document.components.size() > kMostComponents) {
      document.components[kMostComponents].fail(
          {},
          fmt::format("a scene holds at most {} components; list more bodies in a file", kMostComponents));
    }
    for (const Section& section : document.components) {
      components_.emplace_back(section, document.folder, read_file);
    }
  }

  Snapshot build() {
    choose_units_and_time();
    for (Component& component : components_) component.read(scene_.units);
    read_settings();
    const std::vector<size_t> counts = share_bodies();
    allocate(counts);
    const std::vector<std::optional<double>> softenings = choose_softenings(counts);

    std::vector<Placed> placed;
    size_t begin = 0;
    for (size_t k = 0; k < components_.size(); ++k) {
      const uint64_t seed = Random(heading_.seed_with(settings_), k).bits();
      placed.push_back(
          components_[k].generate({{scene_, begin, counts[k]}, seed, softenings[k].value_or(0), placed}));
      if (!scene_.component.empty())
        std::ranges::fill(std::span(scene_.component).subspan(begin, counts[k]), k);
      begin += counts[k];
    }
    record_softenings(counts, softenings);
    if (heading_.barycentric) move_to_centre({scene_, 0, scene_.size()});
    return std::move(scene_);
  }

 private:
  // A scene that states no units or time has those of its first file.
  void choose_units_and_time() {
    const auto first = std::ranges::find_if(components_, &Component::file);
    if (first != components_.end()) {
      scene_.units = first->file()->units;
      if (components_.size() == 1 && heading_.units == "auto") scene_.time = first->file()->time;
    }
    const Section& top = document_.top;
    if (heading_.units != "auto") scene_.units = top.at("units", [&] { return parse_units(heading_.units); });
    if (!heading_.time.empty()) {
      scene_.time =
          top.at("time", [&] { return parse_quantity(heading_.time, Dimension::Time, scene_.units); });
    }
  }

  void read_settings() {
    // A file's softenings keep their shape.
    for (Component& component : components_) {
      const Snapshot* file = component.file();
      if (file != nullptr && file->settings.contains("softening_kernel"))
        asked_.set("softening_kernel", file->settings.at("softening_kernel"), {});
    }
    std::vector<Parameter> general = asked_.simulation.parameters();
    std::vector<Parameter> camera;
    for (Parameter parameter : asked_.view.parameters()) {
      general.push_back(parameter);
      if (!parameter.name.starts_with(kCameraPrefix)) continue;
      parameter.name.remove_prefix(kCameraPrefix.size());
      camera.push_back(parameter);
    }
    document_.settings.read(general, scene_.units);
    document_.camera.read(camera, scene_.units);
    scene_.settings = changed_settings(asked_.simulation);
    scene_.settings.merge(changed_settings(asked_.view));
  }

  // Whatever the components of a fixed size leave of n goes to the others, by their shares.
  std::vector<size_t> share_bodies() const {
    size_t fixed = 0;
    std::vector<double> shares;
    for (const Component& component : components_) {
      fixed += component.fixed_count().value_or(0);
      shares.push_back(component.fixed_count() ? 0 : component.share());
    }
    size_t spare = 0;
    if (std::ranges::max(shares) > 0) {
      const std::optional<int64_t> n = settings_.n ? settings_.n : heading_.n;
      const size_t total = n ? *n : fixed + kDefaultCount;
      if (total < fixed) {
        throw UsageError(
            fmt::format("n must be at least {} for {}, not {}", fixed, document_.top.file, total));
      }
      spare = total - fixed;
    }
    std::vector<size_t> counts = apportion(spare, shares);
    for (size_t k = 0; k < counts.size(); ++k) counts[k] += components_[k].fixed_count().value_or(0);
    return counts;
  }

  void allocate(const std::vector<size_t>& counts) {
    const size_t total = std::reduce(counts.begin(), counts.end());
    if (total > kMaxBodies) document_.top.fail({}, fmt::format("there are more than {} bodies", kMaxBodies));
    const bool labelled = std::ranges::any_of(components_, &Component::labels_bodies);
    require_host_memory(static_cast<double>(total) * (kBytesPerBody + (labelled ? kBytesPerLabel : 0)),
                        fmt::format("a scene of {} bodies", total));
    scene_.resize(total);
    if (components_.size() > 1) scene_.component.resize(total);
  }

  // Models are put in equilibrium with the softened force, so the run has to use the same lengths. Like
  // models share their mean, which the solvers are fastest with.
  std::vector<std::optional<double>> choose_softenings(const std::vector<size_t>& counts) {
    std::vector<std::optional<double>> lengths(counts.size(), asked_.simulation.softening);
    if (asked_.simulation.softening) return lengths;
    std::vector<size_t> modelled;
    for (size_t k = 0; k < counts.size(); ++k) {
      lengths[k] = components_[k].softening();
      if (lengths[k] || counts[k] == 0) continue;
      lengths[k] = components_[k].model().softening(counts[k]);
      if (lengths[k]) modelled.push_back(k);
    }
    std::ranges::stable_sort(modelled, {}, [&](size_t k) { return lengths[k]; });
    for (auto first = modelled.begin(); first != modelled.end();) {
      const auto last =
          std::find_if(first, modelled.end(), [&](size_t k) { return *lengths[k] > 3 * *lengths[*first]; });
      double sum = 0;
      double bodies = 0;
      for (auto k = first; k != last; ++k) {
        sum += *lengths[*k] * static_cast<double>(counts[*k]);
        bodies += static_cast<double>(counts[*k]);
      }
      const double mean =
          parse_quantity(fmt::format("{:.3g}", sum / bodies), Dimension::Length, scene_.units);
      for (; first != last; ++first) lengths[*first] = mean;
    }
    return lengths;
  }

  // One length for all is a setting. Otherwise they are the bodies' own, over any that a file gave.
  void record_softenings(const std::vector<size_t>& counts,
                         const std::vector<std::optional<double>>& lengths) {
    if (asked_.simulation.softening) return;
    std::set<std::optional<double>> different;
    for (size_t k = 0; k < counts.size(); ++k) {
      if (counts[k] > 0) different.insert(lengths[k]);
    }
    const bool is_stated =
        std::ranges::any_of(components_, [](const Component& one) { return one.softening().has_value(); });
    if (different.size() == 1 && *different.begin() && !is_stated) {
      scene_.settings["softening"] = fmt::to_string(**different.begin());
      return;
    }
    size_t begin = 0;
    for (size_t k = 0; k < counts.size(); begin += counts[k++]) {
      if (!lengths[k] || counts[k] == 0) continue;
      scene_.softening.resize(scene_.size(), kUnstatedSoftening);
      std::ranges::fill(std::span(scene_.softening).subspan(begin, counts[k]), *lengths[k]);
    }
  }

  const SceneDocument& document_;
  const SceneHeading heading_;
  const SourceSettings& settings_;
  std::vector<Component> components_;
  Settings asked_;
  Snapshot scene_;
};

}  // namespace

int64_t SceneHeading::seed_with(const SourceSettings& settings) const {
  const uint64_t sum = static_cast<uint64_t>(seed) + static_cast<uint64_t>(settings.seed) - 1;
  return static_cast<int64_t>(sum & std::numeric_limits<int64_t>::max());
}

SceneHeading read_heading(const SceneDocument& document) {
  SceneHeading heading;
  document.top.read(
      {
          {.name = "title", .field = &heading.title},
          {.name = "description", .field = &heading.description},
          {.name = "group", .field = &heading.group},
          {.name = "reference", .field = &heading.reference},
          {.name = "include", .field = &heading.include},
          {.name = "units", .field = &heading.units},
          {.name = "time", .field = &heading.time},
          {.name = "n", .field = &heading.n, .min = 1, .max = kMaxBodies},
          {.name = "seed", .field = &heading.seed, .min = 0},
          {.name = "barycentric", .field = &heading.barycentric},
      },
      {});
  return heading;
}

Snapshot build_scene(const SceneDocument& document, const SourceSettings& settings,
                     const FileReader& read_file) {
  return SceneBuilder(document, settings, read_file).build();
}

}  // namespace orrery
