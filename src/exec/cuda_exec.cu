#include "core/memory.hpp"
#include "exec/cuda_exec.cuh"

namespace orrery {

CudaExec::CudaExec(int device) : device_(device) {
  activate();
  single_to_double_ratio_ = attribute(cudaDevAttrSingleToDoublePrecisionPerfRatio);
  multiprocessors_ = attribute(cudaDevAttrMultiProcessorCount);
  compute_capability_ =
      10 * attribute(cudaDevAttrComputeCapabilityMajor) + attribute(cudaDevAttrComputeCapabilityMinor);
  stream_ = make_stream();
  previous_yield_ = make_event(cudaEventDisableTiming);
  this_yield_ = make_event(cudaEventDisableTiming);
  mailbox_ = make_pinned_memory(kMailboxBytes);
  scratch_.resize(kLeastScratchBytes);
  // A card that this build has no code for fails here, before any state moves to it.
  cudaFuncAttributes kernel{};
  check(cudaFuncGetAttributes(&kernel, detail::for_each_kernel<detail::Element<char>>), "starting the GPU");
}

int CudaExec::attribute(cudaDeviceAttr which) const { return device_attribute(device_, which); }

void CudaExec::activate() const { check(cudaSetDevice(device_), "starting the GPU"); }

void* CudaExec::allocate(size_t bytes) {
  void* memory = nullptr;
  const cudaError_t status = cudaMalloc(&memory, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    size_t free = 0;
    size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "reading the GPU's free memory");
    throw Error(ErrorCode::OutOfMemory, "not enough GPU memory for this many bodies: another " +
                                            format_bytes(static_cast<double>(bytes)) + " needed, " +
                                            format_bytes(static_cast<double>(free)) + " free");
  }
  check(status, "allocating memory");
  return memory;
}

void CudaExec::release(void* memory) { cudaFree(memory); }

void CudaExec::synchronize() { check(cudaStreamSynchronize(stream()), "running a kernel"); }

void CudaExec::repeat(int64_t count, const std::function<void()>& queue) {
  constexpr int kCallsInGraph = 8;
  if (count >= 4 * kCallsInGraph) {
    record(kCallsInGraph, queue);
    for (; count >= kCallsInGraph; count -= kCallsInGraph) {
      check(cudaGraphLaunch(recording_.get(), stream()), "launching a graph");
    }
  }
  for (; count > 0; --count) queue();
}

// Recording afresh is cheap, and buffers may have moved since the last time. Only a new shape costs more.
void CudaExec::record(int count, const std::function<void()>& queue) {
  const char* doing = "recording a graph";
  check(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeThreadLocal), doing);
  is_recording_ = true;
  std::exception_ptr failure;
  try {
    for (int i = 0; i < count; ++i) queue();
  } catch (...) {
    failure = std::current_exception();
  }
  is_recording_ = false;
  cudaGraph_t captured = nullptr;
  const cudaError_t status = cudaStreamEndCapture(stream(), &captured);
  const CudaHandle<cudaGraph_t, cudaGraphDestroy> graph(captured);
  if (failure) std::rethrow_exception(failure);
  check(status, doing);

  cudaGraphExecUpdateResultInfo update{};
  if (recording_ && cudaGraphExecUpdate(recording_.get(), graph.get(), &update) == cudaSuccess) return;
  cudaGetLastError();
  cudaGraphExec_t executable = nullptr;
  check(cudaGraphInstantiate(&executable, graph.get()), doing);
  recording_.reset(executable);
}

void CudaExec::yield(double fraction_done) {
  if (is_recording_) return;
  check(cudaEventRecord(this_yield_.get(), stream()), "recording an event");
  check(cudaEventSynchronize(previous_yield_.get()), "running a kernel");
  std::swap(this_yield_, previous_yield_);
  if (control_ != nullptr) control_->report(fraction_done);
}

CudaEvent CudaExec::stamp() {
  CudaEvent event = make_event();
  check(cudaEventRecord(event.get(), stream()), "recording an event");
  return event;
}

std::vector<PhaseTime> CudaExec::stop_timing() {
  return phases_.stop(stamp(), [](const CudaEvent& from, const CudaEvent& to) {
    float milliseconds = 0;
    check(cudaEventSynchronize(to.get()), "running a kernel");
    check(cudaEventElapsedTime(&milliseconds, from.get(), to.get()), "reading a timer");
    return milliseconds;
  });
}

}  // namespace orrery
