#pragma once

// A hierarchical grid of paths. Those of ordinary size share fine cells and each level up has coarser ones,
// so one huge or fast body does not widen the cells of the others.
//
// A cell's bucket is linear in its coordinates. So the grid has no edge, a row of cells is one stretch of
// memory, and bodies that are next to each other read the same stretches.

#include <bit>

#include "exec/sort.hpp"
#include "sim/collisions/path.hpp"

namespace orrery::collisions {

inline constexpr int kLayers = 2 * kLevels;

ORRERY_HD inline int layer_of(const Path& path, size_t massive_count) {
  return 2 * path.level() + (path.slot >= massive_count ? 1 : 0);
}

// A block of cells.
struct Box {
  uint32_t corner;  // its first bucket
  Vec3<uint32_t> cells;
};

// The paths of one level that have mass, or that have none, and their stretch of the buckets.
struct Layer {
  int level = 0;
  bool is_tracers = false;
  int shift = 0;    // from a coordinate to its cell
  int x_shift = 0;  // cells are shorter along a row, which fits a box better and adds no rows
  uint32_t first_bucket = 0;
  uint32_t mask = 0;  // 0 for a layer that is one short list
  uint32_t y_stride = 0;
  uint32_t z_stride = 0;

  ORRERY_HD uint32_t bucket(Vec3<uint32_t> point) const {
    return ((point.x >> x_shift) + (point.y >> shift) * y_stride + (point.z >> shift) * z_stride) & mask;
  }

  // It holds each path that can meet this one, and that reaches no further than `reach`.
  ORRERY_HD Box box_around(const Path& path, float reach) const {
    const Box whole{0, {mask + 1, 1, 1}};
    if (mask == 0 || path.margin == INFINITY) return whole;
    const auto range = [&](float travel) {
      return static_cast<uint32_t>(std::fabs(travel) + path.margin + reach) + 1;
    };
    const Vec3<uint32_t> half{range(path.half_step.x), range(path.half_step.y), range(path.half_step.z)};
    const Vec3<uint32_t> low = path.middle - half;
    const auto span = [](uint32_t start, uint32_t length, int bits) {
      return (((start & ((1U << bits) - 1)) + length) >> bits) + 1;
    };
    const Vec3<uint32_t> cells{span(low.x, 2 * half.x, x_shift), span(low.y, 2 * half.y, shift),
                               span(low.z, 2 * half.z, shift)};
    const Vec3f size = cells.as<float>();
    return size.x * size.y * size.z > static_cast<float>(mask) ? whole : Box{bucket(low), cells};
  }
};

// A grid as kernels read it.
struct GridView {
  size_t count;
  const Path* paths;  // in the order of the buckets
  const uint32_t* bucket_starts;
  const Layer* layers;  // those that are not empty
  int layer_count;
};

struct Stretch {
  uint32_t begin;
  uint32_t end;
};

// The stretches of a grid's paths that make up every `step`th row of a box.
class Rows {
 public:
  ORRERY_HD Rows(const GridView& grid, const Layer& layer, const Box& box, uint32_t first = 0,
                 uint32_t step = 1)
      : starts_(grid.bucket_starts + layer.first_bucket), layer_(layer), box_(box), step_(step) {
    if (first > 0) skip(first);
  }

  ORRERY_HD bool empty() const { return z_ >= box_.cells.z; }

  ORRERY_HD Stretch take() {
    if (empty()) return {};
    const uint32_t first = (box_.corner + x_ + y_ * layer_.y_stride + z_ * layer_.z_stride) & layer_.mask;
    const uint32_t length = std::min(box_.cells.x - x_, layer_.mask + 1 - first);  // a row may wrap round
    x_ += length;
    if (x_ == box_.cells.x) skip(step_);
    return {starts_[first], starts_[first + length]};
  }

 private:
  ORRERY_HD void skip(uint32_t rows) {
    x_ = 0;
    y_ += rows;
    if (y_ < box_.cells.y) return;
    const uint32_t planes = rows == 1 ? 1 : y_ / box_.cells.y;
    y_ -= planes * box_.cells.y;
    z_ += planes;
  }

  const uint32_t* starts_;
  Layer layer_;
  Box box_;
  uint32_t step_;
  uint32_t x_ = 0;
  uint32_t y_ = 0;
  uint32_t z_ = 0;
};

// The passes that build a grid: a counting sort by bucket.
template <class PathOf>
struct MakePath {
  PathOf path_of;
  size_t massive_count;
  Path* paths;
  uint32_t* layer_sizes;  // of all but the lowest level, which is the rest

