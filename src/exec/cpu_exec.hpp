#pragma once

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <vector>

#include "core/arithmetic.hpp"
#include "core/frame.hpp"
#include "core/work_control.hpp"
#include "exec/buffer.hpp"
#include "exec/phase_clock.hpp"

namespace orrery {

// Host memory and a team of threads. No result depends on the size of the team.
class CpuExec {
 public:
  static constexpr bool kIsGpu = false;
  // Loops shorter than this are not worth waking another thread for.
  static constexpr size_t kLightGrain = 8192;

  explicit CpuExec(int threads = 0);
  ~CpuExec();

  int device() const { return Frame::kHost; }
  void activate() const {}

  static void* allocate(size_t bytes);
  static void release(void* memory);

  // Between any two of host memory and this Exec's memory.
  template <class T>
  void copy(T* to, const T* from, size_t count) {
    std::copy_n(from, count, to);
  }

  template <class T>
  void zero(T* array, size_t count) {
    std::fill_n(array, count, T{});
  }

  // Brings one value to the host, after all the work before it.
  template <class T>
  T read(const T* value) {
    return *value;
  }

  void synchronize() {}

  // Calls body(i) for every i below count. Pass a small grain where each call is heavy.
  template <class Body>
  void for_each(size_t count, const Body& body, size_t grain = kLightGrain) {
    const auto run = [&](size_t begin, size_t end) {
      for (size_t i = begin; i < end; ++i) body(i);
    };
    if (count <= grain) return run(0, count);
    run_tasks(divide_up(count, grain), [&](size_t k) { run(k * grain, std::min(count, (k + 1) * grain)); });
  }

  // Combines term(i) for every i below count, in an order that is the same on every run.
  template <class T, class Term, class Combine>
  T reduce(size_t count, T identity, const Term& term, const Combine& combine) {
    const auto reduce_chunk = [&](size_t k) {
      T total = identity;
      const size_t end = std::min(count, (k + 1) * kLightGrain);
      for (size_t i = k * kLightGrain; i < end; ++i) total = combine(total, term(i));
      return total;
    };
    if (count <= kLightGrain) return reduce_chunk(0);
    std::vector<T> totals(divide_up(count, kLightGrain), identity);
    run_tasks(totals.size(), [&](size_t k) { totals[k] = reduce_chunk(k); });
    for (const T& total : totals) identity = combine(identity, total);
    return identity;
  }

  template <class Work>
  void repeat(int64_t count, const Work& work) {
    for (; count > 0; --count) work();
  }

  void run_tasks(size_t count, const std::function<void(size_t)>& task);

  // Long work calls this every few milliseconds. It throws Cancelled if a stop was requested.
  void yield(double fraction_done) {
    if (control_ != nullptr) control_->report(fraction_done);
  }
  void set_control(WorkControl* control) { control_ = control; }
  WorkControl* control() const { return control_; }

  // Between start_timing and stop_timing, the work after each mark counts toward that phase.
  void start_timing(std::string_view phase) { phases_.mark(phase, Clock::now()); }
  void mark(std::string_view phase) {
    if (phases_.is_running()) start_timing(phase);
  }
  std::vector<PhaseTime> stop_timing();

 private:
  using Clock = std::chrono::steady_clock;
  struct Team;

  std::unique_ptr<Team> team_;
  WorkControl* control_ = nullptr;
  PhaseClock<Clock::time_point> phases_;
};

}  // namespace orrery
