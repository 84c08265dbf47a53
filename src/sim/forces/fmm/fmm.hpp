#pragma once

// The fast multipole solver, for either device: sort, build, expansions, walk, near field. See docs/fmm.md.

#include "sim/forces/fmm/acceleration_estimate.hpp"
#include "sim/forces/fmm/levels.hpp"
#include "sim/forces/fmm/near_field.hpp"
#include "sim/forces/fmm/net_force.hpp"
#include "sim/forces/fmm/summaries.hpp"
#include "sim/forces/fmm/walk.hpp"
#include "sim/forces/fmm/weak_forces.hpp"

namespace orrery::tree {

// What each device writes for itself:
//   for_each_team(exec, cells, task)  calls task(cell, team, workspace), where a team is a warp or one thread
//   add_near_field(exec, leaves, near)
//   cells_per_yield(exec)
template <class Exec>
struct DeviceLoops;

template <class Exec>
void list_top_level(Exec& exec, Range top, const CellLists& lists) {
  exec.for_each(top.count, [=] ORRERY_HD(size_t k) {
    lists.pool[CellLists::kHeader + k] = static_cast<uint32_t>(top.first + k);
    if (k > 0) return;
    lists.pool[0] = kNone;
    lists.pool[1] = top.count;
    *lists.used = CellLists::kHeader + top.count;
  });
}

// As with any other solver, a position that has overflowed spoils every force.
template <class Exec>
void write_not_a_number(Exec& exec, const ForceRequest& request) {
  exec.for_each(request.targets().count, [=] ORRERY_HD(size_t i) {
    constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
    request.acceleration[i] = {kNan, kNan, kNan};
    if (request.potential != nullptr) request.potential[i] = kNan;
  });
}

template <class Exec, class Real>
std::vector<CellBox> boxes_of(Exec& exec, const Tree<Real>& tree, const Scaling& scaling, Range cells) {
  const Buffer<CellBox, Exec> boxes(cells.count);
  CellBox* out = boxes.data();
  exec.for_each(cells.count, [=] ORRERY_HD(size_t k) {
    const Vec3d center = tree.cells[cells.first + k].place();
    const Box<Real> box = tree.boxes[cells.first + k];
    out[k] = {scaling.unscaled(center + box.low.template as<double>()),
              scaling.unscaled(center + box.high.template as<double>())};
  });
  return boxes.download(exec);
}

template <class Exec, class Real, int kOrder, class Constants = FittedConstants>
class Fmm final : public ForceSolver {
 public:
  // `finer` takes over a request whose error this precision cannot keep.
  Fmm(Exec& exec, double force_error, std::unique_ptr<ForceSolver> finer = nullptr)
      : exec_(exec), force_error_(force_error), finer_(std::move(finer)) {}

  void evaluate(const ForceRequest& request) override {
    const Input input(request);
    if (input.count() > size_t{1} << 30) throw Error("the fmm solver takes at most 2^30 sources and targets");
    exec_.yield(0);
    exec_.mark("sort");
    has_tree_ = false;
    scaling_ = measure_scaling(exec_, input, request.softening);
    if (!is_finite(scaling_.origin)) return write_not_a_number(exec_, request);
    tree_.first_target = request.separate_targets ? static_cast<uint32_t>(request.sources.count) : 0;
    tree_.softening = request.source_softening();
    const bool is_one_length = tree_.softening.is_one_plummer_length();
    const double shared_length = is_one_length ? request.softening : 0;
    tree_.softening2 = std::max<Real>(square(shared_length * scaling_.length_scale), kLeastDistance2);
    build(input);
    summarize(input);
    has_tree_ = true;
    if (!is_one_length) summarize_widths(input);
    const int walks = is_one_length ? walk<OneLength<Real>>(request) : walk<OwnWidths<Real>>(request);
    exec_.mark("force");
    if (finer_ && is_rounded_away(walks, request.targets().count)) return finer_->evaluate(request);
    if (!request.separate_targets)
      cancel_net_force(exec_, request.sources, request.acceleration, force_error_);
  }

  std::vector<CellBox> cell_boxes(size_t most) override {
    if (!has_tree_) return {};
    int level = 0;
    while (level + 1 < levels_.count() && levels_.cells(level).count > most) ++level;
    return boxes_of(exec_, tree_, scaling_, levels_.cells(level));
  }

 private:
  using Loops = DeviceLoops<Exec>;
  using Store = MomentStore<Real, kOrder>;
  using Found = FoundForces<Real, Constants>;
  static constexpr size_t kGrain = 128;
  static constexpr size_t kUsualListLength = 48;
  enum Pool { kUpper, kNear };

  struct Status {
    CellLists::Counter used[2];
    uint32_t overflowed[2];
    uint32_t crowded;
    typename Found::Count misses;
  };