  ORRERY_HD void operator()(size_t k) const {
    const Path path = paths[k] = path_of(k);
    const int layer = layer_of(path, massive_count);
    if (layer >= 2) atomic_add(layer_sizes + layer, 1U);
  }
};

struct alignas(8) Place {
  uint32_t bucket;
  uint32_t rank;
};

struct CountInBucket {
  size_t massive_count;
  const Path* paths;
  const Layer* layers;  // all of them
  uint32_t* bucket_sizes;
  Place* places;

  ORRERY_HD void operator()(size_t k) const {
    const Path path = paths[k];
    const Layer layer = layers[layer_of(path, massive_count)];
    const uint32_t bucket = layer.first_bucket + layer.bucket(path.middle);
    places[k] = {bucket, atomic_add(bucket_sizes + bucket, 1U)};
  }
};

// An item for each half of a path, so that one store of a warp writes whole sectors.
struct PutInBucket {
  struct alignas(16) Half {
    unsigned char bytes[sizeof(Path) / 2];
  };

  const Path* paths;
  const Place* places;
  const uint32_t* bucket_starts;
  Path* sorted;

  ORRERY_HD void operator()(size_t item) const {
    const Place place = places[item / 2];
    reinterpret_cast<Half*>(sorted + bucket_starts[place.bucket] + place.rank)[item % 2] =
        reinterpret_cast<const Half*>(paths)[item];
  }
};

template <class Exec>
class Grid {
 public:
  // Of path_of(k) for each k below `count`, of which `tracers` have no mass.
  template <class PathOf>
  GridView build(Exec& exec, const PathOf& path_of, size_t count, size_t tracers, size_t massive_count) {
    Path* unsorted = unsorted_.resize(count);
    exec.zero(layer_sizes_.resize(1), 1);
    exec.for_each(count, MakePath<PathOf>{path_of, massive_count, unsorted, layer_sizes_.data()->data()});
    Sizes sizes = exec.read(layer_sizes_.data());
    sizes[0] = static_cast<uint32_t>(count - tracers);
    sizes[1] = static_cast<uint32_t>(tracers);
    for (int k = 2; k < kLayers; ++k) sizes[k % 2] -= sizes[k];

    // All the layers, and then again those that are not empty.
    std::vector<Layer> layers(kLayers);
    uint32_t buckets = 0;
    for (int k = 0; k < kLayers; ++k) {
      if (sizes[k] == 0) continue;
      layers.push_back(layers[k] = lay_out(k, sizes[k], buckets));
      buckets += layers[k].mask + 1;
    }
    exec.copy(layers_.resize(layers.size()), layers.data(), layers.size());

    uint32_t* starts = bucket_starts_.resize(buckets + 1);
    exec.zero(starts, buckets + 1);
    exec.for_each(count,
                  CountInBucket{massive_count, unsorted, layers_.data(), starts, places_.resize(count)});
    exclusive_scan(exec, starts, buckets + 1);
    exec.for_each(2 * count, PutInBucket{unsorted, places_.data(), starts, paths_.resize(count)});
    return {count, paths_.data(), starts, layers_.data() + kLayers,
            static_cast<int>(layers.size()) - kLayers};
  }

 private:
  using Sizes = std::array<uint32_t, kLayers>;

  static Layer lay_out(int number, uint32_t size, uint32_t first_bucket) {
    constexpr uint32_t kLongestList = 16;
    const int level = number / 2;
    // Every smaller body looks in a higher level, so its cells are wider, and a look takes fewer rows.
    const int shift = kReachBits + 2 * level + (level > 0 ? 1 : 0);
    Layer layer{level, number % 2 == 1, shift, shift - 1, first_bucket};
    if (size <= kLongestList || level == kLevels - 1) return layer;
    // No more buckets than cells along an axis, so that the two wrap together.
    const uint32_t buckets = std::min(std::bit_ceil(size), 1U << (32 - shift));
    layer.mask = buckets - 1;
    // Neighbouring rows are near enough in memory to share a cache. The fractions, which are powers of the
    // plastic number, keep a lattice of rows from falling on itself.
    const double root = std::sqrt(buckets);
    layer.y_stride = static_cast<uint32_t>(0.7548776662466927 * root) | 1;
    layer.z_stride =
        static_cast<uint32_t>((std::floor(std::sqrt(root)) + 0.5698402909980532) * layer.y_stride) | 1;
    return layer;
  }

  Buffer<Sizes, Exec> layer_sizes_;
  Buffer<Layer, Exec> layers_;
  Buffer<Path, Exec> unsorted_;
  Buffer<Place, Exec> places_;
  Buffer<uint32_t, Exec> bucket_starts_;
  Buffer<Path, Exec> paths_;
};

}  // namespace orrery::collisions
