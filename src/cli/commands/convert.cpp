#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/narration.hpp"
#include "cli/report.hpp"
#include "io/atomic_file.hpp"
#include "io/formats.hpp"
#include "sim/planning/default_rules.hpp"

namespace orrery::cli {
namespace {

// Settings that were given go into the file, where its format has a place for them. Where to run stays free.
void record_overrides(Source& source, const SettingsText& overrides) {
  for (const auto& group : {source.settings.simulation.parameters(), source.settings.view.parameters()}) {
    for (const Parameter& parameter : group) {
      if (!overrides.contains(parameter.name) || parameter.name == "device" || parameter.name == "threads")
        continue;
      source.snapshot.settings[std::string(parameter.name)] = parameter.text();
    }
  }
}

// The default softening goes by units and kinds. Where those are lost, a cluster could reopen as a galaxy.
void record_softening(Source& source) {
  if (source.settings.simulation.softening || !source.snapshot.softening.empty() || source.obstacle) return;
  const Statistics system = measure_statistics(source.snapshot, source.settings.simulation);
  const DefaultSoftening chosen = default_softening(system, source.settings.simulation);
  if (chosen.is_own) {
    source.snapshot.softening = system.survey->softenings(source.snapshot, chosen.reading);
  } else {
    source.snapshot.settings["softening"] = fmt::to_string(chosen.length);
  }
}

}  // namespace

void convert_command(const Invocation& invocation) {
  const std::span arguments(invocation.arguments);
  const std::filesystem::path out = arguments.back();
  const Format& format = output_format(out);
  require_writable(out, invocation.force);

  Source source = load_and_tell(arguments.first(arguments.size() - 1), invocation.overrides);
  warn_of_obstacle(source);
  record_overrides(source, invocation.overrides);
  if (!format.keeps_settings) record_softening(source);
  for (const std::string& note : write_snapshot(out, source.snapshot, invocation.force)) say(note);
  say(fmt::format("Wrote {}.", out.string()));
  if (invocation.json)
    print_json({{"bodies", source.snapshot.size()}, {"format", format.name}, {"out", out.string()}});
}

}  // namespace orrery::cli
