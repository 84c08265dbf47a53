#include <algorithm>
#include <limits>

#include "sim/forces/pair_law.hpp"
#include "sim/planning/statistics.hpp"

namespace orrery {
namespace {

class PairSearch {
 public:
  PairSearch(const Snapshot& snapshot, Statistics& statistics) : bodies_(snapshot), statistics_(statistics) {}

  void compare(size_t i, size_t j) {
    const double distance2 = norm2(bodies_.position[j] - bodies_.position[i]);
    if (distance2 < least_distance2_) {
      least_distance2_ = distance2;
      statistics_.closest_pair = pair(i, j);
    }
    if (bodies_.mass[j] == 0 && bodies_.size() > kMostPointMasses) return;  // it takes steps of its own
    const double rate2 = pair_rate2(distance2, norm2(bodies_.velocity[j] - bodies_.velocity[i]),
                                    statistics_.gravitational_constant * (bodies_.mass[i] + bodies_.mass[j]));
    if (rate2 > greatest_rate2_) {
      greatest_rate2_ = rate2;
      statistics_.fastest_pair = pair(i, j);
    }
  }

  // In order along a line, a closer pair than the best so far must be within that distance along it.
  void sweep(std::span<const uint32_t> indices) {
    constexpr Vec3d kSlant{0.6459, 0.5373, 0.5423};  // along which no lattice lines up
    constexpr size_t kMostNeighbours = 64;
    std::vector<std::pair<double, uint32_t>> line;
    line.reserve(indices.size());
    for (const uint32_t i : indices) line.emplace_back(dot(bodies_.position[i], kSlant), i);
    std::ranges::sort(line);
    for (size_t a = 0; a < line.size(); ++a) {
      for (size_t b = a + 1; b < std::min(line.size(), a + kMostNeighbours); ++b) {
        const double gap = line[b].first - line[a].first;
        if (gap * gap >= least_distance2_) break;
        compare(std::min(line[a].second, line[b].second), std::max(line[a].second, line[b].second));
      }
    }
  }

 private:
  ClosePair pair(size_t i, size_t j) const {
    return {i,
            j,
            norm(bodies_.position[j] - bodies_.position[i]),
            norm(bodies_.velocity[j] - bodies_.velocity[i]),
            bodies_.mass[i] + bodies_.mass[j],
            norm(bodies_.position[i] - statistics_.center_of_mass)};
  }

  const Snapshot& bodies_;
  Statistics& statistics_;
  double least_distance2_ = std::numeric_limits<double>::infinity();
  double greatest_rate2_ = 0;
};

}  // namespace

void find_close_pairs(const Snapshot& snapshot, std::span<const uint32_t> heavy,
                      std::span<const uint32_t> light, Statistics& statistics) {
  PairSearch search(snapshot, statistics);
  for (const size_t i : heavy) {
    for (size_t j = 0; j < snapshot.size(); ++j) {
      if (j != i) search.compare(i, j);
    }
  }
  search.sweep(light);
}

}  // namespace orrery
