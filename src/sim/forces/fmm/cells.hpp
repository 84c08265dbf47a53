#pragma once

// The tree's arrays. Cells are stored level by level, leaves first. Every level holds every body once, and a
// cell's children, like its bodies, stand side by side.

#include <algorithm>
#include <cstdint>
#include <limits>

#include "core/arithmetic.hpp"
#include "exec/rsqrt.hpp"
#include "sim/forces/fmm/expansions.hpp"
#include "sim/forces/softening.hpp"

namespace orrery::tree {

inline constexpr int kExpansionOrder = 5;
inline constexpr int kLeafSize = 32;
inline constexpr int kMostChildren = 8;
inline constexpr int kMostLevels = 12;
inline constexpr uint32_t kNone = ~uint32_t{0};

struct Range {
  uint32_t first;
  uint32_t count;

  ORRERY_HD uint32_t end() const { return first + count; }
  ORRERY_HD bool overlaps(Range other) const { return first < other.end() && other.first < end(); }
};

// A range of children in one word.
struct Children {
  static constexpr uint32_t kMostCells = kNone / kMostChildren;
  uint32_t word;

  ORRERY_HD static Children of(Range range) { return {range.first * kMostChildren + range.count - 1}; }
  ORRERY_HD Range range() const { return {word / kMostChildren, word % kMostChildren + 1}; }
};

// Four values that move in one load.
template <class Real>
struct alignas(16) Quad {
  Vec3<Real> vector;
  Real scalar;
};

template <class Real>
struct alignas(16) Cell {
  Vec3<Real> center;       // of mass
  Real radius;             // holds every body
  Vec3<Real> center_rest;  // the rounding error of `center`
  Real mass;
  Real spread;  // a mass-weighted radius, which sets the size of the first moment left out
  Children children;
  Range bodies;

  ORRERY_HD bool is_leaf() const { return children.word == kNone; }
  ORRERY_HD Real inverse_radius() const { return radius > 0 ? 1 / radius : 0; }
  ORRERY_HD Vec3d place() const { return center.template as<double>() + center_rest.template as<double>(); }
  ORRERY_HD void move_to(Vec3d place) {
    center = place.as<Real>();
    center_rest = (place - center.template as<double>()).template as<Real>();
  }
  ORRERY_HD Vec3<Real> offset_from(const Cell& other) const {
    return (center - other.center) + (center_rest - other.center_rest);
  }
};

template <class T>
struct Box {
  Vec3<T> low;
  Vec3<T> high;

  ORRERY_HD static constexpr Box empty() {
    constexpr T kLargest = std::numeric_limits<T>::max();
    return {{kLargest, kLargest, kLargest}, {-kLargest, -kLargest, -kLargest}};
  }
  ORRERY_HD Box with(const Box& other) const { return {lower(low, other.low), upper(high, other.high)}; }
};

// Lengths and masses are scaled to about 2^30 for the whole system. A pair 2^-60 of its size apart is then
// still within the range of single precision, and closer ones count as coincident.
inline constexpr int kScaleExponent = 30;
inline constexpr float kLeastDistance2 = 0x1p-60F;

// Of the squared widths of some bodies' softening, or of some pairs'.
template <class Real>
struct WidthRange {
  Real least2 = std::numeric_limits<Real>::max();
  Real most2 = 0;

  ORRERY_HD WidthRange with(WidthRange other) const {
    return {std::min(least2, other.least2), std::max(most2, other.most2)};
  }
};

template <class Real>
struct alignas(16) CellWidths {
  WidthRange<Real> sources;  // the bodies with mass
  WidthRange<Real> targets;
};

template <class Real>
struct Tree {
  Quad<Real>* bodies;     // in tree order: the offset from the leaf's centre, and the mass
  const uint32_t* order;  // each body's index in the request: sources first, then separate targets
  uint32_t first_target;  // the lowest such index that wants a force
  Cell<Real>* cells;
  Box<Real>* boxes;  // about each cell's centre
  uint32_t* parents;
  Real* acceleration;  // an estimate of its size in each cell, or kNoTargets if the cell has no target
  Range top;           // the cells with no parent
  // With one Plummer length, its square. Otherwise the least of the widths. It is kLeastDistance2 or more.
  Real softening2;
  Softening softening;  // the request's, which says whether the next two are there
  Real* width2;         // for each body, in tree order
  CellWidths<Real>* cell_widths;

  static constexpr Real kNoTargets = std::numeric_limits<Real>::max();

  ORRERY_HD bool has_targets(uint32_t cell) const { return acceleration[cell] != kNoTargets; }
};

// A warp reads the moments of neighbouring cells at once, so on a GPU each 16-byte piece has its own array.
template <class Real, int kOrder>
struct MomentStore {
  using Value = Moments<Real, kOrder>;
  static constexpr int kWidth = 16 / sizeof(Real);
  static constexpr int kPieces = divide_up(Value::kTerms, kWidth);
  struct alignas(16) Piece {
    Real term[kWidth];
  };

  Piece* pieces;
  size_t cell_stride;
  size_t piece_stride;

  ORRERY_HD Value load(uint32_t cell) const {
    Piece loaded[kPieces];
    unrolled<0, kPieces>([&](auto p) { loaded[p] = pieces[cell * cell_stride + p * piece_stride]; });
    Value value;
    unrolled<0, Value::kTerms>([&](auto k) { value.term[k] = loaded[k / kWidth].term[k % kWidth]; });
    return value;
  }

  ORRERY_HD void store(uint32_t cell, const Value& value) const {
    Piece stored[kPieces] = {};
    unrolled<0, Value::kTerms>([&](auto k) { stored[k / kWidth].term[k % kWidth] = value.term[k]; });
    unrolled<0, kPieces>([&](auto p) { pieces[cell * cell_stride + p * piece_stride] = stored[p]; });
  }
};

// The tree's size changes a little with every step, so its buffers grow with room to spare.
template <class Buffer>
auto* resize_with_room(Buffer& buffer, size_t count) {
  if (count > buffer.size()) buffer.resize(count + count / 8);
  return buffer.data();
}

}  // namespace orrery::tree
