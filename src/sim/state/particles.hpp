#pragma once

// The bodies in the memory of one device, as a table of columns in double precision.
//
// A place in the table is a slot. The bodies with mass come first, so that they are a solver's sources as
// they stand. A slot is not an identity: each body carries its index in the user's order, for output, and
// its row among the Labels, which stay on the host and are never touched by a step or a merger.

#include <algorithm>
#include <bit>
#include <map>
#include <numeric>

#include "core/snapshot.hpp"
#include "exec/buffer.hpp"
#include "exec/sort.hpp"
#include "sim/forces/force_solver.hpp"

namespace orrery {

// A number for each slot. With no table, it is the slot's own.
struct Lookup {
  const uint32_t* table = nullptr;

  ORRERY_HD size_t operator()(size_t slot) const { return table != nullptr ? table[slot] : slot; }
};

// What a body counts for in the diagnostics: its mass, or 1 if no body has any.
struct Weights {
  const double* mass = nullptr;

  ORRERY_HD double operator()(size_t slot) const { return mass != nullptr ? mass[slot] : 1; }
};

template <class Exec, class T>
void gather(Exec& exec, size_t count, const T* from, Lookup places, T* to) {
  exec.for_each(count, [=] ORRERY_HD(size_t k) { to[k] = from[places(k)]; });
}

template <class Exec, class T>
void scatter(Exec& exec, size_t count, const T* from, Lookup places, T* to) {
  exec.for_each(count, [=] ORRERY_HD(size_t k) { to[places(k)] = from[k]; });
}

template <class Exec>
class Particles {
 public:
  struct Column {
    ColumnInfo info;
    size_t width = 1;         // 1 for numbers, 3 for vectors
    bool is_scratch = false;  // an integrator's own, which no output holds
    Buffer<double, Exec> values;
  };

  Particles() = default;

  Particles(Exec& exec, const Snapshot& snapshot) : count_(snapshot.size()) {
    for_each_column(snapshot, [&]<class T>(const ColumnInfo& info, const std::vector<T>& values) {
      if constexpr (kIsQuantity<T>) {
        if (!values.empty()) exec.copy(add<T>(info, false), values.data(), count_);
      }
    });
    const auto has_mass = [](double mass) { return mass > 0; };
    if (!std::ranges::is_partitioned(snapshot.mass, has_mass)) {
      std::vector<uint32_t> order(count_);
      std::iota(order.begin(), order.end(), 0);
      std::ranges::stable_partition(order, [&](uint32_t i) { return has_mass(snapshot.mass[i]); });
      permute(exec, Buffer<uint32_t, Exec>(exec, order).data());
      exec.synchronize();
      spares_.clear();
    }
    weigh(exec);
  }

  size_t size() const { return count_; }
  size_t massive_count() const { return totals_.massive_count; }
  size_t tracer_count() const { return count_ - massive_count(); }
  double total_mass() const { return totals_.mass; }

  // Of the bodies' own softenings, if they have any. The least is among the softened bodies with mass.
  double least_softening() const { return totals_.least_softening; }
  double largest_softening() const { return totals_.largest_softening; }

  // In the order of for_each_column.
  double* mass() const { return columns_[0].values.data(); }
  Vec3d* position() const { return reinterpret_cast<Vec3d*>(columns_[1].values.data()); }
  Vec3d* velocity() const { return reinterpret_cast<Vec3d*>(columns_[2].values.data()); }

  Sources sources() const { return {position(), mass(), massive_count(), total_mass()}; }
  Weights weights() const { return {massive_count() > 0 ? mass() : nullptr}; }
  Lookup rows() const { return {row_.data()}; }
  Lookup indices() const { return {index_.data()}; }
  std::span<const Column> columns() const { return columns_; }

  // Null if the bodies have no such column.
  template <class T>
  T* find(const ColumnOf<T>& info, bool is_scratch = false) const {
    for (const Column& column : columns_) {
      if (column.is_scratch == is_scratch && column.info.name == info.name)
        return reinterpret_cast<T*>(column.values.data());
    }
    return nullptr;
  }

  // An integrator's own column, which is sorted and merged with the rest. It is uninitialized at first.
  template <class T>
  T* scratch(const ColumnOf<T>& info) {
    T* found = find(info, true);
    return found != nullptr ? found : add<T>(info, true);
  }

  void drop_scratch() {
    std::erase_if(columns_, [](const Column& column) { return column.is_scratch; });
  }

  // For an integrator that has written the next state elsewhere. Each holds three numbers for every body.
  void swap_motion(Buffer<double, Exec>& position, Buffer<double, Exec>& velocity) {
    columns_[1].values.swap(position);
    columns_[2].values.swap(velocity);
  }

