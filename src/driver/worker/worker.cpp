#include "driver/worker/worker.hpp"

#include <utility>

#include "core/names.hpp"
#include "core/wall_clock.hpp"
#include "driver/worker/worker_loop.hpp"

namespace orrery {
namespace {

using Work = WorkerMailbox::Work;

// Changes the mailbox under its lock, then wakes the thread.
template <class Edit>
void post(WorkerMailbox& mailbox, const Edit& edit) {
  {
    const std::scoped_lock lock(mailbox.mutex);
    edit(mailbox);
  }
  mailbox.wake.notify_one();
}

template <class Predicate>
void drop_tasks(std::deque<WorkerTask>& tasks, const Predicate& should_drop) {
  std::erase_if(tasks, [&](const WorkerTask& task) {
    if (!should_drop(task)) return false;
    task.fail(std::make_exception_ptr(Cancelled()));
    return true;
  });
}

void stop_playing(WorkerMailbox& mailbox) {
  if (std::exchange(mailbox.status.playing, false) && mailbox.work == Work::Stepping) {
    mailbox.control.stop_requested = true;
  }
}

}  // namespace

Worker::Worker()
    : mailbox_(std::make_unique<WorkerMailbox>()), thread_(run_worker_loop, std::ref(*mailbox_)) {}

Worker::~Worker() {
  post(*mailbox_, [](WorkerMailbox& mailbox) {
    mailbox.quit = true;
    mailbox.control.stop_requested = true;
  });
  thread_.join();
}

void Worker::enqueue(WorkerTask task) {
  post(*mailbox_, [&](WorkerMailbox& mailbox) {
    if (task.kind == WorkerTask::Kind::Question) return mailbox.questions.push_back(std::move(task));
    if (task.kind == WorkerTask::Kind::Load) {
      drop_tasks(mailbox.changes, [](const WorkerTask& old) { return old.kind == WorkerTask::Kind::Load; });
    }
    const bool must_finish =
        mailbox.work == Work::Change || (mailbox.work == Work::Load && task.kind != WorkerTask::Kind::Load);
    if (!must_finish) mailbox.control.stop_requested = true;
    mailbox.changes.push_back(std::move(task));
  });
}

std::future<void> Worker::load(std::string activity, std::function<Driver()> make) {
  auto promise = std::make_shared<std::promise<void>>();
  std::future<void> future = promise->get_future();
  enqueue({.kind = WorkerTask::Kind::Load,
           .activity = std::move(activity),
           .make = std::move(make),
           .run = [promise](Driver& /*driver*/) { return [promise] { promise->set_value(); }; },
           .fail = [promise](const std::exception_ptr& error) { promise->set_exception(error); }});
  return future;
}

std::future<void> Worker::configure(SettingsText values) {
  return change("Applying the change", [values = std::move(values)](Driver& driver) {
    SimulationSettings settings = driver.plan().settings;
    const std::vector<Parameter> parameters = settings.parameters();
    for (const auto& [key, value] : values) {
      find_by_name(parameters, key, "setting").set(value, driver.simulation().units());
    }
    driver.configure(settings);
  });
}

void Worker::cancel_questions() {
  post(*mailbox_, [](WorkerMailbox& mailbox) {
    drop_tasks(mailbox.questions, [](const WorkerTask& task) { return !task.activity.empty(); });
    if (mailbox.work != Work::Question) return;
    mailbox.drop_question = true;
    mailbox.control.stop_requested = true;
  });
}

void Worker::observe(std::shared_ptr<WorkerObserver> observer) {
  post(*mailbox_, [&](WorkerMailbox& mailbox) { mailbox.new_observers.push_back(std::move(observer)); });
}

WorkControl& Worker::control() { return mailbox_->control; }

void Worker::play() {
  post(*mailbox_, [](WorkerMailbox& mailbox) { mailbox.status.playing = true; });
}

void Worker::pause() {
  post(*mailbox_, [](WorkerMailbox& mailbox) {
    stop_playing(mailbox);
    mailbox.single_steps = 0;
  });
}

void Worker::step() {
  post(*mailbox_, [](WorkerMailbox& mailbox) {
    stop_playing(mailbox);
    ++mailbox.single_steps;
  });
}

void Worker::set_playback(const Playback& playback) {
  post(*mailbox_, [&](WorkerMailbox& mailbox) { mailbox.playback = playback; });
}

std::shared_ptr<const Frame> Worker::take_frame() {
  std::shared_ptr<const Frame> frame;
  post(*mailbox_, [&](WorkerMailbox& mailbox) { frame = std::exchange(mailbox.frame, nullptr); });
  return frame;
}

WorkerStatus Worker::status() const {
  const std::scoped_lock lock(mailbox_->mutex);
  WorkerStatus status = mailbox_->status;
  if (mailbox_->work != Work::None) {
    status.fraction_done = mailbox_->control.fraction_done;
    status.busy_seconds = wall_seconds() - mailbox_->work_began;
  }
  return status;
}

std::optional<std::string> Worker::take_error() {
  const std::scoped_lock lock(mailbox_->mutex);
  return std::exchange(mailbox_->error, std::nullopt);
}

}  // namespace orrery
