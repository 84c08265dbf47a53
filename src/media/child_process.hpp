#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace orrery {

// A program that reads what we write. It is started without a shell, and out of the reach of Ctrl-C, so that
// it ends only when its input does.
class ChildProcess {
 public:
  // What it prints goes to the file `log`. Throws an Error if it cannot be started.
  ChildProcess(const std::filesystem::path& program, const std::vector<std::string>& arguments,
               const std::filesystem::path& log);
  ChildProcess(const ChildProcess&) = delete;
  ~ChildProcess() { finish(); }

  // False if it no longer reads.
  bool write(std::span<const uint8_t> bytes);
  // Ends its input and waits for it. True if it succeeded.
  bool finish();

 private:
  intptr_t process_ = 0;
  intptr_t input_ = 0;
  bool is_running_ = true;
  bool succeeded_ = false;
};

// In `first_folder`, or else on the PATH. Empty if it is in neither.
std::filesystem::path find_program(const std::string& name, const std::filesystem::path& first_folder);

}  // namespace orrery
