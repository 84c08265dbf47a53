#include "sim/planning/survey/clumps.hpp"

#include <map>
#include <numbers>
#include <numeric>

#include "core/parallel.hpp"
#include "core/quantile.hpp"

namespace orrery::survey {
namespace {

constexpr uint32_t kNone = ~uint32_t{0};
constexpr size_t kInReach = 8;
// In spacing, so a thousand times in density.
constexpr double kContrast = 10;
constexpr size_t kFewestInClump = 16;

}  // namespace

Clumps::Clumps(const std::vector<BodyTree::Point>& points)
    : tree_(points), around_(points.size()), clump_of_(points.size()) {
  find_neighbours();
  for (uint32_t k = 0; k < around_.size(); ++k) {
    if (around_[k].is_loner) loners_.push_back(k);
  }
  for (std::vector<uint32_t>& island : find_islands()) {
    const size_t size = island.size();
    const double usual = reach_of_quarter(island);
    // The densest come first.
    const double inner = around_[island[std::min(2 * kFewestInClump, size - 1)]].reach;
    if (inner > 0 && kContrast * inner < usual) {
      const auto edge =
          std::ranges::partition_point(island, [&](uint32_t k) { return 3 * around_[k].reach < usual; });
      add({island.begin(), edge}, size);
      island.erase(island.begin(), edge);
    }
    add(std::move(island), size);
  }
}

void Clumps::find_neighbours() {
  // Chance leaves such a gap after two neighbours once in a billion times.
  constexpr double kLonersGap = 40;
  parallel_chunks(around_.size(), 256, [&](size_t begin, size_t end) {
    std::vector<BodyTree::Found> found;
    for (const BodyTree::Point& point : tree_.points().subspan(begin, end - begin)) {
      tree_.find_nearest(point.position, point.index, kNeighbours, found);
      // A distance too large to square finds nothing.
      found.resize(kNeighbours, {std::numeric_limits<double>::max(), &point});
      Surroundings& own = around_[point.index];
      own = {.nearest = std::sqrt(found[0].cost),
             .nearest_speed = norm(found[0].point->velocity - point.velocity),
             .reach = std::sqrt(found[kInReach - 1].cost)};
      for (size_t k = 0; k < kNeighbours; ++k) {
        own.neighbours[k] = found[k].point->index;
        own.is_loner |= k >= 2 && found[0].cost > 0 && found[k].cost > square(kLonersGap) * found[k - 1].cost;
      }
    }
  });
}

// From the densest point down, each joins its nearest denser neighbour. Where two groups meet, they become
// one unless both peaks stand out.
std::vector<std::vector<uint32_t>> Clumps::find_islands() const {
  std::vector<uint32_t> order(around_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](uint32_t k) { return around_[k].reach; });
  std::vector<uint32_t> above(order.size(), kNone);
  std::vector<size_t> size(order.size(), 0);
  const auto peak_of = [&](uint32_t k) {
    while (above[k] != k) k = above[k] = above[above[k]];
    return k;
  };
  const auto meet = [&](uint32_t a, uint32_t b, double saddle) {
    if (around_[a].reach > around_[b].reach) std::swap(a, b);
    const bool stands_out = saddle > kContrast * around_[b].reach && around_[b].reach > 0;
    if (a == b || (stands_out && std::min(size[a], size[b]) >= kFewestInClump)) return;
    above[b] = a;
    size[a] += size[b];
  };
  for (const uint32_t k : order) {
    for (const uint32_t neighbour : around_[k].neighbours) {
      if (above[neighbour] == kNone) continue;
      if (above[k] == kNone) above[k] = peak_of(neighbour);
      meet(peak_of(k), peak_of(neighbour), around_[k].reach);
    }
    if (above[k] == kNone) above[k] = k;
    ++size[peak_of(k)];
  }
  // A peak can also be found by a denser point that has it as a neighbour.
  for (const uint32_t k : order) {
    for (const uint32_t other : around_[k].neighbours)
      meet(peak_of(k), peak_of(other), std::max(around_[k].reach, around_[other].reach));
  }

  std::map<uint32_t, size_t> numbers;
  std::vector<std::vector<uint32_t>> islands;
  for (const uint32_t k : order) {
    const auto [found, is_new] = numbers.try_emplace(peak_of(k), islands.size());
    if (is_new) islands.emplace_back();
    islands[found->second].push_back(k);
  }
  return islands;
}

double Clumps::reach_of_quarter(const std::vector<uint32_t>& members) const {
  std::vector<double> reaches;
  for (const uint32_t k : members) {
    if (around_[k].reach > 0) reaches.push_back(around_[k].reach);
  }
  return quantile(std::move(reaches), 0.25);
}

void Clumps::add(std::vector<uint32_t> members, size_t island_size) {
  const size_t closest = std::min(members.size(), std::max<size_t>(6, members.size() / 50));
  std::ranges::sort(members, {}, [&](uint32_t k) { return around_[k].nearest; });
  std::vector<double> speeds(closest);
  for (size_t k = 0; k < closest; ++k) speeds[k] = around_[members[k]].nearest_speed;
  std::ranges::sort(members);
  for (const uint32_t k : members) clump_of_[k] = static_cast<uint32_t>(list_.size());
  const double spacing = reach_of_quarter(members) * std::cbrt(4 * std::numbers::pi / 3 / kInReach);
  list_.push_back({std::move(members), island_size, spacing, quantile(std::move(speeds), 0.5)});
}

uint32_t Clumps::clump_at(Vec3d place) const {
  if (list_.size() == 1) return 0;
  thread_local std::vector<BodyTree::Found> found;
  tree_.find_nearest(place, kNone, 1, found);
  return found.empty() ? 0 : clump_of_[found[0].point->index];
}

}  // namespace orrery::survey
