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
    const bool with_potential = request.potential != nullptr;
    sources_.fill(exec_, request.sources.count, with_potential,
                  [&](size_t i) { return scaling.body(request.sources, i); });
    if (request.separate_targets) {
      const Points targets = request.targets();
      targets_.fill(exec_, targets.count, with_potential,
                    [&](size_t i) { return ScaledBody<Real>{scaling.position(targets.position[i]), 0}; });
      sum_for_targets(scaling.softening2);
    } else {
      play_tournament(scaling.softening2);
    }
    (request.separate_targets ? targets_ : sources_).store(exec_, scaling, request);
  }

 private:
  void sum_for_targets(Real softening2) {
    const size_t length =
        std::clamp<size_t>(std::bit_floor(targets_.size() / 64), kSimdPadding, kLongestSimdBlock);
    const size_t source_blocks = divide_up(sources_.size(), kLongestSimdBlock);
    const auto sum_block = [&](size_t index) {
      for (size_t k = 0; k < source_blocks; ++k) {
        exec_.yield(static_cast<double>(index * length) / static_cast<double>(targets_.size()));
        simd_one_way(targets_.block(index, length), sources_.block(k, kLongestSimdBlock), softening2);
      }
    };
    constexpr size_t kPairsPerTask = 1 << 17;
    exec_.for_each(divide_up(targets_.size(), length), sum_block,
                   divide_up(kPairsPerTask, length * sources_.size()));
  }

  // The number of blocks is a power of two, and in round r block i meets block i xor r: first itself, then
  // each of the others. Threads take the matches in order, and a match waits only for the last ones of its
  // own two blocks.
  void play_tournament(Real softening2) {
    constexpr size_t kLongestSmallBlock = 256;
    const size_t count = sources_.size();
    // Long blocks spend less on their edges, and short ones give more cores a task.
    const size_t longest = std::clamp<size_t>(count / 32, kLongestSmallBlock, kLongestSimdBlock);
    const size_t blocks = std::bit_ceil(divide_up(count, longest));
    const size_t length = round_up(divide_up(count, blocks), kSimdPadding);
    const size_t filled = divide_up(count, length);
    const auto meet_self = [&](size_t i) {
      simd_one_way(sources_.block(i, length), sources_.block(i, length), softening2);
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
      if (j < filled) simd_exchange(sources_.block(i, length), sources_.block(j, length), softening2);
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
  Columns<Real> sources_;
  Columns<Real> targets_;
};

}  // namespace

std::unique_ptr<ForceSolver> make_simd_solver(CpuExec& exec, const SolverOptions& options) {
  return make_in_precision<SimdSolver>(options.precision, exec);
}

}  // namespace orrery