  void build(const Input& input) {
    const size_t count = input.count();
    // The keys are done with before the sorted bodies are written, and share their memory.
    tree_.bodies = bodies_.resize(count);
    auto* keys = reinterpret_cast<uint64_t*>(tree_.bodies);
    uint32_t* indices = indices_.resize(2 * count);
    SortArrays arrays{keys, keys + count, indices, indices + count};
    const int resolved =
        sort_bodies(exec_, input, scaling_, arrays, depth_.resize(count), &status_.data()->crowded);
    const uint32_t* ranks = classes_.sort(exec_, input, scaling_, arrays, depth_.data(), resolved);
    tree_.order = arrays.values;
    field_.resize(count);

    exec_.mark("build");
    levels_.build(exec_, depth_.data(), resolved + (ranks != nullptr ? kClassBits : 0), ranks, count,
                  arrays.spare_values);
    tree_.top = levels_.top();
    const size_t cells = tree_.top.end();
    tree_.cells = resize_with_room(cells_, cells);
    tree_.boxes = resize_with_room(boxes_, cells);
    tree_.parents = resize_with_room(parents_, cells);
    tree_.acceleration = resize_with_room(accelerations_, cells);
    resize_with_room(sums_of_sizes_, levels_.cells(0).count);
    resize_with_room(revised_, levels_.cells(0).count);
    resize_with_room(heads_, cells);
    resize_with_room(locals_, cells - levels_.cells(0).count);
    moments_ = {resize_with_room(pieces_, cells * Store::kPieces), Exec::kIsGpu ? 1 : Store::kPieces,
                Exec::kIsGpu ? cells : 1};
  }

  void summarize(const Input& input) {
    exec_.mark("expansions");
    const Range leaves = levels_.cells(0);
    Loops::for_each_team(exec_, leaves,
                         SummarizeLeaf<Real, kOrder>{input, scaling_, levels_.members(0), tree_, moments_});
    for (int level = 1; level < levels_.count(); ++level) {
      const Range cells = levels_.cells(level);
      exec_.for_each(cells.count,
                     SummarizeParent<Real, kOrder>{cells.first, levels_.members(level), tree_, moments_},
                     kGrain);
    }
  }

  void summarize_widths(const Input& input) {
    tree_.width2 = widths_.resize(input.count());
    tree_.cell_widths = resize_with_room(cell_widths_, tree_.top.end());
    exec_.for_each(input.count(), GatherWidth<Real>{input, scaling_.length_scale, tree_});
    for (int level = 0; level < levels_.count(); ++level)
      exec_.for_each(levels_.cells(level).count, SummarizeWidths<Real>{levels_.cells(level).first, tree_},
                     kGrain);
  }

  // Returns the number of walks. Each at least halves the estimates that it revises, and the floor bounds
  // them.
  template <class Softened>
  int walk(const ForceRequest& request) {
    estimate_accelerations<Softened>();
    for (int walks = 1;; ++walks) {
      for (int level = 1; level < levels_.count(); ++level)
        exec_.for_each(levels_.cells(level).count,
                       AverageAcceleration<Real>{levels_.cells(level).first, tree_});
      Status status = try_walk<Softened>(request);
      while (enlarge_full_pools(status)) status = try_walk<Softened>(request);
      if (!Found::are_too_many(status.misses, request.targets().count)) return walks;
      exec_.copy(tree_.acceleration, revised_.data(), levels_.cells(0).count);
    }
  }

  bool is_rounded_away(int walks, size_t targets) {
    // It takes pulls that cancel, or a small force_error.
    if (walks == 1 && force_error_ > 100 * kErrorFloor) return false;
    using Count = typename Found::Count;
    return Found::are_too_many(exec_.reduce(levels_.cells(0).count, Count{0},
                                            CountRoundedAway<Real, Constants>{found()}, std::plus<Count>()),
                               targets);
  }

  Found found() const {
    return {tree_, field_.data(), sums_of_sizes_.data(), static_cast<Real>(force_error_)};
  }

  template <class Softened>
  void estimate_accelerations() {
    // In a large tree, a leaf's parent is small enough to stand in for it.
    constexpr uint32_t kManyLeaves = 4096;
    const bool is_large = levels_.cells(0).count > kManyLeaves;
    exec_.yield(0);
    Loops::for_each_team(exec_, levels_.cells(is_large ? 1 : 0),
                         EstimateAcceleration<Real, Softened, Constants>{tree_, start_upper_lists().pool,
                                                                         sums_of_sizes_.data()});
  }

  CellLists start_upper_lists() {
    const CellLists upper =
        lists(kUpper, kUsualListLength * (tree_.top.end() - levels_.cells(0).count) + 3 * tree_.top.count);
    exec_.zero(status_.data(), 1);
    list_top_level(exec_, tree_.top, upper);
    return upper;
  }

