#include "driver/history/history.hpp"

#include <algorithm>
#include <chrono>
#include <ranges>
#include <utility>

#include "core/memory.hpp"
#include "core/wall_clock.hpp"

namespace orrery {
namespace {

// Copying the state may take this share of the time.
constexpr double kCheckpointShare = 0.03;
// No checkpoint is smaller, so one that cannot fit is not even made.
constexpr size_t kLeastBytesPerBody = 65;

Clock clock_of(const Simulation& simulation) { return {simulation.time(), simulation.steps()}; }

}  // namespace

size_t History::Change::bytes() const {
  size_t bytes = sizeof(Change);
  if (edit && std::holds_alternative<AddBodies>(*edit))
    bytes += bytes_held(*std::get<AddBodies>(*edit).bodies);
  if (replaced) {
    for (const Change& change : replaced->changes) bytes += change.bytes();
  }
  return bytes;
}

size_t History::default_budget() { return std::min<uint64_t>(host_memory().total / 8, uint64_t{4} << 30); }

History::History(size_t budget, double spacing) : budget_(budget), spacing_(spacing) {}

TimelinePlace History::here(const Driver& driver) const { return {clock_of(driver.simulation()), made_}; }

// Recording.

void History::forget(Driver& driver) {
  checkpoints_ = {};
  settings_ = driver.plan().settings;
  end_ = clock_of(driver.simulation());
  keep_to_budget();
  has_forgotten_edits_ = false;
  publish();
}

// Steps that a pause cuts short are never reported, so this is called wherever the end matters.
void History::extend_end(const Driver& driver) {
  if (driver.steps() > end_.steps) end_ = clock_of(driver.simulation());
}

void History::loaded(Driver& driver) {
  forget(driver);
  take_checkpoint(driver);
  publish();
}

void History::changed(Driver& driver) {
  const SimulationSettings& settings = driver.plan().settings;
  if (settings == settings_) return;
  settings_ = settings;
  record(driver, {.clock = clock_of(driver.simulation()), .settings = settings});
}

void History::edit(Driver& driver, BodyEdit edit, std::string description) {
  const Simulation::Moment moment = driver.moment();
  extend_end(driver);
  driver.replace(edited(driver.simulation(), edit, moment, settings_));
  const std::span future = std::span(changes_).subspan(made_);
  record(driver, {clock_of(driver.simulation()), settings_, std::move(edit), std::move(description),
                  std::make_shared<Branch>(std::vector(future.begin(), future.end()), end_)});
}

void History::record(Driver& driver, Change change) {
  checkpoints_.drop_after(here(driver));
  for (; changes_.size() > made_; changes_.pop_back()) change_bytes_ -= changes_.back().bytes();
  end_ = change.clock;
  change_bytes_ += change.bytes();
  changes_.push_back(std::move(change));
  ++made_;
  keep_to_budget();
  if (checkpoints_.empty()) take_checkpoint(driver);
  publish();
}

void History::take_checkpoint(Driver& driver) {
  const double work =
      (checkpoints_.empty() ? 0 : checkpoints_.last().work) + std::exchange(work_since_checkpoint_, 0);
  // Beside the first there must be room for one more, or it would only be dropped.
  const size_t first = checkpoints_.empty() ? 0 : bytes_held(checkpoints_.first().snapshot);
  if (change_bytes_ + first + kLeastBytesPerBody * driver.simulation().size() > budget_) return;
  const double began = wall_seconds();
  checkpoints_.add({here(driver), work, driver.plan(), driver.simulation().snapshot()});
  keep_to_budget();
  checkpoint_cost_ = wall_seconds() - began;
}

void History::keep_to_budget() {
  checkpoints_.shrink_to(budget_ - std::min(budget_, change_bytes_));
  if (!checkpoints_.empty()) return;
  has_forgotten_edits_ |= std::ranges::any_of(std::span(changes_).first(made_), &Change::is_edit);
  changes_.clear();
  change_bytes_ = made_ = 0;
}

void History::set_budget(Driver& driver, size_t budget) {
  budget_ = budget;
  keep_to_budget();
  if (checkpoints_.empty()) {
    end_ = clock_of(driver.simulation());
    take_checkpoint(driver);
  }
  publish();
}

// Playing on, which in the past meets the changes that were made there.

bool History::is_due(const Driver& driver) const {
  return made_ < changes_.size() && changes_[made_].clock.steps <= driver.steps();
}

void History::replay_change(Driver& driver) {
  const Change& change = changes_[made_];
  if (change.edit) {
    Simulation::Moment moment;
    if (change.clock.time != driver.simulation().time()) moment = change.clock.time;
    driver.replace(edited(driver.simulation(), *change.edit, moment, change.settings));
  } else {
    driver.configure(change.settings);
    driver.show_whole_step();
  }
  settings_ = driver.plan().settings;
  ++made_;
}

int64_t History::before_steps(Driver& driver) {
  while (is_due(driver)) replay_change(driver);
  steps_began_ = wall_seconds();
  return made_ < changes_.size() ? changes_[made_].clock.steps - driver.steps() : Simulation::kAnySteps;
}

void History::stepped(Driver& driver) {
  extend_end(driver);
  if (!checkpoints_.empty() && here(driver).is_after(checkpoints_.last().place)) {
    work_since_checkpoint_ += wall_seconds() - steps_began_;
    if (spacing_ == 0 || work_since_checkpoint_ > std::max(spacing_, checkpoint_cost_ / kCheckpointShare)) {
      take_checkpoint(driver);
    }
  }
  while (is_due(driver)) replay_change(driver);
  publish();
}

// Going back.

bool History::seek(Driver& driver, Clock target, double seconds) {
  extend_end(driver);
  target.steps = std::min(target.steps, end_.steps);
  const auto later = std::ranges::partition_point(changes_, [&](const Change& change) {
    return change.clock.steps <= target.steps && change.clock.time <= target.time;
  });
  if (later != changes_.end()) target.steps = std::min(target.steps, later->clock.steps);
  const bool has_arrived = go_to(driver, {target, static_cast<size_t>(later - changes_.begin())}, seconds);
  publish();
  return has_arrived;
}

void History::restore(Driver& driver, const Checkpoint& checkpoint) {
  driver.replace(checkpoint.restore());
  made_ = checkpoint.place.changes;
  settings_ = driver.plan().settings;
}

bool History::go_to(Driver& driver, const TimelinePlace& target, double seconds) {
  if (checkpoints_.empty())
    throw Error("this many bodies do not fit the memory that is set aside for rewinding");
  const Checkpoint& nearest = checkpoints_.before(target);
  const TimelinePlace from = here(driver);
  if (from.is_after(target) || from.clock.time > target.clock.time || nearest.place.is_after(from))
    restore(driver, nearest);
  driver.show_whole_step();

  const double deadline = wall_seconds() + seconds;
  for (int64_t batch = 1;; batch = std::min(2 * batch, int64_t{1} << 40)) {
    while (made_ < target.changes && is_due(driver)) replay_change(driver);
    // The log knows the step of each change, so only the last stretch is bounded by time.
    const bool is_last_stretch = made_ >= target.changes;
    const int64_t left = (is_last_stretch ? target.clock : changes_[made_].clock).steps - driver.steps();
    if (left <= 0) return true;
    const int64_t steps = std::min(batch, left);
    if (driver.step(steps, is_last_stretch ? target.clock.time : Simulation::kNever) < steps) return true;
    if (wall_seconds() > deadline) return false;
  }
}

std::optional<Clock> History::undo(Driver& driver) {
  const auto made = std::span(changes_).first(made_) | std::views::reverse;
  const auto last_edit = std::ranges::find_if(made, &Change::is_edit);
  if (last_edit == made.end()) return {};
  const TimelinePlace before{{Simulation::kNever, last_edit->clock.steps},
                             static_cast<size_t>(made.end() - last_edit) - 1};
  const std::shared_ptr<const Branch> replaced = last_edit->replaced;

  // Nothing has changed if this fails, and nothing after it takes long.
  restore(driver, checkpoints_.before(before));
  checkpoints_.drop_after(before);
  changes_.resize(before.changes);
  changes_.insert(changes_.end(), replaced->changes.begin(), replaced->changes.end());
  change_bytes_ = 0;
  for (const Change& change : changes_) change_bytes_ += change.bytes();
  end_ = replaced->end;
  publish();
  return before.clock;
}

std::optional<Snapshot> History::edited_start(const Driver& driver) const {
  if (checkpoints_.empty()) return {};
  const Checkpoint& first = checkpoints_.first();
  std::optional<Simulation> start;
  for (const Change& change : std::span(changes_).subspan(first.place.changes)) {
    if (!change.edit) continue;
    if (!start) start.emplace(first.restore());
    start->set_control(driver.control());
    start = edited(*start, *change.edit, {}, change.settings);
  }
  Snapshot bodies = start ? start->snapshot() : first.snapshot;
  bodies.restart.clear();
  return bodies;
}

void History::publish() {
  Timeline timeline{.can_rewind = !checkpoints_.empty(),
                    .start = checkpoints_.empty() ? end_ : checkpoints_.first().place.clock,
                    .end = end_,
                    .checkpoints = checkpoints_.count(),
                    .bytes = checkpoints_.bytes() + change_bytes_,
                    .budget = budget_};
  for (size_t k = 0; k < changes_.size(); ++k) {
    timeline.marks.push_back({changes_[k].clock.time, changes_[k].is_edit()});
    if (k < made_ && changes_[k].is_edit()) timeline.undo = changes_[k].description;
  }
  timeline.is_edited = has_forgotten_edits_ || !timeline.undo.empty();
  const std::scoped_lock lock(mutex_);
  timeline_ = std::move(timeline);
}

Timeline History::timeline() const {
  const std::scoped_lock lock(mutex_);
  return timeline_;
}

}  // namespace orrery
