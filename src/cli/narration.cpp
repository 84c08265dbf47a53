#include "cli/narration.hpp"

#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/console.hpp"

namespace orrery::cli {

Source load_and_tell(std::span<const std::string> names, const SettingsText& overrides) {
  WorkControl control;
  const ProgressBar bar("loading", &control);
  Source source = load_sources(names, overrides, &control);
  for (const std::string& note : source.notes) say(note);
  return source;
}

void warn_of_obstacle(const Source& source) {
  if (source.obstacle) say("Warning: " + source.obstacle->describe(as_option));
}

void tell_plan(const Plan& plan) {
  size_t key_width = 11;
  size_t width = 0;
  for (const Choice& choice : plan.choices) {
    key_width = std::max(key_width, choice.key.size());
    width = std::max(width, choice.value.size());
  }
  for (const Choice& choice : plan.choices) {
    say(fmt::format("  {:{}} {:{}}  {}", choice.key, key_width, choice.value, width, choice.reason));
  }
}

}  // namespace orrery::cli
