#include "exec/cpu_exec.hpp"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/task_arena.h>

#include <new>

#include "core/memory.hpp"
#include "core/parallel.hpp"

namespace orrery {
namespace {

constexpr std::align_val_t kCacheLine{64};

}  // namespace

struct CpuExec::Team : tbb::task_arena {
  using tbb::task_arena::task_arena;
};

CpuExec::CpuExec(int threads) {
  const int cores = tbb::info::default_concurrency();
  team_ = std::make_unique<Team>(threads > 0 ? std::min(threads, cores) : cores);
}

CpuExec::~CpuExec() = default;

void* CpuExec::allocate(size_t bytes) {
  require_host_memory(static_cast<double>(bytes), "this many bodies");
  return ::operator new(bytes, kCacheLine);
}

void CpuExec::release(void* memory) { ::operator delete(memory, kCacheLine); }

void CpuExec::run_tasks(size_t count, const std::function<void(size_t)>& task) {
  if (count == 1) return task(0);
  team_->execute([&] { parallel_tasks(count, task); });
}

std::vector<PhaseTime> CpuExec::stop_timing() {
  return phases_.stop(Clock::now(), [](Clock::time_point from, Clock::time_point to) {
    return std::chrono::duration<double, std::milli>(to - from).count();
  });
}

}  // namespace orrery
