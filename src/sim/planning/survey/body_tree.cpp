#include "sim/planning/survey/body_tree.hpp"

#include <algorithm>
#include <bit>

#include "core/parallel.hpp"

namespace orrery::survey {

BodyTree::BodyTree(std::vector<Point> points) : points_(std::move(points)) {
  constexpr size_t kMostInLeaf = 16;
  if (points_.empty()) return;
  cells_.resize(2 * std::bit_ceil(divide_up(points_.size(), kMostInLeaf)));
  build(1, 0, points_.size());
}

void BodyTree::build(size_t number, size_t begin, size_t end) {
  constexpr size_t kFewestForThreads = 4096;
  const std::span own = std::span(points_).subspan(begin, end - begin);
  Cell& cell = cells_[number] = {own[0].position, own[0].position, {}, begin, end};
  Point& whole = cell.whole;
  for (const Point& point : own) {
    cell.low = lower(cell.low, point.position);
    cell.high = upper(cell.high, point.position);
    whole.position += point.weight * point.position;
    whole.velocity += point.weight * point.velocity;
    whole.weight += point.weight;
    whole.mass = std::max(whole.mass, point.mass);
  }
  whole.position = whole.position / whole.weight;
  whole.velocity = whole.velocity / whole.weight;
  if (2 * number >= cells_.size()) return;

  const Vec3d size = cell.high - cell.low;
  const int axis = size.x >= std::max(size.y, size.z) ? 0 : size.y >= size.z ? 1 : 2;
  const size_t cuts[] = {begin, begin + own.size() / 2, end};
  std::ranges::nth_element(own, own.begin() + std::ssize(own) / 2, {},
                           [&](const Point& point) { return point.position[axis]; });
  const auto build_half = [&](size_t half) { build(2 * number + half, cuts[half], cuts[half + 1]); };
  if (own.size() >= kFewestForThreads) return parallel_tasks(2, build_half);
  build_half(0);
  build_half(1);
}

}  // namespace orrery::survey
