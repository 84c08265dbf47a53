#pragma once

#include "sim/forces/direct/integer_sums.cuh"
#include "sim/forces/warp_pairs.cuh"

namespace orrery {

// A warp keeps its own bodies in registers, kOwn in each lane. They meet other bodies, the visitors, 32 at a
// time. At turn t, lane l faces visitor l + t, so no two lanes face the same one. Each visitor's reaction
// follows it from lane to lane by a shuffle.
template <class Field, int kOwn, unsigned kTurns, SofteningCase kCase = SofteningCase::OnePlummerLength>
class WarpGroup {
 public:
  using Real = typename Field::Real;
  using Body = BodyFor<Real, kCase>;
  static constexpr unsigned kSize = kOwn * kWarpSize;
  static constexpr unsigned kTurnsAtOnce = kTurns;
  using Stage = Body[2 * kWarpSize];  // the visitors twice over, so that l + t needs no wrapping

  __device__ WarpGroup(const Body* bodies, unsigned first, Real softening2, IntegerSums sums, Stage& stage)
      : first_(first), softening2_(softening2), sums_(sums), stage_(stage) {
#pragma unroll
    for (int k = 0; k < kOwn; ++k) own_[k] = bodies[own_index(k)];
  }

  // Each lane brings one visitor. The turns are multiples of kTurnsAtOnce. A visitor from the group itself
  // gets no reaction: it is also an own body, and gets the same force when the others visit.
  __device__ void meet(const Body& visitor, unsigned first_visitor, unsigned first_turn = 0,
                       unsigned end_turn = kWarpSize) {
    __syncwarp();
    stage_[lane()] = stage_[lane() + kWarpSize] = visitor;
    __syncwarp();
    const Body* facing = stage_ + lane() + first_turn;
    Field reaction;
#pragma unroll 1
    for (unsigned turn = first_turn; turn < end_turn; turn += kTurnsAtOnce, facing += kTurnsAtOnce) {
#pragma unroll
      for (unsigned step = 0; step < kTurnsAtOnce; ++step) {
        const Body other = facing[step];
        // Floats are summed separately first. If `reaction` is large, they then lose digits to it only once a
        // turn.
        Field on_other = kIsSingle ? Field{} : reaction;
        for_each_pair<kCase, FastCube, kOwn>(own_, other, softening2_, [&](int k, const auto& pair) {
          fields_[k].recent.add(pair, other.mass,
                                turn + step == 0 && first_visitor == first_ + k * kWarpSize);
          on_other.add(pair, own_[k].mass, false, -1);
        });
        for (int part = 0; part < Field::kParts; ++part) {
          const Real total = kIsSingle ? reaction[part] + on_other[part] : on_other[part];
          reaction[part] = __shfl_sync(kAllLanes, total, lane() + 1);
        }
      }
    }
    if (first_visitor - first_ >= kSize) sums_.add(first_visitor + (lane() + end_turn) % kWarpSize, reaction);
#pragma unroll
    for (int k = 0; k < kOwn; ++k) fields_[k].settle();
  }

  __device__ void deposit() {
#pragma unroll
    for (int k = 0; k < kOwn; ++k) sums_.add(own_index(k), fields_[k].total());
  }

  __device__ static unsigned lane() { return threadIdx.x % kWarpSize; }

 private:
  static constexpr bool kIsSingle = std::is_same_v<Real, float>;

  __device__ unsigned own_index(int k) const { return first_ + k * kWarpSize + lane(); }

  unsigned first_;
  Real softening2_;
  IntegerSums sums_;
  Stage& stage_;
  Body own_[kOwn];
  FieldSum<Field> fields_[kOwn];
};

// The kernels that visit each pair once need the targets to be the sources. This serves the other requests.
std::unique_ptr<ForceSolver> make_separate_target_solver(CudaExec& exec, Precision precision);

}  // namespace orrery