  // Without the scratch columns.
  Particles copy(Exec& exec) const {
    Particles other;
    other.count_ = count_;
    other.totals_ = totals_;
    for (const Column& column : columns_) {
      if (!column.is_scratch)
        other.columns_.emplace_back(column.info, column.width).values.copy_from(exec, column.values);
    }
    other.row_.copy_from(exec, row_);
    other.index_.copy_from(exec, index_);
    return other;
  }

  // Becomes a table of some of another's bodies, with what gravity needs of them and no other column.
  void copy_some(Exec& exec, const Particles& from, const uint32_t* slots, size_t count, size_t massive_count,
                 double total_mass) {
    const double* softening = from.find(kSofteningColumn);
    if (columns_.empty()) {
      add<double>(kMassColumn, false);
      add<Vec3d>(kPositionColumn, false);
      add<Vec3d>(kVelocityColumn, false);
      if (softening != nullptr) add<double>(kSofteningColumn, false);
    }
    // With room to spare, since the count changes from call to call.
    for (Column& column : columns_) column.values.resize(column.width * std::bit_ceil(count));
    count_ = count;
    totals_ = {total_mass, massive_count, from.least_softening(), from.largest_softening()};
    exec.for_each(count, CopySome{slots, from.mass(), from.position(), from.velocity(), softening, mass(),
                                  position(), velocity(), find(kSofteningColumn)});
  }

  // Slot k gets the body that was in order[k]. The bodies with mass must stay first.
  void permute(Exec& exec, const uint32_t* order) {
    number(exec, index_);
    reserve(exec);
    keep(exec, order, count_);
  }

  // After this, `remove` allocates nothing, and so cannot fail half way.
  void reserve_for_removal(Exec& exec) {
    reserve(exec);
    kept_slots_.resize(count_);
    if (is_permuted()) kept_by_index_.resize(count_);
  }

  // Keeps the bodies whose flag is set, in their order.
  void remove(Exec& exec, const uint8_t* is_kept) {
    const size_t before = count_;
    if (is_permuted()) scatter(exec, count_, is_kept, indices(), kept_by_index_.data());
    keep(exec, kept_slots_.data(), select_flagged(exec, is_kept, count_, kept_slots_.data()));
    if (is_permuted()) {
      select_flagged(exec, kept_by_index_.data(), before, kept_slots_.data());
      exec.for_each(count_, Invert{kept_slots_.data(), spare_numbers_.data()});
      gather(exec, count_, spare_numbers_.data(), indices(), index_.data());
    }
    weigh(exec);
  }

  // Copies an array by slot to the host's or the device's memory, in the user's order.
  template <class T>
  void copy_out(Exec& exec, const T* by_slot, T* to) const {
    const Buffer<T, Exec> ordered(is_permuted() ? count_ : 0);
    scatter(exec, ordered.size(), by_slot, indices(), ordered.data());
    exec.copy(to, is_permuted() ? ordered.data() : by_slot, count_);
    exec.synchronize();
  }

  template <class T>
  std::vector<T> download(Exec& exec, const T* by_slot) const {
    std::vector<T> values(count_);
    copy_out(exec, by_slot, values.data());
    return values;
  }

  // The reverse of copy_out. If it throws, `by_slot` has not changed.
  template <class T>
  void copy_in(Exec& exec, const T* from, T* by_slot) const {
    const Buffer<T, Exec> ordered(is_permuted() ? count_ : 0);
    exec.copy(is_permuted() ? ordered.data() : by_slot, from, count_);
    gather(exec, ordered.size(), ordered.data(), indices(), by_slot);
    exec.synchronize();
  }

  // Fills in the quantities. The snapshot has the Labels already.
  void download(Exec& exec, Snapshot& snapshot) const {
    for_each_column(snapshot, [&]<class T>(const ColumnInfo& info, std::vector<T>& values) {
      if constexpr (kIsQuantity<T>) {
        if (const T* by_slot = find(ColumnOf<T>{info})) values = download(exec, by_slot);
      }
    });
  }

  // Drops the labels of the bodies that have gone, so that each body's row is its index again.
  void prune(Exec& exec, Labels& labels) {
    Labels pruned = labels;
    keep_rows(pruned, download(exec, row_.data()));
    exec.for_each(count_, Number{indices(), row_.data()});
    labels = std::move(pruned);
  }

  size_t index_of(Exec& exec, size_t slot) const {
    return is_permuted() ? exec.read(index_.data() + slot) : slot;
  }

