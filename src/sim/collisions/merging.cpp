#include "sim/collisions/merging.hpp"

#include <numeric>

namespace orrery {
namespace {

// For each body, the heaviest in its chain, or the first of them.
std::vector<uint32_t> find_survivors(const Snapshot& bodies, std::span<const uint32_t> partner) {
  std::vector<uint32_t> survivor(bodies.size());
  std::iota(survivor.begin(), survivor.end(), 0);
  const auto root = [&](uint32_t i) {
    while (survivor[i] != i) i = survivor[i] = survivor[survivor[i]];
    return i;
  };
  for (uint32_t i = 0; i < survivor.size(); ++i) {
    if (partner[i] == kNoPartner) continue;
    const uint32_t first = std::min(root(i), root(partner[i]));
    const uint32_t second = std::max(root(i), root(partner[i]));
    survivor[first] = survivor[second] = bodies.mass[second] > bodies.mass[first] ? second : first;
  }
  for (uint32_t i = 0; i < survivor.size(); ++i) survivor[i] = root(i);
  return survivor;
}

void absorb(Snapshot& bodies, size_t into, size_t from) {
  if (bodies.mass[from] == 0) return;
  bodies.mass[into] += bodies.mass[from];
  const double share = bodies.mass[from] / bodies.mass[into];
  bodies.position[into] += share * (bodies.position[from] - bodies.position[into]);
  bodies.velocity[into] += share * (bodies.velocity[from] - bodies.velocity[into]);
  if (!bodies.radius.empty())
    bodies.radius[into] = std::cbrt(std::pow(bodies.radius[into], 3) + std::pow(bodies.radius[from], 3));
}

}  // namespace

void merge_partners(Snapshot& bodies, std::span<const uint32_t> partner) {
  const std::vector<uint32_t> survivor = find_survivors(bodies, partner);
  for (size_t i = 0; i < survivor.size(); ++i) {
    if (survivor[i] != i) absorb(bodies, survivor[i], i);
  }
  const auto keep_survivors = [&](auto& column) {
    size_t kept = 0;
    for (size_t i = 0; i < column.size(); ++i) {
      if (survivor[i] == i) std::swap(column[kept++], column[i]);
    }
    column.resize(kept);
  };
  const auto in_each = [&](auto&... columns) { (keep_survivors(columns), ...); };
  in_each(bodies.mass, bodies.position, bodies.velocity, bodies.id, bodies.kind, bodies.name, bodies.radius,
          bodies.softening, bodies.component);
}

}  // namespace orrery
