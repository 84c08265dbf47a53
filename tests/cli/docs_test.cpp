// Runs every orrery command that the README and the docs show, page by page and in order. Options are added
// that make each quick, and an input that a page only names is made first.

#include <fmt/format.h>

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <regex>
#include <sstream>

#include "cli/program.hpp"
#include "core/text.hpp"
#include "exec/devices.hpp"
#include "io/made_files.hpp"
#include "scenes/scene_table.hpp"

namespace orrery::test {
namespace {

namespace fs = std::filesystem;

struct Page {
  std::vector<std::string> commands;  // without the program's name
  std::vector<std::string> scene_files;
};

std::vector<fs::path> page_paths() {
  std::vector<fs::path> paths;
  for (const fs::path& folder : {fs::path(ORRERY_CHECKOUT), fs::path(ORRERY_CHECKOUT) / "docs"}) {
    for (const auto& entry : fs::directory_iterator(folder)) {
      if (entry.path().extension() == ".md") paths.push_back(entry.path());
    }
  }
  std::ranges::sort(paths);
  return paths;
}

// Commands stand in fenced blocks. Those within a sentence are patterns, with names such as SOURCE.
Page read_page(const fs::path& path) {
  static const std::regex command(R"((?:\$ )?(?:orrery|build/orrery|\./run)(?: +([^#>|]*).*)?)");
  std::istringstream lines(std::regex_replace(read_text(path), std::regex(R"(\\\n)"), " "));
  Page page;
  std::optional<std::string> language;
  for (std::string line; std::getline(lines, line);) {
    const std::string text(trim(line));
    std::smatch match;
    if (text.starts_with("```")) {
      language = language ? std::nullopt : std::optional(text.substr(3));
      if (language == "toml") page.scene_files.emplace_back();
    } else if (language == "toml") {
      page.scene_files.back() += line + '\n';
    } else if (language && std::regex_match(text, match, command)) {
      page.commands.push_back(match[1]);
    }
  }
  return page;
}

void make_inputs(const Workplace& here, const Page& page, const std::vector<std::string>& words) {
  size_t end = 1;
  while (end < words.size() && !words[end].starts_with("--")) ++end;
  if (words[0] == "convert") --end;
  for (size_t i = 1; i < end; ++i) {
    const std::string& name = words[i];
    const bool is_toml = name.ends_with(".toml");
    if (here.has(name) || (!is_toml && (is_scene(name) || name.find_first_of("./_") == std::string::npos)))
      continue;
    fs::create_directories((here / name).parent_path());
    if (name.ends_with('/')) {
      here.run(fmt::format("run plummer --n 200 --until 0.1 --every 0.1 --out {}run.hdf5", name));
    } else if (is_toml) {
      REQUIRE_FALSE(page.scene_files.empty());
      here.write(name, page.scene_files.front());
    } else if (end > 2) {
      const std::string table =
          horizons_file({.target = i == 1 ? "Sun (10)" : fmt::format("Moon{0} ({0})", i)});
      here.write(name, std::regex_replace(table, std::regex("X =-1"), fmt::format("X =-{}", i)));
    } else {
      here.write(name, "mass,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n0.001,1,0,0,0,1,0\n");
    }
  }
}

std::string options_for_haste(const std::string& command, const std::string& line) {
  if (command == "list" || command == "devices" || line.find("--help") != std::string::npos) return "";
  if (command == "run") return " --n 200 --steps 2";
  if (command == "view") return " --n 200 --frames 1";
  if (command == "render" || line.find("--render") != std::string::npos) {
    return std::string(" --n 200 --size 64x36") +
           (line.find(".mp4") == std::string::npos ? "" : " --seconds 0.1");
  }
  return " --n 200";
}

// What a command may want that this machine need not have.
std::optional<std::string> lack_behind(const Outcome& outcome) {
  if (outcome.exit_code != 1) return {};
  if (gpu_survey().gpus.empty() && outcome.says("cannot use a GPU")) return "a GPU";
  if (outcome.says("needs ffmpeg")) return "ffmpeg";
  if (outcome.says("ORRERY_WINDOW")) return "orrery-view";
  if (std::getenv("DISPLAY") == nullptr && outcome.says("display")) return "a display";
  return {};
}

TEST_CASE("the commands in the docs work") {
  const fs::path path = GENERATE(from_range(page_paths()));
  const Page page = read_page(path);
  const Workplace here;
  std::string skipped;
  for (const std::string& shown : page.commands) {
    const std::string line = shown.empty() || shown.starts_with("--") ? "view " + shown : shown;
    const std::vector<std::string> words = split_words(line);
    make_inputs(here, page, words);
    const Outcome outcome = here.attempt(line + options_for_haste(words[0], line));
    CAPTURE(path, line, outcome.err);
    if (const auto lack = lack_behind(outcome)) {
      skipped += fmt::format("\n`orrery {}` needs {}", line, *lack);
    } else {
      CHECK(outcome.exit_code == 0);
    }
  }
  if (path.filename() == "command-line.md") CHECK(page.commands.size() >= 5);
  if (!skipped.empty()) SKIP(path.filename() << skipped);
}

}  // namespace
}  // namespace orrery::test
