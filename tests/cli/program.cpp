#include "cli/program.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

#include <catch2/catch_test_macros.hpp>
#include <csignal>
#include <sstream>
#include <thread>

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

Program::Program(const ScratchFolder& folder, const std::string& line, Conditions conditions) {
  const char* elsewhere = std::getenv("ORRERY_PROGRAM");
  std::vector<std::string> words{elsewhere != nullptr ? elsewhere : ORRERY_PROGRAM};
  for (std::string& word : split_words(line)) words.push_back(std::move(word));
  std::vector<char*> argv(words.size() + 1);
  std::ranges::transform(words, argv.begin(), [](std::string& word) { return word.data(); });
  const std::filesystem::path out = streams_ / "out", err = streams_ / "err";

  const rlimit limit{conditions.largest_file.value_or(0), conditions.largest_file.value_or(0)};
  char** environment = environ;
  if (!conditions.environment.empty()) {
    conditions.environment.push_back(nullptr);
    environment = const_cast<char**>(conditions.environment.data());
  }

  process_ = fork();
  if (process_ == 0) {
    dup2(creat(out.c_str(), 0600), STDOUT_FILENO);
    dup2(creat(err.c_str(), 0600), STDERR_FILENO);
    if (conditions.largest_file) setrlimit(RLIMIT_FSIZE, &limit);
    if (chdir(folder.path().c_str()) == 0) execve(argv[0], argv.data(), environment);
    _exit(127);
  }
  REQUIRE(process_ > 0);
}

Program::~Program() {
  if (status_) return;
  send(SIGKILL);
  waitpid(process_, nullptr, 0);
}

void Program::send(int signal) const {
  if (!status_) kill(process_, signal);
}

bool Program::has_ended() {
  int status = 0;
  if (!status_ && waitpid(process_, &status, WNOHANG) == process_) status_ = status;
  return status_.has_value();
}

void Program::wait_until_it_says(std::string_view text) {
  while (!has_ended() && read_text(streams_ / "err").find(text) == std::string::npos) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

Outcome Program::wait() {
  int status = status_.value_or(0);
  if (!status_) waitpid(process_, &status, 0);
  status_ = status;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read_text(streams_ / "out"),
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

bool same_bits(const Snapshot& a, const Snapshot& b) {
  return a.time == b.time && a.mass == b.mass && a.position == b.position && a.velocity == b.velocity &&
         a.id == b.id;
}

}  // namespace orrery::test