  CellLists lists(Pool pool, size_t expected_entries) {
    resize_with_room(pools_[pool], expected_entries);
    Status* status = status_.data();
    return {pools_[pool].data(), static_cast<uint32_t>(std::min<size_t>(pools_[pool].size(), kNone)),
            &status->used[pool], &status->overflowed[pool]};
  }

  template <class Work>
  void in_batches(int level, const Work& work) {
    const Range cells = levels_.cells(level);
    const uint32_t size = divide_up(cells.count, divide_up(cells.count, Loops::cells_per_yield(exec_)));
    for (uint32_t first = cells.first; first < cells.end(); first += size) {
      if (first > cells.first) exec_.yield(level == 0 ? static_cast<double>(first) / cells.count : 0);
      work(Range{first, std::min(size, cells.end() - first)});
    }
  }

  template <class Softened>
  Status try_walk(const ForceRequest& request) {
    const uint32_t leaves = levels_.cells(0).count;
    const CellLists upper = start_upper_lists();
    const CellLists near = lists(kNear, kUsualListLength * std::min(leaves, Loops::cells_per_yield(exec_)));
    exec_.mark("walk");
    const auto walk_at = [&](int level) {
      return Walk<Real, kOrder, Constants>{
          tree_,
          moments_,
          upper.pool,
          level == 0 ? near : upper,
          heads_.data(),
          locals_.data(),
          leaves,
          field_.data(),
          static_cast<Real>(error_allowance(Constants::get(), force_error_, request.sources.count, level))};
    };
    for (int level = levels_.count() - 1; level > 0; --level) {
      in_batches(level, [&](Range cells) {
        Loops::for_each_team(exec_, cells,
                             WalkLevel<Real, kOrder, false, Softened, Constants>{walk_at(level)});
      });
    }

    const double potential_scale =
        request.gravitational_constant / scaling_.mass_scale * scaling_.length_scale;
    const NearField<Real> near_field{tree_,
                                     near.pool,
                                     heads_.data(),
                                     field_.data(),
                                     potential_scale * scaling_.length_scale,
                                     potential_scale,
                                     request.acceleration,
                                     request.potential};
    in_batches(0, [&](Range cells) {
      exec_.mark("leaf walk");
      exec_.zero(near.used, 1);
      Loops::for_each_team(exec_, cells, WalkLevel<Real, kOrder, true, Softened, Constants>{walk_at(0)});
      exec_.mark("near field");
      Loops::add_near_field(exec_, cells, near_field);
    });
    Loops::for_each_team(exec_, levels_.cells(0),
                         ReviseEstimate<Real, Constants>{found(), revised_.data(), &status_.data()->misses});
    return exec_.read(status_.data());
  }

  // Returns whether any pool of lists was too small for the walk.
  bool enlarge_full_pools(const Status& status) {
    exec_.yield(0);
    for (const Pool pool : {kUpper, kNear}) {
      if (status.overflowed[pool] == 0) continue;
      if (pools_[pool].size() >= kNone) throw Error("too many bodies for so small a force_error");
      pools_[pool].resize(2 * pools_[pool].size());
    }
    return status.overflowed[kUpper] != 0 || status.overflowed[kNear] != 0;
  }

  Exec& exec_;
  double force_error_;
  std::unique_ptr<ForceSolver> finer_;
  Scaling scaling_{};
  Tree<Real> tree_{};
  bool has_tree_ = false;
  Store moments_{};
  ClassSorter<Exec> classes_;
  Levels<Exec> levels_;

  Buffer<Quad<Real>, Exec> bodies_;
  Buffer<Quad<Real>, Exec> field_;
  Buffer<Real, Exec> widths_;
  Buffer<uint32_t, Exec> indices_;
  Buffer<uint8_t, Exec> depth_;

  Buffer<Cell<Real>, Exec> cells_;
  Buffer<Box<Real>, Exec> boxes_;
  Buffer<CellWidths<Real>, Exec> cell_widths_;
  Buffer<uint32_t, Exec> parents_;
  Buffer<Real, Exec> accelerations_;
  Buffer<Real, Exec> sums_of_sizes_;
  Buffer<Real, Exec> revised_;
  Buffer<typename Store::Piece, Exec> pieces_;
  Buffer<Series<Real, kOrder>, Exec> locals_;

  Buffer<uint32_t, Exec> heads_;
  Buffer<uint32_t, Exec> pools_[2];
  Buffer<Status, Exec> status_{1};
};

template <class Exec>
std::unique_ptr<ForceSolver> make_fmm(Exec& exec, const SolverOptions& options) {
  auto in_double = std::make_unique<Fmm<Exec, double, kExpansionOrder>>(exec, options.force_error);
  if (options.precision == Precision::Double) return in_double;
  return std::make_unique<Fmm<Exec, float, kExpansionOrder>>(exec, options.force_error, std::move(in_double));
}

}  // namespace orrery::tree
