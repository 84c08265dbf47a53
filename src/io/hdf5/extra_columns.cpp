#include "io/hdf5/extra_columns.hpp"

#include <fmt/format.h>

#include <array>
#include <map>

namespace orrery::hdf5 {
namespace {

// In the order of ExtraColumn's variant and of the two enums.
constexpr auto kTypes = std::to_array<std::string_view>({"real", "vector", "integer", "text"});
constexpr auto kDimensions =
    std::to_array<std::string_view>({"none", "length", "mass", "velocity", "time", "rate"});
constexpr auto kMergeRules =
    std::to_array<std::string_view>({"keep-heaviest", "sum", "mass-weighted", "add-volumes"});

std::string dataset_name(const std::string& name, size_t place) {
  return is_plain_name(name) ? name : fmt::format("#{}", place);
}

size_t read_choice(const Dataset& dataset, const std::string& attribute,
                   std::span<const std::string_view> words) {
  const auto found = std::ranges::find(words, dataset.text(attribute).value_or(""));
  if (found == words.end())
    throw Error(ErrorCode::DamagedFile,
                fmt::format("a column in /Orrery/Columns has no known {}", attribute));
  return found - words.begin();
}

template <class T>
std::vector<T> read_values(const Dataset& dataset, size_t count) {
  std::vector<T> values;
  dataset.read(values, count);
  return values;
}

}  // namespace

void write_extra_columns(Group& own, const Snapshot& bodies) {
  if (bodies.extra.empty()) return;
  Group columns = own.add_group("Columns");
  for (size_t place = 0; place < bodies.extra.size(); ++place) {
    const auto& [info, values] = bodies.extra[place];
    if (std::visit([](const auto& rows) { return rows.empty(); }, values)) continue;
    const std::string name = dataset_name(info.name, place);
    std::visit([&](const auto& rows) { columns.add(name, rows); }, values);
    Dataset dataset = columns.dataset(name);
    dataset.set_text("Name", info.name);
    dataset.set("Place", uint64_t{place});
    dataset.set_text("Type", std::string(kTypes.at(values.index())));
    dataset.set_text("Dimension", std::string(kDimensions.at(static_cast<size_t>(info.dimension))));
    dataset.set_text("OnMerge", std::string(kMergeRules.at(static_cast<size_t>(info.on_merge))));
  }
}

void read_extra_columns(const Group& own, Snapshot& bodies) {
  if (!own.has("Columns")) return;
  const Group columns = own.group("Columns");
  std::multimap<int64_t, ExtraColumn> by_place;
  for (const std::string& name : columns.members()) {
    const Dataset dataset = columns.dataset(name);
    ExtraColumn column{{dataset.text("Name").value_or(name),
                        static_cast<Dimension>(read_choice(dataset, "Dimension", kDimensions)),
                        static_cast<OnMerge>(read_choice(dataset, "OnMerge", kMergeRules))}};
    const std::string_view type = kTypes.at(read_choice(dataset, "Type", kTypes));
    if (type == "real") column.values = read_values<double>(dataset, bodies.kind.size());
    if (type == "vector") column.values = read_values<Vec3d>(dataset, bodies.kind.size());
    if (type == "integer") column.values = read_values<int64_t>(dataset, bodies.kind.size());
    if (type == "text") column.values = dataset.read_texts(bodies.kind.size());
    by_place.emplace(std::llround(dataset.number("Place").value_or(0)), std::move(column));
  }
  for (auto& [place, column] : by_place) bodies.extra.push_back(std::move(column));
}

}  // namespace orrery::hdf5
