#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <reproc++/reproc.hpp>

#include "core/snapshot.hpp"
#include "support/environment.hpp"

namespace orrery::test {

struct Outcome {
  int exit_code = 0;  // minus the signal, if one ended it
  std::string out;
  std::string err;

  bool says(std::string_view text) const { return err.find(text) != std::string::npos; }
};

struct Conditions {
  std::optional<uint64_t> largest_file;
  std::vector<std::string> environment;  // in place of ours, unless it is empty
  bool leads_a_group = false;            // as a shell's job does
};

// As a shell would.
std::vector<std::string> split_words(const std::string& line);

// The real orrery, started in a folder: the one built here, unless the variable ORRERY_PROGRAM names another.
class Program {
 public:
  Program(const ScratchFolder& folder, const std::string& line, const Conditions& conditions = {});
  Program(const Program&) = delete;

  void send(int signal) const;
  // As a terminal sends Ctrl-C.
  void send_to_group(int signal) const;
  // Returns once it has said `text`, or ended.
  void wait_until_it_says(std::string_view text);
  bool has_ended();
  Outcome wait();

 private:
  bool ends_within(reproc::milliseconds time);

  ScratchFolder streams_;
  reproc::process process_;
  int id_ = 0;
  std::optional<int> status_;
};

// A folder to run orrery in.
class Workplace : public ScratchFolder {
 public:
  Outcome attempt(const std::string& line) const { return Program(*this, line).wait(); }
  // Fails the test unless the command succeeds.
  Outcome run(const std::string& line) const;
  nlohmann::json json(const std::string& line) const;

  Snapshot read(const std::string& name) const;
  std::string text(const std::string& name) const { return read_text(*this / name); }
  // The numbers of a CSV file, without its header.
  std::vector<std::vector<double>> table(const std::string& name) const;
  std::vector<std::string> files() const;
  bool has(const std::string& name) const { return std::filesystem::exists(*this / name); }
};

// Skips the test case where there is no orrery-view, or no ffmpeg.
void require_able_to_write(const std::string& out);

bool same_bits(const Snapshot& a, const Snapshot& b);

}  // namespace orrery::test
