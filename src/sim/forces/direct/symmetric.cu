// Newton's third law: one distance and one reciprocal square root serve both bodies of a pair, so 17
// instructions do the work of 26. The bodies form a ring of groups, and each group meets itself and the half
// of the ring ahead. That work is laid out in a line and cut into equal shares, one for each warp that the
// card can hold, so that any N fills it. pair_once.cuh has the inner loop.
//
// Limit: instruction issue, at 17 instructions for a pair, or 19 in double precision.

#include "sim/forces/direct/launch_budget.cuh"
#include "sim/forces/direct/pair_once.cuh"
#include "sim/forces/direct/scaled_bodies.cuh"

namespace orrery {
namespace {

constexpr unsigned kWarps = 4;
constexpr unsigned kThreads = kWarps * kWarpSize;

// As many bodies in registers, and as many blocks on a multiprocessor, as fit without spilling.
template <class Field, SofteningCase kCase>
using GroupFor = std::conditional_t<Field::kPotential || kCase == SofteningCase::Spline,
                                    WarpGroup<Field, 4, 4, kCase>, WarpGroup<Field, 8, 8, kCase>>;
template <class Field>
constexpr int kResidentBlocks = std::is_same_v<typename Field::Real, float> ? 3 : 2;

// The unit of work is a group's meeting with 32 visitors for a few turns.
template <class Group>
struct Ring {
  static constexpr unsigned kUnitsPerVisit = kWarpSize / Group::kTurnsAtOnce;
  static constexpr unsigned kVisitsPerGroup = Group::kSize / kWarpSize;
  static constexpr double kInteractionsPerUnit = 2.0 * Group::kSize * Group::kTurnsAtOnce;

  unsigned groups;

  // In an even ring, opposite groups would meet twice, so only the first half goes that far.
  ORRERY_HD unsigned long_rows() const { return groups % 2 == 0 ? groups / 2 : 0; }
  ORRERY_HD uint64_t short_row() const {
    return uint64_t{(groups + 1) / 2} * kVisitsPerGroup * kUnitsPerVisit;
  }
  ORRERY_HD uint64_t long_row() const { return short_row() + kVisitsPerGroup * kUnitsPerVisit; }

  ORRERY_HD uint64_t row_begin(unsigned group) const {
    return group * short_row() + (group < long_rows() ? group : long_rows()) * (long_row() - short_row());
  }
  ORRERY_HD uint64_t units() const { return row_begin(groups); }

  __device__ unsigned group_of(uint64_t unit) const {
    const uint64_t long_part = long_rows() * long_row();
    return unit < long_part ? unit / long_row() : long_rows() + (unit - long_part) / short_row();
  }
};

// Each warp of the launch takes `share` units, and the first `spare` warps take one more.
struct Shares {
  uint64_t first_unit;
  unsigned share;
  unsigned spare;
};

template <class Field, SofteningCase kCase, class Real = typename Field::Real>
__global__ __launch_bounds__(kThreads, kResidentBlocks<Field>) void symmetric_kernel(
    const BodyFor<Real, kCase>* __restrict__ bodies, unsigned groups, Shares shares,
    const Scaling<Real>* scaling, IntegerSums sums) {
  using Group = GroupFor<Field, kCase>;
  constexpr unsigned kUnitsPerVisit = Ring<Group>::kUnitsPerVisit;
  __shared__ typename Group::Stage stages[kWarps];
  const Ring<Group> ring{groups};
  const unsigned count = groups * Group::kSize;
  const unsigned warp = threadIdx.x / kWarpSize * gridDim.x + blockIdx.x;
  uint64_t unit = shares.first_unit + uint64_t{warp} * shares.share + min(warp, shares.spare);
  unsigned left = shares.share + (warp < shares.spare ? 1 : 0);

  for (unsigned row = ring.group_of(unit); left > 0; ++row) {
    Group group(bodies, row * Group::kSize, shared_softening2<kCase>(*scaling), sums,
                stages[threadIdx.x / kWarpSize]);
    auto begin = static_cast<unsigned>(unit - ring.row_begin(row));
    const unsigned length = min(uint64_t{left}, ring.row_begin(row + 1) - unit);
    const unsigned end = begin + length;
    unsigned first_visitor = (row * Group::kSize + begin / kUnitsPerVisit * kWarpSize) % count;
    auto next = bodies[first_visitor + Group::lane()];
    while (begin < end) {
      const unsigned visit = begin / kUnitsPerVisit * kUnitsPerVisit;
      const unsigned stop = min(end, visit + kUnitsPerVisit);
      const unsigned following = first_visitor + kWarpSize == count ? 0 : first_visitor + kWarpSize;
      const auto visitor = next;
      next = bodies[following + Group::lane()];  // on its way while these visitors are met
      group.meet(visitor, first_visitor, (begin - visit) * Group::kTurnsAtOnce,
                 (stop - visit) * Group::kTurnsAtOnce);
      begin = stop;
      first_visitor = following;
    }
    group.deposit();
    unit += length;
    left -= length;
  }
}

template <class Real>
class SymmetricSolver final : public ForceSolver {
 public:
  explicit SymmetricSolver(CudaExec& exec)
      : exec_(exec),
        separate_(make_separate_target_solver(exec, kIsSingle ? Precision::Single : Precision::Double)) {}

