#pragma once

#include "sim/planning/survey/body_tree.hpp"

namespace orrery::survey {

// Divides points into clumps: density peaks that stand far above the saddles between them (Chazal et al.
// 2013). A core that is far denser than the rest of its clump is a clump of its own.
class Clumps {
 public:
  static constexpr size_t kNeighbours = 12;

  struct Clump {
    std::vector<uint32_t> members;
    size_t island_size = 0;      // with its core, or with the clump that it is the core of
    double spacing = 0;          // between neighbours, where it is denser than for three members in four
    double neighbour_speed = 0;  // of the closest pairs, relative to each other
  };

  // There are more than kNeighbours points, and each one's index is its place in the list.
  explicit Clumps(const std::vector<BodyTree::Point>& points);

  const std::vector<Clump>& list() const { return list_; }
  // The points that are in groups of a few, far from all others.
  const std::vector<uint32_t>& loners() const { return loners_; }
  uint32_t clump_at(Vec3d place) const;

 private:
  void find_neighbours();
  std::vector<std::vector<uint32_t>> find_islands() const;
  void add(std::vector<uint32_t> members, size_t island_size);
  double reach_of_quarter(const std::vector<uint32_t>& members) const;

  struct Surroundings {
    uint32_t neighbours[kNeighbours];
    double nearest;
    double nearest_speed;
    double reach;  // to the eighth neighbour
    bool is_loner;
  };

  BodyTree tree_;
  std::vector<Surroundings> around_;
  std::vector<uint32_t> clump_of_;
  std::vector<Clump> list_;
  std::vector<uint32_t> loners_;
};

}  // namespace orrery::survey
