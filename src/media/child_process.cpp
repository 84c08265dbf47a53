#include "media/child_process.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <utility>

#include "core/error.hpp"
#include "core/text.hpp"

#ifdef _WIN32
#include <windows.h>
#else
#include <fcntl.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

namespace orrery {

namespace fs = std::filesystem;

#ifdef _WIN32

constexpr std::string_view kPathSeparator = ";";
constexpr const char* kProgramExtension = ".exe";

ChildProcess::ChildProcess(const fs::path& program, const std::vector<std::string>& arguments,
                           const fs::path& log) {
  // No Windows path holds a quote, and no argument here ends with a backslash.
  std::wstring line = L'"' + program.wstring() + L'"';
  for (const std::string& argument : arguments) line += L" \"" + fs::path(argument).wstring() + L'"';
  SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
  HANDLE theirs = nullptr, ours = nullptr;
  if (!CreatePipe(&theirs, &ours, &inherited, 0)) throw Error("cannot make a pipe");
  SetHandleInformation(ours, HANDLE_FLAG_INHERIT, 0);
  HANDLE output = CreateFileW(log.c_str(), GENERIC_WRITE, FILE_SHARE_READ | FILE_SHARE_WRITE, &inherited,
                              OPEN_ALWAYS, 0, nullptr);
  STARTUPINFOW startup{.cb = sizeof startup,
                       .dwFlags = STARTF_USESTDHANDLES,
                       .hStdInput = theirs,
                       .hStdOutput = output,
                       .hStdError = output};
  PROCESS_INFORMATION child{};
  const bool started =
      CreateProcessW(program.c_str(), line.data(), nullptr, nullptr, TRUE,
                     CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW, nullptr, nullptr, &startup, &child);
  for (HANDLE handle : {theirs, output, started ? child.hThread : ours}) CloseHandle(handle);
  if (!started) throw Error(fmt::format("cannot start {}", program.string()));
  process_ = reinterpret_cast<intptr_t>(child.hProcess);
  input_ = reinterpret_cast<intptr_t>(ours);
}

bool ChildProcess::write(std::span<const uint8_t> bytes) {
  DWORD written = 0;
  return is_running_ && WriteFile(reinterpret_cast<HANDLE>(input_), bytes.data(),
                                  static_cast<DWORD>(bytes.size()), &written, nullptr);
}

bool ChildProcess::finish() {
  if (!std::exchange(is_running_, false)) return succeeded_;
  const auto process = reinterpret_cast<HANDLE>(process_);
  CloseHandle(reinterpret_cast<HANDLE>(input_));
  WaitForSingleObject(process, INFINITE);
  DWORD exit_code = 1;
  GetExitCodeProcess(process, &exit_code);
  CloseHandle(process);
  return succeeded_ = exit_code == 0;
}

#else

constexpr std::string_view kPathSeparator = ":";
constexpr const char* kProgramExtension = "";

ChildProcess::ChildProcess(const fs::path& program, const std::vector<std::string>& arguments,
                           const fs::path& log) {
  std::vector<char*> argv{const_cast<char*>(program.c_str())};
  for (const std::string& argument : arguments) argv.push_back(const_cast<char*>(argument.c_str()));
  argv.push_back(nullptr);

  // Unlike a pipe, a socket can be written to with no SIGPIPE if its reader has gone.
  int ends[2] = {};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) throw Error("cannot make a pipe");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[0], STDIN_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, log.c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  pid_t process = 0;
  const int failure = posix_spawn(&process, argv[0], &actions, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[0]);
  if (failure != 0) {
    close(ends[1]);
    throw Error(
        fmt::format("cannot start {}: {}", program.string(), std::generic_category().message(failure)));
  }
  process_ = process;
  input_ = ends[1];
}

bool ChildProcess::write(std::span<const uint8_t> bytes) {
  while (is_running_ && !bytes.empty()) {
    const ssize_t sent = send(static_cast<int>(input_), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    if (sent > 0) bytes = bytes.subspan(sent);
  }
  return is_running_;
}

bool ChildProcess::finish() {
  if (!std::exchange(is_running_, false)) return succeeded_;
  close(static_cast<int>(input_));
  int status = -1;
  while (waitpid(static_cast<pid_t>(process_), &status, 0) < 0 && errno == EINTR) {
  }
  return succeeded_ = status == 0;
}

#endif

fs::path find_program(const std::string& name, const fs::path& first_folder) {
  std::vector<fs::path> folders{first_folder};
  const char* variable = std::getenv("PATH");
  for (std::string_view rest = variable != nullptr ? variable : ""; !rest.empty();) {
    folders.emplace_back(take_until(rest, kPathSeparator));
  }
  for (const fs::path& folder : folders) {
    std::error_code unreadable;
    fs::path program = folder / (name + kProgramExtension);
    if (!folder.empty() && fs::is_regular_file(program, unreadable)) return program;
  }
  return {};
}

}  // namespace orrery
