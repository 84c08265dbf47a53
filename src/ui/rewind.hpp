#pragma once

#include "driver/history/folder_player.hpp"
#include "driver/worker/worker.hpp"

namespace orrery::ui {

// The run's past, and the one way to change its bodies, so that every change is on the timeline.
class Rewind {
 public:
  explicit Rewind(Worker& worker);

  Timeline timeline() const { return history_->timeline(); }
  FolderPlayer& folder() const { return *folder_; }

  // `make` is called on the worker's thread.
  std::future<void> edit(std::string description, std::function<BodyEdit(Driver&)> make);
  // Gives the place to seek, which is where the edit was.
  std::future<std::optional<Clock>> undo();
  // Gives false if it has not arrived yet, so that a newer target can overtake it. Ask again to go on.
  std::future<bool> seek(Clock target);
  // Goes to the start, with the edits that were made there. The present physics holds from there on, unless
  // that would take later edits off the timeline.
  std::future<void> start_again();
  // See History::edited_start. Failing that, the bodies on show.
  std::future<Snapshot> edited_start();
  std::future<void> set_budget(size_t bytes);

  std::future<void> play_folder(std::vector<std::filesystem::path> files, SettingsText overrides);
  std::future<bool> show_snapshot(size_t index);
  std::future<void> leave_folder();

 private:
  Worker& worker_;
  std::shared_ptr<History> history_ = std::make_shared<History>();
  std::shared_ptr<FolderPlayer> folder_ = std::make_shared<FolderPlayer>(history_);
};

}  // namespace orrery::ui
