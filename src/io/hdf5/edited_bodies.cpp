#include "io/hdf5/edited_bodies.hpp"

#include <fmt/format.h>

#include <array>
#include <numeric>

#include "io/gadget/parts.hpp"
#include "io/hdf5/own_group.hpp"
#include "io/other_columns.hpp"

namespace orrery::hdf5 {
namespace {

using TypeCounts = std::array<size_t, kStandardTypes>;

TypeCounts count_types(const Labels& bodies) {
  TypeCounts counts{};
  for (const Kind kind : bodies.kind) ++counts[type_of_kind(kind)];
  return counts;
}

template <class KeyOf>
std::vector<uint32_t> rows_sorted_by(size_t count, const KeyOf& key_of) {
  std::vector<uint32_t> rows(count);
  std::iota(rows.begin(), rows.end(), 0);
  if (!std::ranges::is_sorted(rows, {}, key_of)) std::ranges::stable_sort(rows, {}, key_of);
  return rows;
}

// Empty if two saved bodies have the same key, or no row has the key of any.
template <class Key>
Match match_keys(const std::vector<Key>& saved, const std::vector<Key>& present) {
  const auto key_of = [&](uint32_t row) { return saved[row]; };
  const std::vector<uint32_t> order = rows_sorted_by(saved.size(), key_of);
  if (std::ranges::adjacent_find(order, {}, key_of) != order.end()) return {};
  Match match;
  for (const Key& key : present) {
    const auto found = std::ranges::lower_bound(order, key, {}, key_of);
    match.push_back(found != order.end() && saved[*found] == key ? *found : kNewBody);
  }
  return std::ranges::min(match) == kNewBody ? Match() : match;
}

// Files of format 1 have no saved ids. Those with exact copies of the state can be matched by a part of it
// that was not edited.
Match match_by_state(const Group& own, size_t count, const Snapshot& bodies) {
  if (!own.has("Exact")) return {};
  const auto match_by = [&]<class T>(const char* name, Dimension dimension, const std::vector<T>& present) {
    const auto keys_of = [](const std::vector<T>& values, double factor) {
      std::vector<std::array<double, std::is_same_v<T, Vec3d> ? 3 : 1>> keys(values.size());
      for (size_t k = 0; k < keys.size(); ++k)
        keys[k] = std::bit_cast<std::decay_t<decltype(keys[k])>>(values[k] * factor);
      return keys;
    };
    std::vector<T> exact;
    own.group("Exact").dataset(name).read(exact, count);
    const double factor = conversion_factor(dimension, bodies.units, public_units(bodies.units));
    const Match match = match_keys(keys_of(exact, factor), keys_of(present, 1));
    const size_t found = match.size() - std::ranges::count(match, kNewBody);
    return found == std::min(count, present.size()) ? match : Match();
  };
  Match match = match_by("Coordinates", Dimension::Length, bodies.position);
  if (match.empty()) match = match_by("Velocities", Dimension::Velocity, bodies.velocity);
  if (match.empty()) match = match_by("Masses", Dimension::Mass, bodies.mass);
  return match;
}

// Most such files were written with rising ids. If the ids do not rise now, the checksum shows whether
// sorting them undoes the edit. Once rows are removed or added, it takes the usual ids, 1 to N, to tell
// which.
Match match_by_rising_ids(const Group& own, const Snapshot& saved, FileContents& contents) {
  const Snapshot& bodies = contents.snapshot;
  const std::vector<uint32_t> order = rows_sorted_by(
      bodies.size(), [&](uint32_t row) { return std::pair(type_of_kind(bodies.kind[row]), bodies.id[row]); });
  const bool is_proven = own.text("Checksum") == checksum_of_rows(bodies, order);
  if (!is_proven && !std::ranges::is_sorted(order)) return {};
  Match match(order.size(), kNewBody);
  if (has_same_types(saved, bodies)) {
    const Match written = rows_as_written(saved);
    for (size_t k = 0; k < order.size(); ++k) match[order[k]] = written[k];
  } else {
    for (size_t row = 0; row < match.size(); ++row) {
      const uint64_t id = bodies.id[row];
      if (id > saved.size()) continue;
      if (id == 0 || type_of_kind(saved.kind[id - 1]) != type_of_kind(bodies.kind[row])) return {};
      match[row] = id - 1;
    }
    if (match.size() - std::ranges::count(match, kNewBody) != std::min(saved.size(), match.size())) return {};
  }
  if (!is_proven) {
    contents.notes.emplace_back(
        "Orrery 1.0 saved no ids with its labels, so they are matched as if it wrote the bodies in the order "
        "of "
        "their ids.");
  }
  return match;
}

// Leaves the columns in which all the bodies of a type agree, so that any match within the type is right.
std::vector<std::string> clear_individual_columns(Snapshot& saved) {
  const Match written = rows_as_written(saved);
  std::vector<std::string> cleared;
  for_each_column(saved, [&](const ColumnInfo& info, auto& values) {
    if (values.empty() || info.name == "id" || info.name == "kind") return;
    const auto differ = [&](uint32_t a, uint32_t b) {
      return type_of_kind(saved.kind[a]) == type_of_kind(saved.kind[b]) && !(values[a] == values[b]);
    };
    if (std::ranges::adjacent_find(written, differ) == written.end()) return;
    values.clear();
    cleared.push_back(info.name);
  });
  std::erase_if(saved.extra,
                [&](const ExtraColumn& column) { return std::ranges::count(cleared, column.info.name) > 0; });
  if (std::ranges::any_of(saved.kind, [](Kind kind) { return kind > Kind::BlackHole; }))
    cleared.emplace_back("kind");
  for (Kind& kind : saved.kind) kind = kind_of_type(type_of_kind(kind));
  return cleared;
}

void move_labels(Snapshot& saved, Snapshot& bodies) {
  bodies.name = std::move(saved.name);
  bodies.radius = std::move(saved.radius);
  bodies.softening = std::move(saved.softening);
  bodies.component = std::move(saved.component);
  bodies.extra = std::move(saved.extra);
}

}  // namespace

bool has_same_types(const Labels& saved, const Labels& bodies) {
  return count_types(saved) == count_types(bodies);
}

Match rows_as_written(const Labels& saved) {
  TypeCounts next = count_types(saved);
  std::exclusive_scan(next.begin(), next.end(), next.begin(), size_t{0});
  Match match(saved.kind.size());
  for (size_t i = 0; i < match.size(); ++i) match[next[type_of_kind(saved.kind[i])]++] = i;
  return match;
}

Match match_edited_rows(const Group& own, Snapshot& saved, FileContents& contents) {
  const Snapshot& bodies = contents.snapshot;
  saved.id.resize(saved.kind.size());
  Match match;
  if (own.has("Ids")) {
    own.dataset("Ids").read(saved.id, saved.size());
    match = match_keys(saved.id, bodies.id);
  }
  if (match.empty()) match = match_by_state(own, saved.size(), bodies);
  if (match.empty() && !own.has("Ids")) match = match_by_rising_ids(own, saved, contents);
  if (!match.empty()) return match;

  if (const std::vector<std::string> lost = clear_individual_columns(saved); !lost.empty()) {
    contents.notes.push_back(fmt::format(
        "Nothing in the file shows which of the edited bodies is which, so these are left out: {}.",
        listed(lost)));
  }
  if (has_same_types(saved, bodies)) return rows_as_written(saved);
  std::array<uint32_t, kStandardTypes> one_of_type{};
  one_of_type.fill(kNewBody);
  for (size_t i = saved.size(); i-- > 0;) one_of_type[type_of_kind(saved.kind[i])] = i;
  for (const Kind kind : bodies.kind) match.push_back(one_of_type[type_of_kind(kind)]);
  return match;
}

std::vector<uint32_t> take_labels_as_written(Snapshot& saved, Snapshot& bodies) {
  Match match = rows_as_written(saved);
  if (!std::ranges::is_sorted(match)) {
    std::vector<uint32_t> order(match.size());
    for (size_t row = 0; row < match.size(); ++row) order[match[row]] = row;
    keep_rows(bodies, order);
  }
  bodies.kind = std::move(saved.kind);
  move_labels(saved, bodies);
  return match;
}

std::vector<uint32_t> take_labels(const Match& match, Snapshot& saved, Snapshot& bodies) {
  const std::vector<uint32_t> order = rows_sorted_by(match.size(), [&](uint32_t row) { return match[row]; });
  if (!std::ranges::is_sorted(order)) keep_rows(bodies, order);
  std::vector<uint32_t> body_of_row(order.size()), labelled;
  for (size_t i = 0; i < order.size(); ++i) {
    body_of_row[order[i]] = i;
    if (match[order[i]] != kNewBody) labelled.push_back(match[order[i]]);
  }
  keep_rows(saved, labelled);
  for (size_t i = 0; i < labelled.size(); ++i) {
    if (type_of_kind(saved.kind[i]) == type_of_kind(bodies.kind[i])) bodies.kind[i] = saved.kind[i];
  }
  move_labels(saved, bodies);
  if (labelled.empty()) bodies.extra.clear();
  // A new body is softened like its neighbour in the list, since zero would make it a point mass.
  if (!bodies.softening.empty()) bodies.softening.resize(order.size(), double{bodies.softening.back()});
  bodies.resize(order.size());
  return body_of_row;
}

}  // namespace orrery::hdf5
