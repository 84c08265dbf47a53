#include "driver/history/history.hpp"

#include <algorithm>
#include <chrono>
#include <ranges>
#include <utility>

#include "core/memory.hpp"

namespace orrery {
namespace {

// Copying the state may take this share of the time.
constexpr double kCheckpointShare = 0.03;
// No checkpoint is smaller, so one that cannot fit is not even made.
constexpr size_t kLeastBytesPerBody = 65;

double now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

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

TimelinePlace History::here(const Session& session) const { return {clock_of(session.simulation), made_}; }

// Recording.

void History::forget(Session& session) {
  checkpoints_ = {};
  settings_ = session.simulation.plan().settings;
  end_ = clock_of(session.simulation);
  keep_to_budget();
  has_forgotten_edits_ = false;
  publish();
}

// Steps that a pause cuts short are never reported, so this is called wherever the end matters.
void History::extend_end(const Session& session) {
  if (session.simulation.steps() > end_.steps) end_ = clock_of(session.simulation);
}

void History::loaded(Session& session) {
  forget(session);
  take_checkpoint(session);
  publish();
}

void History::changed(Session& session) {
  const SimulationSettings& settings = session.simulation.plan().settings;
  if (settings == settings_) return;
  settings_ = settings;
  record(session, {.clock = clock_of(session.simulation), .settings = settings});
}

void History::edit(Session& session, BodyEdit edit, std::string description) {
  extend_end(session);
  session.replace(edited(session.simulation, edit, session.shown, settings_));
  const std::span future = std::span(changes_).subspan(made_);
  record(session, {clock_of(session.simulation), settings_, std::move(edit), std::move(description),
                   std::make_shared<Branch>(std::vector(future.begin(), future.end()), end_)});
}

void History::record(Session& session, Change change) {
  checkpoints_.drop_after(here(session));
  for (; changes_.size() > made_; changes_.pop_back()) change_bytes_ -= changes_.back().bytes();
  end_ = change.clock;
  change_bytes_ += change.bytes();
  changes_.push_back(std::move(change));
  ++made_;
  keep_to_budget();
  if (checkpoints_.empty()) take_checkpoint(session);
  publish();
}

void History::take_checkpoint(Session& session) {
  const double work =
      (checkpoints_.empty() ? 0 : checkpoints_.last().work) + std::exchange(work_since_checkpoint_, 0);
  // Beside the first there must be room for one more, or it would only be dropped.
  const size_t first = checkpoints_.empty() ? 0 : bytes_held(checkpoints_.first().snapshot);
  if (change_bytes_ + first + kLeastBytesPerBody * session.simulation.size() > budget_) return;
  const double began = now();
  checkpoints_.add({here(session), work, settings_, session.simulation.plan().pinned_settings(),
                    session.simulation.snapshot()});
  keep_to_budget();
  checkpoint_cost_ = now() - began;
}

void History::keep_to_budget() {
  checkpoints_.shrink_to(budget_ - std::min(budget_, change_bytes_));
  if (!checkpoints_.empty()) return;
  has_forgotten_edits_ |= std::ranges::any_of(std::span(changes_).first(made_), &Change::is_edit);
  changes_.clear();
  change_bytes_ = made_ = 0;
}

void History::set_budget(Session& session, size_t budget) {
  budget_ = budget;
  keep_to_budget();
  if (checkpoints_.empty()) {
    end_ = clock_of(session.simulation);
    take_checkpoint(session);
  }
  publish();
}

// Playing on, which in the past meets the changes that were made there.

bool History::is_due(const Session& session) const {
  return made_ < changes_.size() && changes_[made_].clock.steps <= session.simulation.steps();
}

void History::replay_change(Session& session) {
  const Change& change = changes_[made_];
  if (change.edit) {
    Simulation::Moment moment;
    if (change.clock.time != session.simulation.time()) moment = change.clock.time;
    session.replace(edited(session.simulation, *change.edit, moment, change.settings));
  } else {
    session.simulation.configure(change.settings);
    session.shown.reset();
  }
  settings_ = session.simulation.plan().settings;
  session.has_new_setup = true;
  ++made_;
}

int64_t History::before_steps(Session& session) {
  while (is_due(session)) replay_change(session);
  steps_began_ = now();
  return made_ < changes_.size() ? changes_[made_].clock.steps - session.simulation.steps()
                                 : Simulation::kAnySteps;
}

void History::stepped(Session& session) {
  extend_end(session);
  if (!checkpoints_.empty() && here(session).is_after(checkpoints_.last().place)) {
    work_since_checkpoint_ += now() - steps_began_;
    if (spacing_ == 0 || work_since_checkpoint_ > std::max(spacing_, checkpoint_cost_ / kCheckpointShare)) {
      take_checkpoint(session);
    }
  }
  while (is_due(session)) replay_change(session);
  publish();
}

// Going back.

bool History::seek(Session& session, Clock target, double seconds) {
  extend_end(session);
  target.steps = std::min(target.steps, end_.steps);
  const auto later = std::ranges::partition_point(changes_, [&](const Change& change) {
    return change.clock.steps <= target.steps && change.clock.time <= target.time;
  });
  if (later != changes_.end()) target.steps = std::min(target.steps, later->clock.steps);
  const bool has_arrived = go_to(session, {target, static_cast<size_t>(later - changes_.begin())}, seconds);
  publish();
  return has_arrived;
}

bool History::go_to(Session& session, const TimelinePlace& target, double seconds) {
  if (checkpoints_.empty())
    throw Error("this many bodies do not fit the memory that is set aside for rewinding");
  const Checkpoint& nearest = checkpoints_.before(target);
  const TimelinePlace from = here(session);
  if (from.is_after(target) || from.clock.time > target.clock.time || nearest.place.is_after(from)) {
    session.replace(nearest.restore());
    made_ = nearest.place.changes;
    settings_ = session.simulation.plan().settings;
  }
  session.shown.reset();

  Simulation& simulation = session.simulation;
  const double deadline = now() + seconds;
  for (int64_t batch = 1;; batch = std::min(2 * batch, int64_t{1} << 40)) {
    while (made_ < target.changes && is_due(session)) replay_change(session);
    // The log knows the step of each change, so only the last stretch is bounded by time.
    const bool is_last_stretch = made_ >= target.changes;
    const int64_t left = (is_last_stretch ? target.clock : changes_[made_].clock).steps - simulation.steps();
    if (left <= 0) return true;
    const int64_t steps = std::min(batch, left);
    if (simulation.advance(steps, is_last_stretch ? target.clock.time : Simulation::kNever) < steps)
      return true;
    if (now() > deadline) return false;
  }
}

void History::undo(Session& session) {
  const auto made = std::span(changes_).first(made_) | std::views::reverse;
  const auto last_edit = std::ranges::find_if(made, &Change::is_edit);
  if (last_edit == made.end()) return;
  const TimelinePlace before{{Simulation::kNever, last_edit->clock.steps},
                             static_cast<size_t>(made.end() - last_edit) - 1};
  const std::shared_ptr<const Branch> replaced = last_edit->replaced;
  go_to(session, before, Simulation::kNever);

  checkpoints_.drop_after(before);
  changes_.resize(made_);
  changes_.insert(changes_.end(), replaced->changes.begin(), replaced->changes.end());
  change_bytes_ = 0;
  for (const Change& change : changes_) change_bytes_ += change.bytes();
  end_ = replaced->end;
  publish();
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
