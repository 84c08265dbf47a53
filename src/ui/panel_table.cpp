#include "ui/panel.hpp"

namespace orrery::ui {

// One file each in panels/.
PanelFactory make_scene_panel;
PanelFactory make_physics_panel;
PanelFactory make_picture_panel;
PanelFactory make_timings_panel;
PanelFactory make_tree_panel;
PanelFactory make_trust_panel;
PanelFactory make_race_panel;
PanelFactory make_devices_panel;
PanelFactory make_gallery;
PanelFactory make_file_commands;
PanelFactory make_units_question;
PanelFactory make_capture;
PanelFactory make_help;
PanelFactory make_throw_panel;
PanelFactory make_undo_panel;
PanelFactory make_inspector;
PanelFactory make_timeline;
PanelFactory make_navigation;

std::span<const PanelInfo> panel_table() {
  static constexpr PanelInfo kTable[] = {
      {.name = "Scene", .help = "What is simulated", .place = Place::Left, .make = make_scene_panel},
      {.name = "Physics",
       .help = "Where and how the bodies are moved",
       .place = Place::Left,
       .make = make_physics_panel},
      {.name = "Picture",
       .help = "Light, colour and camera",
       .place = Place::Left,
       .make = make_picture_panel},

      {.name = "Edit", .help = "Throw things in, and undo", .place = Place::Left, .make = make_throw_panel},
      {.name = "Edit", .place = Place::Left, .make = make_undo_panel},
      {.name = "Inspector", .make = make_inspector},
      {.name = "Timeline", .place = Place::Transport, .make = make_timeline},

      {.name = "Timings", .help = "Where the time goes", .place = Place::Right, .make = make_timings_panel},

      {.name = "Timings", .place = Place::Right, .make = make_tree_panel},

      {.name = "Trust", .help = "How right the run is", .place = Place::Right, .make = make_trust_panel},

      {.name = "Race",
       .help = "Every solver timed on these bodies",
       .place = Place::Right,
       .width = 390,
       .make = make_race_panel},

      {.name = "Devices", .help = "The CPU and every GPU", .place = Place::Right, .make = make_devices_panel},
      {.name = "Gallery", .make = make_gallery},
      {.name = "Files", .make = make_file_commands},
      {.name = "Units", .make = make_units_question},
      {.name = "Capture", .make = make_capture},
      {.name = "Help", .make = make_help},
      {.name = "Navigation", .make = make_navigation},
  };
  return kTable;
}

}  // namespace orrery::ui
