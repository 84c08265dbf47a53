#include "ui/rewind.hpp"

// Jobs hold the history and the player themselves, since the worker outlives this object.

namespace orrery::ui {
namespace {

constexpr double kSeekSeconds = 0.3;

}  // namespace

Rewind::Rewind(Worker& worker) : worker_(worker) {
  worker.observe(folder_);
  worker.observe(history_);
}

std::future<void> Rewind::edit(std::string description, std::function<BodyEdit(Driver&)> make) {
  return worker_.change("Changing the bodies",
                        [history = history_, folder = folder_, description = std::move(description),
                         make = std::move(make)](Driver& driver) {
                          folder->leave(driver);
                          history->edit(driver, make(driver), description);
                        });
}

std::future<std::optional<Clock>> Rewind::undo() {
  return worker_.change("Undoing", [history = history_](Driver& driver) { return history->undo(driver); });
}

std::future<bool> Rewind::seek(Clock target) {
  return worker_.change("Replaying", [history = history_, target](Driver& driver) {
    return history->seek(driver, target, kSeekSeconds);
  });
}

std::future<void> Rewind::start_again() {
  return worker_.change("Starting again", [history = history_](Driver& driver) {
    const Timeline timeline = history->timeline();
    const SimulationSettings present = driver.plan().settings;
    history->seek(driver, timeline.start);
    if (!timeline.has_edits_after_start() && driver.plan().settings != present) driver.configure(present);
  });
}

std::future<Snapshot> Rewind::edited_start() {
  return worker_.ask("Copying the bodies", [history = history_](Driver& driver) {
    std::optional<Snapshot> start = history->edited_start(driver);
    return start ? std::move(*start) : driver.snapshot();
  });
}

std::future<void> Rewind::set_budget(size_t bytes) {
  return worker_.change("",
                        [history = history_, bytes](Driver& driver) { history->set_budget(driver, bytes); });
}

std::future<void> Rewind::play_folder(std::vector<std::filesystem::path> files, SettingsText overrides) {
  return worker_.change("Reading a snapshot",
                        [folder = folder_, files = std::move(files), overrides = std::move(overrides)](
                            Driver& driver) { folder->open(driver, files, overrides); });
}

std::future<bool> Rewind::show_snapshot(size_t index) {
  return worker_.change("Reading a snapshot", [folder = folder_, index](Driver& driver) {
    folder->show(driver, index);
    return true;
  });
}

std::future<void> Rewind::leave_folder() {
  return worker_.change("", [folder = folder_](Driver& driver) { folder->leave(driver); });
}

}  // namespace orrery::ui
