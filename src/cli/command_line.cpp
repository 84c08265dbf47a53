// The only file that sees CLI11.

#include "cli/command_line.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>

#include "core/names.hpp"
#include "core/settings.hpp"

namespace orrery::cli {
namespace {

constexpr std::string_view kDefaultCommand = "view";
constexpr std::string_view kAboutSources =
    "SOURCE is a scene's name (see `orrery list`), a scene file (.toml), a particle file or a saved picture.";

bool is_option(std::string_view word) { return word.size() > 1 && word.starts_with('-'); }

bool is_command(std::string_view word) {
  return std::ranges::count(command_table(), word, &Command::name) > 0;
}

void print_overview() {
  fmt::print("Orrery simulates and shows bodies that move under gravity.\n\n");
  fmt::print("Usage: orrery [COMMAND] [OPTIONS]\n\nCommands:\n");
  for (const Command& command : command_table()) fmt::print("  {:9} {}\n", command.name, command.summary);
  fmt::print("\nWith no command, the window opens.\n{}\n", kAboutSources);
  fmt::print(
      "`orrery COMMAND --help` lists a command's options, and `orrery --version` gives the version.\n");
}

// Takes the command's name out of the words. Options may stand before it.
const Command& take_command(std::vector<std::string>& words) {
  const bool leads = !words.empty() && !is_option(words.front());
  const auto word = leads ? words.begin() : std::ranges::find_if(words, is_command);
  const std::string name = word == words.end() ? std::string(kDefaultCommand) : *word;
  if (word != words.end()) words.erase(word);
  try {
    return find_by_name(command_table(), name, "command");
  } catch (const UsageError& error) {
    throw UsageError(fmt::format("{} To open a scene or a file: orrery view {}", error.what(), name));
  }
}

std::string value_name(const Parameter& parameter) {
  if (!parameter.choices.empty()) return fmt::to_string(fmt::join(parameter.choices, "|"));
  return std::holds_alternative<std::string*>(parameter.field) ? "TEXT" : "NUMBER";
}

// The options of one command, which write into an Invocation.
class Parser {
 public:
  Parser(const Command& command, Invocation& invocation)
      : app_(std::string(command.summary)), command_(command), invocation_(invocation) {
    app_.usage(fmt::format("Usage: orrery {} {}{}[OPTIONS]", command.name, command.arguments,
                           command.arguments.empty() ? "" : " "));
    app_.allow_extras();
    app_.option_defaults()->take_last()->group("Options");
    app_.set_help_flag("-h,--help", "Print this help");
    app_.get_formatter()->column_width(36);
    app_.get_formatter()->right_column_width(74);
    app_.get_formatter()->enable_footer_formatting(false);
    app_.get_formatter()->enable_description_formatting(false);
    add_own_options();
    app_.add_flag("--json", invocation.json, "Print one JSON value on standard output");
    if (command.settings == SettingsShown::None) return;

    app_.footer(fmt::format("{}\n\nExamples:\n{}", kAboutSources, command.examples));
    app_.add_flag("--force", invocation.force, "Replace output files that exist");
    app_.add_option_function<std::string>(
            "--set", [this](const std::string& pair) { set(pair); }, "Any setting, by its key")
        ->type_name("KEY=VALUE")
        ->trigger_on_parse();
    Settings defaults;
    add_settings(defaults.source.parameters(), SettingsShown::Source, "The source");
    add_settings(defaults.simulation.parameters(), SettingsShown::Simulation, "The simulation");
    add_settings(defaults.view.parameters(), SettingsShown::View, "The picture");
  }

  // False if the help was asked for.
  bool parse(std::vector<std::string> words) {
    std::ranges::reverse(words);
    try {
      app_.parse(words);
    } catch (const CLI::CallForHelp&) {
      fmt::print("{}", app_.help());
      return false;
    } catch (const CLI::ParseError& error) {
      throw UsageError(error.what());
    }
    take_arguments();
    for (const Option& option : command_.options) {
      if (option.required && !invocation_.has(option.name)) {
        throw UsageError(fmt::format("{} needs --{} {}", command_.name, option.name, option.value));
      }
    }
    return true;
  }

