#include <fmt/format.h>

#include "io/atomic_file.hpp"
#include "io/formats.hpp"
#include "scenes/scene_writer.hpp"
#include "ui/app.hpp"
#include "ui/file_dialog.hpp"
#include "ui/panel.hpp"

namespace orrery::ui {
namespace {

std::string readable_formats() {
  std::string names;
  for (const Format& format : format_table()) names += fmt::format("{}, ", format.name);
  return fmt::format(
      "Orrery reads {}scene files and its own pictures. You can also drop a file on the window.", names);
}

std::string writable_extensions() {
  std::string extensions;
  for (const Format& format : format_table()) {
    if (!format.extensions.empty()) extensions += fmt::format(" {}", format.extensions);
  }
  return "The extension chooses the format:" + extensions;
}

// Opening and saving.
class Files final : public Panel {
 public:
  explicit Files(App& app) : dialog_(app.save_folder) {
    app.commands.add({"Open a file", ImGuiMod_Ctrl | ImGuiKey_O, [this] {
                        dialog_.ask_to_open("Open a file", readable_formats());
                        on_choice_ = open;
                      }});
    app.commands.add({"Save the set-up as a scene", ImGuiMod_Ctrl | ImGuiKey_S, [this, &app] {
                        if (app.source() == nullptr) return;
                        dialog_.ask_to_save("Save the scene",
                                            "A scene file holds the start of this run, with your edits and "
                                            "the present settings and camera.",
                                            "my-" + app.source()->file_stem() + ".toml");
                        on_choice_ = save_scene;
                      }});
    app.commands.add({"Save the bodies", ImGuiMod_Ctrl | ImGuiMod_Shift | ImGuiKey_S, [this, &app] {
                        if (app.source() == nullptr) return;
                        dialog_.ask_to_save(
                            "Save the bodies", writable_extensions(),
                            fmt::format("{}-{}.hdf5", app.source()->file_stem(), app.status().steps));
                        on_choice_ = save_bodies;
                      }});
  }

  void update(App& app) override {
    if (const auto choice = dialog_.draw()) on_choice_(app, *choice);
  }

 private:
  using Choice = FileDialog::Choice;

  static void open(App& app, const Choice& choice) { app.open({{choice.path.string()}}); }

  static void save_scene(App& app, const Choice& choice) {
    if (choice.path.extension() != ".toml") throw Error("The name of a scene file ends in .toml");
    require_writable(choice.path, choice.overwrite);
    const auto save = [&app, choice, settings = app.present_settings()](const std::string& source) {
      write_file(choice.path, scene_file_text(source, settings, choice.path.parent_path()), choice.overwrite);
      app.notices.tell("Saved " + choice.path.string());
    };
    const OpenSource& source = *app.source();
    const bool can_be_named =
        source.request.names.size() == 1 && source.snapshots.empty() && source.format != "picture";
    const Timeline timeline = app.rewind.timeline();
    if (can_be_named && !timeline.is_edited && !timeline.has_edits())
      return save(source.request.names.front());
    // Nothing that a scene can name gives these bodies, so they go in a file of their own beside the scene.
    const auto bodies = std::filesystem::path(choice.path).replace_extension(".bodies.hdf5");
    require_writable(bodies, choice.overwrite);
    if (timeline.has_edits_after_start()) {
      app.notices.tell(
          "In the scene, every edit is made at the start. To keep this very moment, save the bodies.");
    } else if (!timeline.can_rewind && source.snapshots.empty()) {
      app.notices.tell("There was no memory to keep the start, so the scene begins at this moment.");
    }
    const auto store = [&app, bodies, save, overwrite = choice.overwrite,
                        physics = app.present_settings().simulation](Snapshot snapshot) mutable {
      physics.device = "auto";
      physics.threads = 0;
      record_settings(physics, snapshot.settings);
      auto write = [=, snapshot = std::move(snapshot)] { write_snapshot(bodies, snapshot, overwrite); };
      app.when_ready(std::async(std::launch::async, std::move(write)), [=] { save(bodies.string()); });
    };
    app.when_ready(app.rewind.edited_start(), store);
  }

  static void save_bodies(App& app, const Choice& choice) {
    output_format(choice.path);
    require_writable(choice.path, choice.overwrite);
    app.with_snapshot([&app, choice](Snapshot snapshot) {
      auto write = [choice, snapshot = std::move(snapshot)] {
        return write_snapshot(choice.path, snapshot, choice.overwrite);
      };
      app.when_ready(std::async(std::launch::async, std::move(write)), [&app, choice](const Notes& notes) {
        for (const std::string& note : notes) app.notices.tell(note);
        app.notices.tell("Saved " + choice.path.string());
      });
    });
  }

  FileDialog dialog_;
  void (*on_choice_)(App&, const Choice&) = nullptr;
};

}  // namespace

std::unique_ptr<Panel> make_file_commands(App& app) { return std::make_unique<Files>(app); }

}  // namespace orrery::ui
