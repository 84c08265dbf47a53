// All pairs on every core and every vector lane, each pair once for both of its bodies. Blocks of bodies meet
// as in a round-robin tournament: a block is in one match at a time and meets the others in a fixed order, so
// the order of every sum is the same at any thread count. The multiply-add units limit it.

#include <atomic>
#include <bit>
#include <thread>

#include "sim/forces/direct/simd_blocks.hpp"

namespace orrery {
namespace {

template <class Real>
class SimdSolver final : public ForceSolver {
 public:
  explicit SimdSolver(CpuExec& exec) : exec_(exec) {}

  void evaluate(const ForceRequest& request) override {
    const Scaling<Real> scaling = choose_scaling<Real>(request);
    loops_ = simd_loops<Real>(request);
    softening2_ = scaling.softening2;
    if (request.source_softening().is_one_plummer_length()) {
      fill<ScaledBody<Real>>(request, scaling);
    } else {
      fill<SoftenedBody<Real>>(request, scaling);
    }
    if (request.separate_targets) {
      sum_for_targets(Cuts(request));
    } else {
      play_tournament();
    }
    (request.separate_targets ? targets_ : sources_).store(exec_, scaling, request);
  }

 private:
  // With separate targets, a task is a block of them and a slice of the sources. The fewer the blocks, the
  // more slices, so that even one target keeps every core busy.
  struct Cuts {
    static constexpr size_t kEnoughTasks = 256;
    size_t length;
    size_t blocks;
    size_t source_blocks;
    size_t slices;

    explicit Cuts(const ForceRequest& request)
        : length(std::clamp<size_t>(std::bit_floor(request.targets().count / 64), kSimdPadding,
                                    kLongestSimdBlock)),
          blocks(divide_up(request.targets().count, length)),
          source_blocks(divide_up(request.sources.count, kLongestSimdBlock)),
          slices(std::min(divide_up(kEnoughTasks, blocks), source_blocks)) {}
  };

  template <class Body>
  void fill(const ForceRequest& request, const Scaling<Real>& scaling) {
    const bool with_potential = request.potential != nullptr;
    sources_.fill(exec_, request.sources.count, request.separate_targets ? 0 : 1, with_potential,
                  [&](size_t i) { return scaling.template source<Body>(request, i); });
    if (!request.separate_targets) return;
    targets_.fill(exec_, request.targets().count, Cuts(request).slices, with_potential,
                  [&](size_t i) { return scaling.template target<Body>(request, i); });
  }

  void sum_for_targets(const Cuts& cuts) {
    const size_t tasks = cuts.blocks * cuts.slices;
    const auto sum_slice = [&](size_t task) {
      const size_t slice = task / cuts.blocks;
      const SimdBlock<Real> targets = targets_.block(task % cuts.blocks, cuts.length, slice);
      const size_t end = (slice + 1) * cuts.source_blocks / cuts.slices;
      for (size_t k = slice * cuts.source_blocks / cuts.slices; k < end; ++k) {
        exec_.yield(static_cast<double>(task) / static_cast<double>(tasks));
        loops_.one_way(targets, sources_.block(k, kLongestSimdBlock), softening2_);
      }
    };
    constexpr size_t kPairsPerTask = 1 << 17;
    exec_.for_each(tasks, sum_slice, divide_up(kPairsPerTask * cuts.slices, cuts.length * sources_.size()));
  }

  // The number of blocks is a power of two, and in round r block i meets block i xor r: first itself, then
  // each of the others. Threads take the matches in order, and a match waits only for the last ones of its
  // own two blocks.
  void play_tournament() {
    constexpr size_t kLongestSmallBlock = 256;
    const size_t count = sources_.size();
    // Long blocks spend less on their edges, and short ones give more cores a task.
    const size_t longest = std::clamp<size_t>(count / 32, kLongestSmallBlock, kLongestSimdBlock);
    const size_t blocks = std::bit_ceil(divide_up(count, longest));
    const size_t length = round_up(divide_up(count, blocks), kSimdPadding);
    const size_t filled = divide_up(count, length);
    const auto meet_self = [&](size_t i) {
      loops_.one_way(sources_.block(i, length), sources_.block(i, length), softening2_);
    };
    exec_.for_each(filled, meet_self, 1);
    if (blocks == 1) return;

    const size_t per_round = blocks / 2;
    const size_t matches = (blocks - 1) * per_round;
    std::vector<std::atomic<uint32_t>> rounds_played(blocks);
    std::atomic<size_t> next_match = 0;
    const auto play = [&](size_t match) {
      const auto round = static_cast<uint32_t>(match / per_round + 1);
      const size_t top_bit = std::bit_floor(round);
      const size_t i = match % per_round / top_bit * 2 * top_bit + match % top_bit;
      const size_t j = i ^ round;
      // This wait is rare and short, so it spins: going to sleep would take longer than a match.
      while (rounds_played[i] != round - 1 || rounds_played[j] != round - 1) std::this_thread::yield();
      if (j < filled) loops_.exchange(sources_.block(i, length), sources_.block(j, length), softening2_);
      rounds_played[i] = round;
      rounds_played[j] = round;
    };
    // A thread stops only between matches, so none that another waits for is left unplayed.
    const auto keep_playing = [&](size_t /*thread*/) {
      for (size_t match = 0; (match = next_match++) < matches;) {
        play(match);
        exec_.yield(static_cast<double>(match) / static_cast<double>(matches));
      }
    };
    exec_.for_each(per_round, keep_playing, 1);
  }

  CpuExec& exec_;
  SimdLoops<Real> loops_{};
  Real softening2_ = 0;
  Columns<Real> sources_;
  Columns<Real> targets_;
};

}  // namespace

std::unique_ptr<ForceSolver> make_simd_solver(CpuExec& exec, const SolverOptions& options) {
  return make_in_precision<SimdSolver>(options.precision, exec);
}

}  // namespace orrery
