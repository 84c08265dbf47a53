#pragma once

// A k-d tree of bodies on the host, for questions about one body's surroundings.

#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "core/vec3.hpp"

namespace orrery::survey {

class BodyTree {
 public:
  struct Point {
    Vec3d position;
    Vec3d velocity;
    double mass;
    double weight;   // its mass, with that of the bodies that it stands for
    uint32_t index;  // whatever the caller knows it by
  };

  struct Cell {
    Vec3d low;
    Vec3d high;
    Point whole;  // at the centre of mass, with the mass of the heaviest body
    size_t begin = 0;
    size_t end = 0;

    double distance2(Vec3d place) const { return norm2(upper(upper(low - place, place - high), {})); }
  };

  struct Found {
    double cost;
    const Point* point;
  };

  explicit BodyTree(std::vector<Point> points);

  std::span<const Point> points() const { return points_; }

  // The `count` points but `self` with the least finite cost(squared distance, mass), least first. The cost
  // must not fall with the distance, nor rise with the mass.
  template <class Cost>
  void find(Vec3d place, uint32_t self, size_t count, const Cost& cost, std::vector<Found>& best) const {
    best.clear();
    double bound = std::numeric_limits<double>::infinity();
    const auto opens = [&](const Cell& cell) { return cost(cell.distance2(place), cell.whole.mass) < bound; };
    walk(place, opens, [&](const Point& point) {
      const double found = cost(norm2(point.position - place), point.mass);
      if (!(found < bound) || point.index == self) return;
      if (best.size() == count) best.pop_back();
      auto at = best.end();
      while (at != best.begin() && (at - 1)->cost > found) --at;
      best.insert(at, {found, &point});
      if (best.size() == count) bound = best.back().cost;
    });
  }

  // Their costs are their squared distances.
  void find_nearest(Vec3d place, uint32_t self, size_t count, std::vector<Found>& best) const {
    find(place, self, count, [](double distance2, double /*mass*/) { return distance2; }, best);
  }

  // Calls take(point) within every cell that opens(cell), nearer cells first.
  template <class Opens, class Take>
  void walk(Vec3d place, const Opens& opens, const Take& take, size_t number = 1) const {
    if (points_.empty() || !opens(cells_[number])) return;
    if (2 * number >= cells_.size()) {
      for (size_t k = cells_[number].begin; k < cells_[number].end; ++k) take(points_[k]);
      return;
    }
    const size_t left = 2 * number;
    const size_t nearer = left + (cells_[left + 1].distance2(place) < cells_[left].distance2(place) ? 1 : 0);
    walk(place, opens, take, nearer);
    walk(place, opens, take, nearer ^ 1);
  }

 private:
  void build(size_t number, size_t begin, size_t end);

  std::vector<Point> points_;
  std::vector<Cell> cells_;  // the children of cell k are 2k and 2k + 1
};

}  // namespace orrery::survey
