#pragma once

#include <optional>
#include <span>

#include "core/snapshot.hpp"

namespace orrery::cli {

struct Command;

// A command line, parsed.
struct Invocation {
  const Command* command = nullptr;
  std::vector<std::string> words;      // the whole line after the program's name
  std::vector<std::string> arguments;  // those that are no option: the sources, mostly
  SettingsText overrides;              // from --n, --dt, --set and the like, as typed
  SettingsText options;                // the command's own that were given; a flag's value is empty
  bool json = false;
  bool force = false;

  bool has(std::string_view option) const { return options.contains(option); }
  std::optional<std::string> text(std::string_view option) const;

  // These throw a UsageError that names the option.
  std::optional<int64_t> count(std::string_view option, int64_t min = 0) const;
  std::optional<double> quantity(std::string_view option, Dimension dimension = Dimension::None,
                                 const Units& units = {}) const;
};

// An option of one command. The settings need none: each parameter is an option by itself.
struct Option {
  std::string_view name;   // without the dashes
  std::string_view value;  // what the help calls its value; empty for a flag
  std::string_view help;
  bool required = false;
};

// The groups of settings that a command's help lists.
enum class SettingsShown { None, Source, Simulation, View };  // each with those before it

struct Command {
  std::string_view name;
  std::string_view summary;
  std::string_view arguments;  // as the usage line shows them
  size_t fewest_arguments = 0;
  SettingsShown settings = SettingsShown::None;
  std::vector<Option> options;
  std::string_view examples;
  void (*run)(const Invocation&) = nullptr;  // fails by throwing
};

std::span<const Command> command_table();

// The overrides once for each N in the list that --n may be. A bad entry is refused before any work.
std::vector<SettingsText> sweep_over_n(const SettingsText& overrides);

// "--block-size" for the setting block_size.
std::string option_of(std::string_view key);

// As the user would type it: "--units solar".
std::string as_option(const Suggestion& setting);

}  // namespace orrery::cli