  void evaluate(const ForceRequest& request) override {
    if (request.separate_targets) return separate_->evaluate(request);
    with_softening_case(request.source_softening(), [&](auto softened) {
      with_field_type<Real>(request,
                            [&]<class Field>(Field) { run<Field, decltype(softened)::value>(request); });
    });
  }

  bool is_replayable(size_t count) const override {
    return 2 * square(static_cast<double>(count)) < interactions_per_launch<Real>(exec_);
  }

  std::optional<KernelResources> main_kernel() const override {
    return resources_of(exec_, symmetric_kernel<KernelField<Real, false>, SofteningCase::OnePlummerLength>,
                        kThreads);
  }

 private:
  static constexpr bool kIsSingle = std::is_same_v<Real, float>;

  template <class Field, SofteningCase kCase>
  void run(const ForceRequest& request) {
    using Group = GroupFor<Field, kCase>;
    auto& bodies = bodies_.template of<kCase>();
    bodies.fill(exec_, request, Group::kSize);
    const IntegerSums sums = sums_.begin(exec_, bodies.size(), request);
    const Ring<Group> ring{bodies.size() / Group::kSize};
    const uint64_t units = ring.units();
    const auto launches =
        static_cast<uint64_t>(units * ring.kInteractionsPerUnit / interactions_per_launch<Real>(exec_) / 2) +
        1;
    // A warp pays for loading and depositing its group, so a small job is shared among fewer of them.
    constexpr uint64_t kLeastShare = 4;
    const auto depth = std::clamp<uint64_t>(units / (kLeastShare * kWarps * exec_.multiprocessors()), 1,
                                            kResidentBlocks<Field>);
    const auto blocks = static_cast<unsigned>(depth * exec_.multiprocessors());
    for (uint64_t launch = 0, first = 0; launch < launches; ++launch) {
      const uint64_t length = (units - first) / (launches - launch);
      const Shares shares{first, static_cast<unsigned>(length / (blocks * kWarps)),
                          static_cast<unsigned>(length % (blocks * kWarps))};
      exec_.launch(symmetric_kernel<Field, kCase>, blocks, kThreads, 0, bodies.data(), ring.groups, shares,
                   bodies.scaling(), sums);
      if (launches > 1) exec_.yield(static_cast<double>(launch) / static_cast<double>(launches));
      first += length;
    }
    sums_.finish(exec_, sums, bodies.scaling(), nullptr, request);
  }

  CudaExec& exec_;
  std::unique_ptr<ForceSolver> separate_;
  ScaledBodiesByCase<Real> bodies_;
  IntegerSumStore sums_;
};

}  // namespace

std::unique_ptr<ForceSolver> make_symmetric_solver(CudaExec& exec, const SolverOptions& options) {
  return make_in_precision<SymmetricSolver>(options.precision, exec);
}

}  // namespace orrery
