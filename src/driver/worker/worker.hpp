#pragma once

#include <functional>
#include <future>
#include <thread>

#include "driver/worker/worker_types.hpp"

namespace orrery {

struct WorkerMailbox;

// A thread that owns a Simulation, plays it and publishes frames. No call here waits for it.
class Worker {
 public:
  Worker();
  ~Worker();

  // Replaces the simulation with the one that `make` returns on the worker's thread. It starts paused, with
  // the default playback, and questions that still wait are dropped. If `make` throws, the present one goes
  // on.
  std::future<void> load(std::string activity, std::function<Driver()> make);

  // Runs `job(Driver&)` as soon as possible: a step under way is discarded whole. The job may do anything,
  // even replace the simulation.
  template <class Job>
  auto change(std::string activity, Job job) {
    return submit(WorkerTask::Kind::Change, std::move(activity), std::move(job));
  }

  // Runs `job(Driver&)` after the step under way. The job must leave the trajectory alone, since a change
  // interrupts it and it then starts again. An empty `activity` keeps it out of the status.
  template <class Job>
  auto ask(std::string activity, Job job) {
    return submit(WorkerTask::Kind::Question, std::move(activity), std::move(job));
  }

  // Sets parameters of the simulation by key, and keeps the bodies.
  std::future<void> configure(SettingsText values);

  // Drops the questions that have an activity. Their futures throw Cancelled.
  void cancel_questions();

  // The observer is called on the worker's thread from now on.
  void observe(std::shared_ptr<WorkerObserver> observer);

  // For a load to report to, so that a later load can interrupt it.
  WorkControl& control();

  void play();
  void pause();
  // Pauses, and takes one step.
  void step();
  void set_playback(const Playback& playback);

  // The newest frame, if there is one that has not been taken. Taking it asks for the next.
  std::shared_ptr<const Frame> take_frame();
  WorkerStatus status() const;
  // Why stepping stopped, once. The last good state is kept.
  std::optional<std::string> take_error();

 private:
  template <class Job>
  auto submit(WorkerTask::Kind kind, std::string&& activity, Job job) {
    using Result = std::invoke_result_t<Job&, Driver&>;
    auto promise = std::make_shared<std::promise<Result>>();
    std::future<Result> future = promise->get_future();
    auto run = [promise, job = std::move(job)](Driver& driver) mutable -> std::function<void()> {
      if constexpr (std::is_void_v<Result>) {
        job(driver);
        return [promise] { promise->set_value(); };
      } else {
        auto result = std::make_shared<Result>(job(driver));
        return [promise, result] { promise->set_value(std::move(*result)); };
      }
    };
    enqueue({.kind = kind,
             .activity = std::move(activity),
             .run = std::move(run),
             .fail = [promise](const std::exception_ptr& error) { promise->set_exception(error); }});
    return future;
  }

  void enqueue(WorkerTask task);

  std::unique_ptr<WorkerMailbox> mailbox_;
  std::thread thread_;
};

// Whether `get` would return, or throw what the job threw, without waiting.
template <class T>
bool is_ready(const std::future<T>& future) {
  return future.valid() && future.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

}  // namespace orrery
