#pragma once

#include <atomic>
#include <chrono>
#include <filesystem>

#include "driver/history/history.hpp"

namespace orrery {

// The longest series of files whose names differ only in a number, in the order of that number. Of a snapshot
// in several parts, the first part. Throws an Error if there is none.
std::vector<std::filesystem::path> snapshot_series(const std::filesystem::path& folder);

// Has a Worker show saved snapshots in place of taking steps, round and round, until something is changed:
// the run then goes on from the one on show. Give it to Worker::observe before the History, and call it from
// jobs of Worker::change; position() and set_rate() are for any thread.
class FolderPlayer final : public WorkerObserver {
 public:
  struct Position {
    size_t index = 0;
    size_t count = 0;  // zero unless a folder is playing
  };

  explicit FolderPlayer(std::shared_ptr<History> history) : history_(std::move(history)) {}

  void open(Driver& driver, std::vector<std::filesystem::path> files, SettingsText overrides);
  void show(Driver& driver, size_t index);
  // Simulates from here on.
  void leave(Driver& driver);

  Position position() const { return {index_, count_}; }
  void set_rate(double snapshots_per_second) { rate_ = snapshots_per_second; }

  void loaded(Driver& driver) override;
  int64_t before_steps(Driver& driver) override;
  void changed(Driver& driver) override;

 private:
  std::shared_ptr<History> history_;
  std::vector<std::filesystem::path> files_;
  SettingsText overrides_;
  SimulationSettings settings_;  // of the snapshot on show
  std::chrono::steady_clock::time_point shown_at_;

  std::atomic<size_t> index_ = 0;
  std::atomic<size_t> count_ = 0;
  std::atomic<double> rate_ = 10;
};

}  // namespace orrery
