#include "scenes/scene_document.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/names.hpp"

namespace orrery {

const Section::Entry* Section::find(std::string_view key) const {
  const auto entry = std::ranges::find(entries, key, &Entry::key);
  return entry == entries.end() ? nullptr : &*entry;
}

void Section::fail(std::string_view key, std::string_view problem) const {
  const Entry* entry = find(key);
  throw Error(fmt::format("{}:{}: {}", file, entry != nullptr ? entry->line : line, problem));
}

void Section::read(const std::vector<Parameter>& parameters, const Units& units,
                   const std::vector<VectorParameter>& vectors) const {
  for (const Entry& entry : entries) {
    const auto parameter = std::ranges::find(parameters, entry.key, &Parameter::name);
    const auto vector = std::ranges::find(vectors, entry.key, &VectorParameter::name);
    if (parameter != parameters.end()) {
      if (entry.is_list) fail(entry.key, fmt::format("{} takes one value, not a list", entry.key));
      at(entry.key, [&] { parameter->set(entry.values[0], units); });
    } else if (vector != vectors.end()) {
      if (entry.values.size() != 3)
        fail(entry.key, fmt::format("{} takes three numbers: [x, y, z]", entry.key));
      for (int axis = 0; axis < 3; ++axis) {
        const Parameter part{
            .name = vector->name, .field = &(*vector->field)[axis], .dimension = vector->dimension};
        at(entry.key, [&] { part.set(entry.values[axis], units); });
      }
    } else {
      std::vector<std::string_view> known;
      std::ranges::transform(parameters, std::back_inserter(known), &Parameter::name);
      std::ranges::transform(vectors, std::back_inserter(known), &VectorParameter::name);
      fail(entry.key, unknown_name_message("key", entry.key, known));
    }
  }
}

}  // namespace orrery
