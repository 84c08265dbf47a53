#include "driver/run/provenance.hpp"

#include <algorithm>

namespace orrery {
namespace {

struct Stored {
  double start_time = 0;
  std::vector<double> start_sums;
  double every = 0;

  static constexpr int64_t kVersion = 1;
  template <class Self, class Field>
  static void visit(Self& self, Field& field) {
    field("start_time", self.start_time);
    field("start_sums", self.start_sums);
    field("every", self.every);
  }
};

// Sums of positive terms, which rounding cannot disturb much.
std::vector<double> sums_of(const Snapshot& snapshot) {
  double mass = 0, distance = 0, speed = 0;
  for (size_t i = 0; i < snapshot.size(); ++i) {
    mass += snapshot.mass[i];
    distance += norm(snapshot.position[i]);
    speed += norm(snapshot.velocity[i]);
  }
  return {static_cast<double>(snapshot.size()), mass, distance, speed,
          snapshot.units.gravitational_constant()};
}

}  // namespace

Provenance Provenance::of(const Snapshot& snapshot) {
  const std::optional<Stored> stored = snapshot.restart.get<Stored>("run");
  if (!stored) return {snapshot.time, sums_of(snapshot)};
  return {stored->start_time, stored->start_sums, stored->every};
}

void Provenance::store(Archive& archive) const {
  archive.put("run", Stored{start_time, start_sums, every.value_or(0)});
}

void Provenance::remove_from(Archive& archive) { archive.sections.erase("run"); }

bool Provenance::has_start_of(const Provenance& other) const {
  const auto close = [](double a, double b) { return a == b || std::abs(a - b) <= 1e-12 * std::abs(a); };
  return start_time == other.start_time && std::ranges::equal(start_sums, other.start_sums, close);
}

}  // namespace orrery
