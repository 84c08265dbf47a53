#include "driver/run/provenance.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "driver/source.hpp"
#include "io/hdf5/hdf5_format.hpp"

namespace orrery {
namespace {

constexpr const char* kSection = "run";

struct Stored {
  Provenance run;
  int64_t stage = 0;

  static constexpr int64_t kVersion = 2;
  template <class Self, class Field>
  static void visit(Self& self, Field& field) {
    field("start_time", self.run.start.time);
    field("start_sums", self.run.start.sums);
    field("every", self.run.every);
    if (field.version() < 2) return;
    field("branch_time", self.run.branch.time);
    field("branch_sums", self.run.branch.sums);
    field("out_extension", self.run.out_extension);
    field("stage", self.stage);
    field("labels_time", self.run.labels.time);
    field("labels_sums", self.run.labels.sums);
    field("first_number", self.run.first_number);
    field("first_time", self.run.first_time);
    field("bodies", self.run.bodies);
  }
};

// Sums of positive terms, which rounding cannot disturb much.
Fingerprint plain_sums(const Snapshot& snapshot) {
  double mass = 0, distance = 0, speed = 0;
  for (size_t i = 0; i < snapshot.size(); ++i) {
    mass += snapshot.mass[i];
    distance += norm(snapshot.position[i]);
    speed += norm(snapshot.velocity[i]);
  }
  return {
      snapshot.time,
      {static_cast<double>(snapshot.size()), mass, distance, speed, snapshot.units.gravitational_constant()}};
}

// The same, but these also change when a velocity is reversed, or two bodies trade their masses.
Fingerprint weighted_sums(const Snapshot& snapshot) {
  const auto sum = [](const auto& column, const auto& size_of) {
    double total = 0;
    for (size_t i = 0; i < column.size(); ++i) total += static_cast<double>(1 + i % 101) * size_of(column[i]);
    return total;
  };
  const auto slanted = [](Vec3d vector) { return norm(vector) + dot(vector, Vec3d{0.53, 0.41, 0.29}); };
  return {
      snapshot.time,
      {sum(snapshot.mass, std::identity()), sum(snapshot.position, slanted), sum(snapshot.velocity, slanted),
       sum(snapshot.radius, std::identity()), sum(snapshot.softening, std::identity())}};
}

// FNV-1a's step, on whole words. The shift lets the high bits of a real number reach the low ones.
template <class T>
void add_to_hash(uint64_t& hash, const T& value) {
  if constexpr (std::is_same_v<T, std::string>) {
    for (const char letter : value) add_to_hash(hash, static_cast<unsigned char>(letter));
    add_to_hash(hash, value.size());
  } else if constexpr (std::is_same_v<T, Vec3d>) {
    for (int axis = 0; axis < 3; ++axis) add_to_hash(hash, value[axis]);
  } else if constexpr (std::is_same_v<T, double>) {
    add_to_hash(hash, std::bit_cast<uint64_t>(std::isnan(value) ? double{NAN} : value));
  } else {
    hash = (hash ^ static_cast<uint64_t>(value)) * 0x100000001b3;
    hash ^= hash >> 32;
  }
}

// Neither the order of the columns nor one with no values counts, since formats differ in those.
Fingerprint hash_of_labels(const Snapshot& snapshot) {
  uint32_t sum = 0;
  for_each_column<const Labels>(snapshot, [&]<class T>(const ColumnInfo& info, const std::vector<T>& values) {
    if (std::ranges::all_of(values, [](const T& value) { return value == T{}; })) return;
    uint64_t hash = 1;
    add_to_hash(hash, info.name);
    for (const T& value : values) add_to_hash(hash, value);
    sum += static_cast<uint32_t>(hash);
  });
  return {snapshot.time, {static_cast<double>(sum)}};
}

bool has_stored_settings(const Source& source) {
  Settings stored;
  stored.set(source.snapshot.settings, source.snapshot.units);
  stored.simulation.device = source.settings.simulation.device;
  stored.simulation.threads = source.settings.simulation.threads;
  return stored.simulation == source.settings.simulation;
}

}  // namespace

bool Fingerprint::matches(const Fingerprint& other) const {
  const auto close = [](double a, double b) { return a == b || std::abs(a - b) <= 1e-12 * std::abs(a); };
  return time == other.time && std::ranges::equal(sums, other.sums, close);
}

Provenance Provenance::of_run_from(const Source& source) {
  const std::optional<Provenance> stored = stored_in(source.snapshot.restart);
  Provenance run{
      .start = stored ? stored->start : plain_sums(source.snapshot),
      .branch = stored && has_stored_settings(source) ? stored->branch : weighted_sums(source.snapshot),
      .labels = hash_of_labels(source.snapshot)};
  run.first_time = run.start.time;
  return run;
}

std::optional<Provenance> Provenance::stored_in(const Archive& archive) {
  std::optional<Stored> stored = archive.get<Stored>(kSection);
  if (!stored) return {};
  require_sound_state(stored->stage >= 0 && stored->stage <= static_cast<int64_t>(Stage::Finished), kSection,
                      "its stage is unknown");
  require_sound_state(stored->run.first_number >= 0 && stored->run.first_number < int64_t{1} << 53, kSection,
                      "its series has no such number");
  if (stored->run.bodies == 0) stored->run.first_time = stored->run.start.time;
  stored->run.stage = static_cast<Stage>(stored->stage);
  return std::move(stored->run);
}

void Provenance::store(Archive& archive) const {
  archive.put(kSection, Stored{*this, static_cast<int64_t>(stage)});
}

void Provenance::remove_from(Archive& archive) { archive.sections.erase(kSection); }

std::optional<RunOutline> RunOutline::of(const std::filesystem::path& path) {
  try {
    const Snapshot outline = read_checkpoint_outline(path, kSection);
    const std::optional<Provenance> provenance = Provenance::stored_in(outline.restart);
    return provenance ? std::optional(RunOutline{outline.time, *provenance}) : std::nullopt;
  } catch (const Error&) {
    return {};
  }
}

}  // namespace orrery
