#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

#include "driver/worker/worker_types.hpp"

namespace orrery {

// Everything that a Worker's two sides share. The mutex guards all of it but `control`.
struct WorkerMailbox {
  // What the thread is doing, which decides what may interrupt it.
  enum class Work { None, Stepping, QuietQuestion, Question, Change, Load };

  std::mutex mutex;
  std::condition_variable wake;
  WorkControl control;

  // To the thread.
  std::deque<WorkerTask> changes;
  std::deque<WorkerTask> questions;
  std::vector<std::shared_ptr<WorkerObserver>> new_observers;
  Playback playback;
  int64_t single_steps = 0;
  bool drop_question = false;  // the one under way, rather than start it again
  bool quit = false;

  // From the thread.
  Work work = Work::None;
  double work_began = 0;  // on the wall clock
  WorkerStatus status;
  std::shared_ptr<const Frame> frame;
  std::optional<std::string> error;
};

// The thread's side. Returns when the mailbox says to quit.
void run_worker_loop(WorkerMailbox& mailbox);

}  // namespace orrery
