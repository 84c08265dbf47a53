#include <algorithm>

#include "core/names.hpp"
#include "ui/app.hpp"
#include "ui/panel.hpp"
#include "ui/parameter_control.hpp"

namespace orrery::ui {
namespace {

// The mouse sets the camera's place, and the transport bar the pace.
bool has_own_control(std::string_view key) {
  return key.starts_with("camera_") || key == "follow" || key == "field_of_view" || key == "hand_over" ||
         key == "pace";
}

class PicturePanel final : public Panel {
 public:
  explicit PicturePanel(App& app) {
    const auto expose = [&app](double stops) {
      const Parameter exposure = find_by_name(app.view.parameters(), "exposure", "setting");
      app.view.exposure = std::clamp(app.view.exposure + stops, exposure.min, exposure.max);
    };
    app.commands.add({"Darker", ImGuiKey_Minus, [=] { expose(-0.25); }, true});
    app.commands.add({"Brighter", ImGuiKey_Equal, [=] { expose(0.25); }, true});
  }

  void draw(App& app) override {
    ViewSettings view = app.present_settings().view;
    const std::vector<Parameter> parameters = view.parameters();
    SettingsText changes;
    heading("Light and colour");
    for (const Parameter& parameter : parameters) {
      if (!has_own_control(parameter.name))
        parameter_row(parameter, app.units(), changes, {}, parameter.name == "color" ? "Colour" : "");
    }

    heading("Camera");
    parameter_label(find_by_name(parameters, "follow", "setting"), app.units());
    if (auto target = choice("follow", follow_options(app), view.follow)) changes["follow"] = *target;
    parameter_row(find_by_name(parameters, "field_of_view", "setting"), app.units(), changes);
    app.commands.button("Reset the camera", "Reset the camera", shared_width(1));

    app.set_view(changes);
    if (changes.contains("field_of_view")) app.camera.field_of_view = app.view.field_of_view;
  }

 private:
  static std::vector<Option> follow_options(const App& app) {
    std::vector<Option> options{
        {"none", "Nothing"}, {"center", "Centre of mass"}, {"densest", "Densest point"}};
    if (app.frame() != nullptr) {
      for (const FrameMarker& marker : app.frame()->markers) {
        if (!marker.name.empty()) options.push_back({marker.name});
      }
    }
    if (std::ranges::count(options, app.view.follow, &Option::value) == 0) {
      options.push_back({app.view.follow, "Body " + app.view.follow});
    }
    return options;
  }
};

}  // namespace

std::unique_ptr<Panel> make_picture_panel(App& app) { return std::make_unique<PicturePanel>(app); }

}  // namespace orrery::ui
