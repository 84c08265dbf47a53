#include "io/hdf5/own_group.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "core/error.hpp"
#include "io/hdf5/edited_bodies.hpp"
#include "io/hdf5/extra_columns.hpp"
#include "io/hdf5/restart_group.hpp"

namespace orrery::hdf5 {
namespace {

constexpr int32_t kFormatVersion = 2;

void write_names(Group& own, const std::vector<std::string>& names) {
  std::vector<uint64_t> named;
  std::vector<std::string> texts;
  for (size_t i = 0; i < names.size(); ++i) {
    if (names[i].empty()) continue;
    named.push_back(i);
    texts.push_back(names[i]);
  }
  if (named.empty()) return;
  own.add("NamedBodies", named);
  own.add("Names", texts);
}

void read_labels(const Group& own, Snapshot& bodies) {
  const size_t count = bodies.kind.size();
  if (own.has("Radii")) own.dataset("Radii").read(bodies.radius, count);
  if (own.has("Softenings")) own.dataset("Softenings").read(bodies.softening, count);
  if (own.has("Components")) own.dataset("Components").read(bodies.component, count);
  read_extra_columns(own, bodies);
  if (!own.has("Names")) return;
  const auto named = read_all<uint64_t>(own.dataset("NamedBodies"));
  std::vector<std::string> texts = own.dataset("Names").read_texts(named.size());
  bodies.name.resize(count);
  for (size_t k = 0; k < named.size(); ++k) {
    if (named[k] >= count)
      throw Error(ErrorCode::DamagedFile, "/Orrery/NamedBodies points past the last body");
    bodies.name[named[k]] = std::move(texts[k]);
  }
}

// The labels, in the original order. Ids, masses, positions and velocities stay empty.
Snapshot read_saved_labels(const Group& own) {
  Snapshot saved;
  saved.kind = read_all<Kind>(own.dataset("Kinds"));
  if (std::ranges::any_of(saved.kind, [](Kind kind) { return static_cast<int>(kind) >= kKindCount; })) {
    throw Error(ErrorCode::DamagedFile, "/Orrery/Kinds holds an unknown kind");
  }
  read_labels(own, saved);
  return saved;
}

void read_settings(const Group& own, Snapshot& bodies) {
  const Group settings = own.group("Settings");
  for (const std::string& key : settings.attributes()) {
    if (const auto value = settings.text(key)) bodies.settings[key] = *value;
  }
}

bool is_as_written(const Group& own, const Snapshot& bodies) {
  Checksum checksum;
  checksum.add(Checksum::kTime, &bodies.time, 0, 1);
  checksum.add(Checksum::kMass, bodies.mass.data(), 0, bodies.size());
  checksum.add(Checksum::kPosition, bodies.position.data(), 0, bodies.size());
  checksum.add(Checksum::kVelocity, bodies.velocity.data(), 0, bodies.size());
  return own.text("Checksum") == checksum.text();
}

void convert(Snapshot& bodies, const Units& from, const Units& to) {
  const auto scale = [&](auto& column, Dimension dimension) {
    const double factor = conversion_factor(dimension, from, to);
    for (auto& value : column) value *= factor;
  };
  scale(bodies.mass, Dimension::Mass);
  scale(bodies.position, Dimension::Length);
  scale(bodies.velocity, Dimension::Velocity);
  bodies.time *= conversion_factor(Dimension::Time, from, to);
}

}  // namespace

void Checksum::add_words(const void* words, uint64_t first, size_t count) {
  constexpr uint64_t kOdd = 0x9e3779b97f4a7c15;
  uint64_t sum = 0;
  for (size_t k = 0; k < count; ++k) {
    uint64_t word = 0;
    std::memcpy(&word, static_cast<const char*>(words) + k * sizeof word, sizeof word);
    word += (first + k) * kOdd;
    word = (word ^ (word >> 32)) * kOdd;
    sum += word ^ (word >> 29);
  }
  sum_ += sum;
}

std::string checksum_of_rows(const Snapshot& bodies, std::span<const uint32_t> rows) {
  Checksum checksum;
  checksum.add(Checksum::kTime, &bodies.time, 0, 1);
  for (size_t k = 0; k < rows.size(); ++k) {
    checksum.add(Checksum::kMass, &bodies.mass[rows[k]], k, 1);
    checksum.add(Checksum::kPosition, &bodies.position[rows[k]], k, 1);
    checksum.add(Checksum::kVelocity, &bodies.velocity[rows[k]], k, 1);
  }
  return checksum.text();
}

Units public_units(const Units& own) { return own.is_physical() ? kGalacticUnits : own; }

void write_own_group(Group& file, const Snapshot& snapshot, const Checksum& checksum) {
  Group own = file.add_group("Orrery");
  own.set("FormatVersion", kFormatVersion);
  own.set_text("Units", units_text(snapshot.units));
  if (snapshot.units_are_doubtful) own.set("UnitsAreDoubtful", int32_t{1});
  own.set_text("Checksum", checksum.text());
  own.add("Kinds", snapshot.kind);
  own.add("Ids", snapshot.id);
  if (!snapshot.radius.empty()) own.add("Radii", snapshot.radius);
  if (!snapshot.softening.empty()) own.add("Softenings", snapshot.softening);
  if (!snapshot.component.empty()) own.add("Components", snapshot.component);
  write_names(own, snapshot.name);
  write_extra_columns(own, snapshot);

  Group settings = own.add_group("Settings");
  for (const auto& [key, value] : snapshot.settings) settings.set_text(key, value);
  write_restart_group(own, snapshot.restart);

  if (snapshot.units == public_units(snapshot.units)) return;
  Group exact = own.add_group("Exact");
  exact.set("Time", snapshot.time);
  exact.add("Masses", snapshot.mass);
  exact.add("Coordinates", snapshot.position);
  exact.add("Velocities", snapshot.velocity);
}

void require_known_version(const Group& own) {
  const double version = own.number("FormatVersion").value_or(0);
  if (version > kFormatVersion) {
    throw Error(ErrorCode::UnsupportedFile,
                fmt::format("it has format version {}, and this Orrery reads up to {}; update Orrery",
                            version, kFormatVersion));
  }
}

Snapshot read_outline(const Group& file, std::string_view section) {
  const Group own = file.group("Orrery");
  require_known_version(own);
  Snapshot outline;
  outline.time = (own.has("Exact") ? own.group("Exact") : file.group("Header")).number("Time").value_or(0);
  read_settings(own, outline);
  read_restart_group(own, outline, section);
  return outline;
}

std::vector<uint32_t> read_own_group(const Group& own, FileContents& contents) {
  Snapshot& bodies = contents.snapshot;
  const Units units = parse_units(own.text("Units").value_or(""));
  contents.state_units(units);
  bodies.units_are_doubtful = own.number("UnitsAreDoubtful").has_value();
  if (bodies.units_are_doubtful) contents.units_origin = UnitsOrigin::Convention;
  contents.notes.clear();
  read_settings(own, bodies);

  Snapshot saved = read_saved_labels(own);
  const bool is_unchanged = has_same_types(saved, bodies) && is_as_written(own, bodies);
  if (!is_unchanged) {
    contents.notes.emplace_back(
        "The bodies were changed after Orrery wrote this file, so a run starts afresh from them, without the "
        "saved restart state.");
    std::vector<uint32_t> rows = take_labels(match_edited_rows(own, saved, contents), saved, bodies);
    convert(bodies, public_units(units), units);
    return rows;
  }
  std::vector<uint32_t> rows = take_labels_as_written(saved, bodies);
  if (own.has("Exact")) {
    const Group exact = own.group("Exact");
    bodies.time = exact.number("Time").value_or(0);
    exact.dataset("Masses").read(bodies.mass, bodies.size());
    exact.dataset("Coordinates").read(bodies.position, bodies.size());
    exact.dataset("Velocities").read(bodies.velocity, bodies.size());
  }
  read_restart_group(own, bodies);
  return rows;
}

}  // namespace orrery::hdf5