  size_t slot_of(Exec& exec, size_t index) const {
    return is_permuted() ? exec.reduce(count_, size_t{0}, SlotOf{index_.data(), index}, std::plus<>())
                         : index;
  }

  // These are public because a kernel's argument must be.
  struct Totals {
    double mass = 0;
    size_t massive_count = 0;
    double least_softening = INFINITY;
    double largest_softening = 0;

    ORRERY_HD Totals operator+(Totals b) const {
      return {mass + b.mass, massive_count + b.massive_count, std::fmin(least_softening, b.least_softening),
              std::fmax(largest_softening, b.largest_softening)};
    }
  };

  struct Weigh {
    const double* mass;
    const double* softening;
    ORRERY_HD Totals operator()(size_t slot) const {
      const double length = softening != nullptr ? softening[slot] : 0;
      return {mass[slot], mass[slot] > 0 ? 1U : 0U, mass[slot] > 0 && length > 0 ? length : INFINITY, length};
    }
  };

  struct CopySome {
    const uint32_t* slots;
    const double* from_mass;
    const Vec3d* from_position;
    const Vec3d* from_velocity;
    const double* from_softening;
    double* mass;
    Vec3d* position;
    Vec3d* velocity;
    double* softening;

    ORRERY_HD void operator()(size_t k) const {
      mass[k] = from_mass[slots[k]];
      position[k] = from_position[slots[k]];
      velocity[k] = from_velocity[slots[k]];
      if (softening != nullptr) softening[k] = from_softening[slots[k]];
    }
  };

  struct Number {
    Lookup from;
    uint32_t* to;
    ORRERY_HD void operator()(size_t slot) const { to[slot] = static_cast<uint32_t>(from(slot)); }
  };

  struct Invert {
    const uint32_t* list;
    uint32_t* place;
    ORRERY_HD void operator()(size_t k) const { place[list[k]] = static_cast<uint32_t>(k); }
  };

  struct SlotOf {
    const uint32_t* index;
    size_t wanted;
    ORRERY_HD size_t operator()(size_t slot) const { return index[slot] == wanted ? slot : 0; }
  };

 private:
  bool is_permuted() const { return index_.size() > 0; }

  template <class T>
  T* add(const ColumnInfo& info, bool is_scratch) {
    constexpr size_t kWidth = std::is_same_v<T, Vec3d> ? 3 : 1;
    columns_.push_back({info, kWidth, is_scratch, Buffer<double, Exec>(kWidth * count_)});
    return reinterpret_cast<T*>(columns_.back().values.data());
  }

  void weigh(Exec& exec) {
    totals_ = exec.reduce(count_, Totals{}, Weigh{mass(), find(kSofteningColumn)}, std::plus<>());
  }

  // Turns a Lookup with no table into one with a table.
  void number(Exec& exec, Buffer<uint32_t, Exec>& numbers) {
    if (numbers.size() == 0) exec.for_each(count_, Number{{}, numbers.resize(count_)});
  }

  void reserve(Exec& exec) {
    number(exec, row_);
    spare_numbers_.resize(count_);
    for (const Column& column : columns_) spares_[column.width].resize(column.width * count_);
  }

  // Each column is gathered into a spare of its width, and then changes places with it.
  void keep(Exec& exec, const uint32_t* slots, size_t count) {
    const auto keep_in = [&]<class Row, class T>(Buffer<T, Exec>& values, Buffer<T, Exec>& spare,
                                                 size_t width) {
      gather(exec, count, reinterpret_cast<const Row*>(values.data()), {slots},
             reinterpret_cast<Row*>(spare.resize(width * count)));
      values.swap(spare);
    };
    for (Column& column : columns_) {
      if (column.width == 1) keep_in.template operator()<double>(column.values, spares_[1], 1);
      if (column.width == 3) keep_in.template operator()<Vec3d>(column.values, spares_[3], 3);
    }
    keep_in.template operator()<uint32_t>(row_, spare_numbers_, 1);
    if (is_permuted()) keep_in.template operator()<uint32_t>(index_, spare_numbers_, 1);
    count_ = count;
  }

  size_t count_ = 0;
  Totals totals_;
  std::vector<Column> columns_;
  Buffer<uint32_t, Exec> row_;    // empty until a body moves or goes
  Buffer<uint32_t, Exec> index_;  // empty while the table is in the user's order

  std::map<size_t, Buffer<double, Exec>> spares_;
  Buffer<uint32_t, Exec> spare_numbers_;
  Buffer<uint32_t, Exec> kept_slots_;
  Buffer<uint8_t, Exec> kept_by_index_;
};

}  // namespace orrery
