#include "cli/narration.hpp"

#include <fmt/format.h>

#include "cli/command.hpp"
#include "cli/console.hpp"
#include "driver/run/provenance.hpp"

namespace orrery::cli {

Source load_and_tell(std::span<const std::string> names, const SettingsText& overrides) {
  WorkControl control;
  const ProgressBar bar("loading", &control);
  Source source = load_sources(names, overrides, &control);
  const std::optional<Provenance> run = Provenance::stored_in(source.snapshot.restart);
  if (run && run->stage == Provenance::Stage::Unfinished)
    source.notes.emplace_back("This is a checkpoint of a run that had not reached its end.");
  for (const std::string& note : source.notes) say(note);
  return source;
}

void warn_of_obstacle(const Source& source) {
  if (source.obstacle) say("Warning: " + source.obstacle->describe(as_option));
}

void tell_plan(const Plan& plan) {
  size_t width = 0;
  for (const Choice& choice : plan.choices) width = std::max(width, choice.value.size());
  for (const Choice& choice : plan.choices) {
    say(fmt::format("  {:11} {:{}}  {}", choice.key, choice.value, width, choice.reason));
  }
}

}  // namespace orrery::cli
