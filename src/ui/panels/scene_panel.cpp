#include <fmt/format.h>

#include <cmath>

#include "core/names.hpp"
#include "ui/app.hpp"
#include "ui/panel.hpp"
#include "ui/parameter_control.hpp"

namespace orrery::ui {
namespace {

class ScenePanel final : public Panel {
 public:
  void draw(App& app) override {
    const OpenSource& source = *app.source();
    paragraph(source.title, color::kText, kLargeText);
    if (source.scene != nullptr) {
      paragraph(source.scene->description, color::kText, kBodyText);
      paragraph(source.scene->reference);
    }
    for (const std::string& note : source.notes) paragraph(note);
    ImGui::Dummy({0, dp(2)});
    const float half = shared_width(2);
    app.commands.button("Choose a scene", "All scenes", half, Emphasis::Primary);
    ImGui::SameLine();
    app.commands.button("Open a file", "Open a file", half);

    ImGui::Dummy({0, dp(2)});
    if (source.format == "scene" && (source.scene == nullptr || source.scene->default_n > 0)) draw_size(app);
    if (source.format != "scene") draw_units(app);
    draw_facts(app);
    ImGui::Dummy({0, dp(2)});
    app.commands.button("Save the set-up as a scene", "Save scene", half);
    ImGui::SameLine();
    app.commands.button("Save the bodies", "Save bodies", half);
  }

 private:
  static void draw_size(App& app) {
    SourceSettings settings = app.source()->settings.source;
    const std::vector<Parameter> parameters = settings.parameters();
    SettingsText changes;
    parameter_row(find_by_name(parameters, "n", "setting"), app.units(), changes,
                  {.value = static_cast<double>(app.status().count)}, "Bodies");
    parameter_label(find_by_name(parameters, "seed", "setting"), app.units());
    const float side = 2 * ImGui::GetFrameHeight() + dp(3);
    const float width = ImGui::GetContentRegionAvail().x - side - dp(3);
    if (auto seed = text_field("seed", fmt::to_string(settings.seed), "", width)) changes["seed"] = *seed;
    ImGui::SameLine(0, dp(3));
    if (button("Next", side)) changes["seed"] = fmt::to_string(static_cast<uint64_t>(settings.seed) + 1);
    tooltip("The same scene, from other random numbers");
    if (!changes.empty()) app.restart(changes);
    ImGui::Dummy({0, dp(2)});
  }

  static void draw_units(App& app) {
    SourceSettings settings = app.source()->settings.source;
    parameter_label(find_by_name(settings.parameters(), "units", "setting"), app.units(), "Read as");
    std::vector<Option> options{{"auto", "The file's units"}};
    for (const char* units : {"galactic", "cluster", "solar", "si", "nbody"}) {
      options.push_back({units, "", describe_units(parse_units(units))});
    }
    if (const auto units = choice("units", options, settings.units)) app.restart({{"units", *units}});
  }

  static void draw_facts(App& app) {
    const Scales& scales = app.status().setup->plan.scales;
    const Statistics& statistics = app.status().setup->statistics;
    const auto show = [&](double value, Dimension dimension) {
      return format_quantity(value, dimension, app.units());
    };
    if (app.source()->format != "scene") reading("Format", app.source()->format);
    reading("Units", describe_units(app.units()));
    reading("Total mass", show(statistics.total_mass, Dimension::Mass));
    reading("Half-mass radius", show(scales.length, Dimension::Length), "At the start");
    reading("Crossing time", show(scales.time, Dimension::Time), "At the start");
  }
};

}  // namespace

std::unique_ptr<Panel> make_scene_panel(App& /*app*/) { return std::make_unique<ScenePanel>(); }

}  // namespace orrery::ui
