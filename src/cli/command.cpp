#include "cli/command.hpp"

#include <algorithm>

#include "core/settings.hpp"
#include "core/text.hpp"

namespace orrery::cli {
namespace {

// Reads an option through the one validating setter.
template <class T>
std::optional<T> read(const Invocation& invocation, std::string_view option, Parameter rules,
                      const Units& units) {
  const std::optional<std::string> text = invocation.text(option);
  if (!text) return {};
  T value{};
  const std::string name = "--" + std::string(option);
  rules.name = name;
  rules.field = &value;
  rules.set(*text, units);
  return value;
}

}  // namespace

std::vector<SettingsText> sweep_over_n(const SettingsText& overrides) {
  const auto list = overrides.find("n");
  if (list == overrides.end()) return {overrides};
  std::vector<SettingsText> runs;
  std::string_view rest = list->second;
  do {
    const std::string_view count = trim(take_until(rest, ","));
    Settings().set("n", count);
    runs.emplace_back(overrides)["n"] = count;
  } while (!rest.empty());
  return runs;
}

std::string option_of(std::string_view key) {
  std::string option = "--" + std::string(key);
  std::ranges::replace(option, '_', '-');
  return option;
}

std::string as_option(const Suggestion& setting) {
  std::string option = option_of(setting.key == "overwrite" ? "force" : setting.key);
  // A switch takes no value: the word after it would be read as a source.
  if (setting.value.empty() || setting.value == "true") return option;
  const bool needs_quotes = setting.value.find_first_of(" ()") != std::string::npos;
  return needs_quotes ? option + " \"" + setting.value + "\"" : option + " " + setting.value;
}

std::optional<std::string> Invocation::text(std::string_view option) const {
  const auto given = options.find(option);
  if (given == options.end()) return {};
  return given->second;
}

std::optional<int64_t> Invocation::count(std::string_view option, int64_t min) const {
  return read<int64_t>(*this, option, {.min = static_cast<double>(min)}, {});
}

std::optional<double> Invocation::quantity(std::string_view option, Dimension dimension,
                                           const Units& units) const {
  return read<double>(*this, option, {.dimension = dimension}, units);
}

}  // namespace orrery::cli
