#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <functional>
#include <vector>

#include "core/arithmetic.hpp"
#include "core/work_control.hpp"
#include "exec/buffer.hpp"
#include "exec/cuda_handles.cuh"
#include "exec/phase_clock.hpp"

namespace orrery {

inline constexpr int kWarpSize = 32;
inline constexpr unsigned kAllLanes = ~0U;

namespace detail {

inline constexpr unsigned kLoopThreads = 256;
inline constexpr unsigned kReduceThreads = 128;
inline constexpr unsigned kMostReduceBlocks = 1024;

template <class Body>
__global__ void for_each_kernel(size_t count, Body body) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < count) body(i);
}

template <class T, class Term, class Combine>
__global__ void reduce_kernel(size_t count, T identity, Term term, Combine combine, T* block_totals) {
  __shared__ alignas(T) char storage[kReduceThreads * sizeof(T)];
  T* totals = reinterpret_cast<T*>(storage);
  T total = identity;
  for (size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x; i < count;
       i += size_t{gridDim.x} * blockDim.x) {
    total = combine(total, term(i));
  }
  for (unsigned half = kReduceThreads / 2; half > 0; half /= 2) {
    if (threadIdx.x >= half && threadIdx.x < 2 * half) totals[threadIdx.x] = total;
    __syncthreads();
    if (threadIdx.x < half) total = combine(total, totals[threadIdx.x + half]);
  }
  if (threadIdx.x == 0) block_totals[blockIdx.x] = total;
}

template <class T>
struct Element {
  const T* array;
  __device__ T operator()(size_t i) const { return array[i]; }
};

}  // namespace detail

// One GPU's memory and a stream on it. Work is queued, and is done by the next synchronize, read or reduce.
// The members that CpuExec has too are described there.
class CudaExec {
 public:
  static constexpr bool kIsGpu = true;

  explicit CudaExec(int device = 0);

  int device() const { return device_; }
  // Makes this GPU the calling thread's current one.
  void activate() const;
  cudaStream_t stream() const { return stream_.get(); }
  int multiprocessors() const { return multiprocessors_; }
  int compute_capability() const { return compute_capability_; }  // 90 for 9.0

  int single_to_double_ratio() const { return single_to_double_ratio_; }
  int attribute(cudaDeviceAttr which) const;

  static void* allocate(size_t bytes);
  static void release(void* memory);

  template <class T>
  void copy(T* to, const T* from, size_t count) {
    if (count > 0)
      check(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDefault, stream()), "copying");
  }

  template <class T>
  void zero(T* array, size_t count) {
    if (count > 0) check(cudaMemsetAsync(array, 0, count * sizeof(T), stream()), "clearing memory");
  }

  template <class T>
  T read(const T* value) {
    copy(mailbox<T>(), value, 1);
    synchronize();
    return *mailbox<T>();
  }

  void synchronize();

  template <class... Parameters, class... Arguments>
  void launch(void (*kernel)(Parameters...), dim3 grid, dim3 block, size_t shared_bytes,
              Arguments&&... arguments) {
    cudaLaunchConfig_t config{grid, block, shared_bytes, stream()};
    check(cudaLaunchKernelEx(&config, kernel, std::forward<Arguments>(arguments)...), "launching a kernel");
  }

  template <class Body>
  void for_each(size_t count, const Body& body, size_t /*grain*/ = 0) {
    if (count == 0) return;
    const auto blocks = static_cast<unsigned>(divide_up(count, detail::kLoopThreads));
    launch(detail::for_each_kernel<Body>, blocks, detail::kLoopThreads, 0, count, body);
  }

  template <class T, class Term, class Combine>
  T reduce(size_t count, T identity, const Term& term, const Combine& combine) {
    using namespace detail;
    const auto blocks =
        static_cast<unsigned>(std::clamp<size_t>(count / kReduceThreads, 1, kMostReduceBlocks));
    // The last kernel writes to the host's memory, which spares a copy.
    T* result = mailbox<T>();
    T* totals = blocks == 1 ? result : static_cast<T*>(scratch(blocks * sizeof(T)));
    launch(reduce_kernel<T, Term, Combine>, blocks, kReduceThreads, 0, count, identity, term, combine,
           totals);
    if (blocks > 1) {
      launch(reduce_kernel<T, Element<T>, Combine>, 1, kReduceThreads, 0, size_t{blocks}, identity,
             Element<T>{totals}, combine, result);
    }
    synchronize();
    return *result;
  }

  // `queue` must queue the same work on every call, and neither allocate nor wait. It is recorded as a graph,
  // whose kernels follow each other more closely than the host can launch them.
  void repeat(int64_t count, const std::function<void()>& queue);

  // Working space for one call. The next call takes it over.
  void* scratch(size_t bytes) { return scratch_.resize(bytes); }

  // Also waits for the work before the previous yield, so that the queue stays short and the GPU stays busy.
  void yield(double fraction_done);
  void set_control(WorkControl* control) { control_ = control; }
  WorkControl* control() const { return control_; }

  void start_timing(std::string_view phase) { phases_.mark(phase, stamp()); }
  void mark(std::string_view phase) {
    if (phases_.is_running()) start_timing(phase);
  }
  std::vector<PhaseTime> stop_timing();

 private:
  static constexpr size_t kMailboxBytes = 1024;
  // Enough for any reduction or compaction, so that those never fail for want of memory.
  static constexpr size_t kLeastScratchBytes = size_t{1} << 22;

  template <class T>
  T* mailbox() const {
    static_assert(sizeof(T) <= kMailboxBytes);
    return static_cast<T*>(mailbox_.get());
  }

  CudaEvent stamp();
  void record(int count, const std::function<void()>& queue);

  int device_;
  int multiprocessors_ = 0;
  int compute_capability_ = 0;
  int single_to_double_ratio_ = 0;
  CudaStream stream_;
  CudaHandle<cudaGraphExec_t, cudaGraphExecDestroy> recording_;
  bool is_recording_ = false;
  CudaEvent previous_yield_;
  CudaEvent this_yield_;
  PinnedMemory mailbox_;
  Buffer<char, CudaExec> scratch_;
  WorkControl* control_ = nullptr;
  PhaseClock<CudaEvent> phases_;
};

}  // namespace orrery