 private:
  void add_own_options() {
    for (const Option& option : command_.options) {
      const std::string name(option.name);
      const auto store = [this, name](const std::string& value) { invocation_.options[name] = value; };
      if (option.value.empty()) {
        app_.add_flag_callback("--" + name, [store] { store(""); }, std::string(option.help));
      } else {
        app_.add_option_function<std::string>("--" + name, store, std::string(option.help))
            ->type_name(std::string(option.value));
      }
    }
  }

  // Every setting is accepted, so that one set of options serves several commands. The help lists those that
  // matter.
  void add_settings(const std::vector<Parameter>& parameters, SettingsShown group,
                    const std::string& heading) {
    for (const Parameter& parameter : parameters) {
      const std::string key(parameter.name);
      const std::string flag = option_of(key);
      if (app_.get_option_no_throw(flag) != nullptr) continue;
      const std::string standard = parameter.text();
      const std::string help = standard.empty() || standard == "auto"
                                   ? std::string(parameter.help)
                                   : fmt::format("{} [{}]", parameter.help, standard);
      const auto store = [this, key](const std::string& value) { invocation_.overrides[key] = value; };
      CLI::Option* option = nullptr;
      if (std::holds_alternative<bool*>(parameter.field)) {
        const auto store_flag = [store](int64_t on) { store(on > 0 ? "true" : "false"); };
        option = app_.add_flag_function(fmt::format("{},!--no-{}", flag, flag.substr(2)), store_flag, help);
      } else {
        option = app_.add_option_function<std::string>(flag, store, help)->type_name(value_name(parameter));
      }
      option->trigger_on_parse()->group(group <= command_.settings ? heading : "");
    }
  }

  void set(const std::string& pair) {
    const size_t equals = pair.find('=');
    if (equals == std::string::npos) throw UsageError(fmt::format("--set needs KEY=VALUE, not '{}'", pair));
    std::string key = CLI::detail::trim_copy(pair.substr(0, equals));
    std::ranges::replace(key, '-', '_');
    Settings defaults;
    find_by_name(defaults.parameters(), key, "setting");
    invocation_.overrides[key] = CLI::detail::trim_copy(pair.substr(equals + 1));
  }

  void take_arguments() {
    bool options_ended = false;
    for (const std::string& word : app_.remaining()) {
      if (!options_ended && word == "--") {
        options_ended = true;
      } else if (!options_ended && is_option(word)) {
        refuse_option(word.substr(0, word.find('=')));
      } else {
        invocation_.arguments.push_back(word);
      }
    }
    if (command_.arguments.empty() && !invocation_.arguments.empty()) {
      throw UsageError(
          fmt::format("{} takes no argument, but got '{}'", command_.name, invocation_.arguments[0]));
    }
    if (invocation_.arguments.size() < command_.fewest_arguments) {
      throw UsageError(
          fmt::format("{0} needs {1}. See `orrery {0} --help`.", command_.name, command_.arguments));
    }
  }

  [[noreturn]] void refuse_option(const std::string& word) {
    std::vector<std::string> flags;
    for (const CLI::Option* option : app_.get_options()) flags.push_back("--" + option->get_lnames().front());
    throw UsageError(unknown_name_message("option", word, {flags.begin(), flags.end()}));
  }

  CLI::App app_;
  const Command& command_;
  Invocation& invocation_;
};

}  // namespace

std::optional<Invocation> parse_command_line(std::vector<std::string> words) {
  Invocation invocation{.words = words};
  if (!words.empty() && words.front() == "help") words.front() = "--help";
  if (std::ranges::count(words, "--version") > 0) {
    fmt::print("orrery {}\n", ORRERY_VERSION);
    return {};
  }
  if (words.size() == 1 && (words.front() == "--help" || words.front() == "-h")) {
    print_overview();
    return {};
  }
  invocation.command = &take_command(words);
  if (!Parser(*invocation.command, invocation).parse(words)) return {};
  return invocation;
}

std::vector<std::string> command_line_words(int argc, char** argv) {
  CLI::App app;
  char** words = app.ensure_utf8(argv);
  return {words + std::min(argc, 1), words + argc};
}

}  // namespace orrery::cli
