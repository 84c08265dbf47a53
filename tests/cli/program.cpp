#include "cli/program.hpp"

#include <wordexp.h>

#include <catch2/catch_test_macros.hpp>
#include <csignal>
#include <sstream>

#include "io/formats.hpp"

namespace orrery::test {

std::vector<std::string> split_words(const std::string& line) {
  wordexp_t split{};
  INFO(line);
  REQUIRE(wordexp(line.c_str(), &split, WRDE_NOCMD) == 0);
  std::vector<std::string> words(split.we_wordv, split.we_wordv + split.we_wordc);
  wordfree(&split);
  return words;
}

Program::Program(const ScratchFolder& folder, const std::string& line, const Conditions& conditions) {
  // reproc sets no limits or process groups. Each of these programs does, and becomes the next.
  std::vector<std::string> words;
  if (conditions.largest_file) words = {"prlimit", "--fsize=" + std::to_string(*conditions.largest_file)};
  if (conditions.leads_a_group) words.emplace_back("setsid");
  if (!conditions.environment.empty()) {
    words.insert(words.end(), {"env", "-i"});
    words.insert(words.end(), conditions.environment.begin(), conditions.environment.end());
  }
  const char* elsewhere = std::getenv("ORRERY_PROGRAM");
  words.emplace_back(elsewhere != nullptr ? elsewhere : ORRERY_PROGRAM);
  for (std::string& word : split_words(line)) words.push_back(std::move(word));

  const std::filesystem::path out = streams_ / "out", err = streams_ / "err";
  reproc::options options;
  options.working_directory = folder.path().c_str();
  options.redirect.in.type = reproc::redirect::discard;
  options.redirect.out.path = out.c_str();
  options.redirect.err.path = err.c_str();
  options.stop.first = {reproc::stop::kill, reproc::infinite};
  REQUIRE(process_.start(words, options) == std::error_code());
  id_ = process_.pid().first;
}

void Program::send(int signal) const {
  if (!status_) kill(id_, signal);
}

void Program::send_to_group(int signal) const {
  if (!status_) REQUIRE(killpg(id_, signal) == 0);
}

bool Program::ends_within(reproc::milliseconds time) {
  const auto [status, error] = process_.wait(time);
  if (!error) status_ = status;
  return status_.has_value();
}

bool Program::has_ended() { return ends_within(reproc::milliseconds(0)); }

void Program::wait_until_it_says(std::string_view text) {
  while (read_text(streams_ / "err").find(text) == std::string::npos) {
    if (ends_within(reproc::milliseconds(1))) return;
  }
}

Outcome Program::wait() {
  REQUIRE(ends_within(reproc::infinite));
  // reproc tells of a signal as a shell does.
  constexpr int kSignalled = 128;
  const int status = status_.value_or(0);
  return {status > kSignalled ? kSignalled - status : status, read_text(streams_ / "out"),
          read_text(streams_ / "err")};
}

Outcome Workplace::run(const std::string& line) const {
  Outcome outcome = attempt(line);
  INFO("orrery " << line << "\n" << outcome.err);
  REQUIRE(outcome.exit_code == 0);
  return outcome;
}

nlohmann::json Workplace::json(const std::string& line) const {
  return nlohmann::json::parse(run(line + " --json").out);
}

Snapshot Workplace::read(const std::string& name) const { return read_snapshot(*this / name).snapshot; }

std::vector<std::vector<double>> Workplace::table(const std::string& name) const {
  std::istringstream lines(text(name));
  std::vector<std::vector<double>> rows;
  std::string line;
  for (std::getline(lines, line); std::getline(lines, line);) {
    std::istringstream cells(line);
    rows.emplace_back();
    for (std::string cell; std::getline(cells, cell, ',');) rows.back().push_back(std::stod(cell));
  }
  return rows;
}

std::vector<std::string> Workplace::files() const {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(path()))
    names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

void require_able_to_write(const std::string& out) {
  const Outcome outcome = Workplace().attempt("render no/such.csv --size 0x0 --out " + out);
  if (outcome.exit_code == 1) SKIP(outcome.err);
}

bool same_bits(const Snapshot& a, const Snapshot& b) {
  return a.time == b.time && a.mass == b.mass && a.position == b.position && a.velocity == b.velocity &&
         a.id == b.id;
}

}  // namespace orrery::test
