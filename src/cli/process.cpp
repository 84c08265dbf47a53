#include "cli/process.hpp"

#include <fmt/format.h>

#include <csignal>
#include <cstdio>
#include <cstring>

#ifdef _WIN32
#include <io.h>
#include <windows.h>
#else
#include <unistd.h>
#endif

namespace orrery::cli {
namespace {

WorkControl signal_control;

void request_stop(int number) {
  signal_control.stop_requested = true;
  // Schedulers send a signal more than once, and some systems forget a handler when they call it.
  std::signal(number, request_stop);
}

// What nohup or a shell has switched off stays off.
void stop_on(int number) {
  if (std::signal(number, request_stop) == SIG_IGN && number != SIGINT) std::signal(number, SIG_IGN);
}

}  // namespace

#ifdef _WIN32

bool errors_go_to_terminal() { return _isatty(_fileno(stderr)) != 0; }

WorkControl& stop_on_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGBREAK}) stop_on(number);
  return signal_control;
}

std::filesystem::path own_executable() {
  std::wstring path(UNICODE_STRING_MAX_CHARS, L'\0');
  path.resize(GetModuleFileNameW(nullptr, path.data(), static_cast<DWORD>(path.size())));
  return path;
}

void become(const std::filesystem::path& program, const std::vector<std::string>& /*words*/) {
  // A Windows command line is one string, so it is handed on as it came.
  STARTUPINFOW startup{.cb = sizeof startup};
  PROCESS_INFORMATION child{};
  if (!CreateProcessW(program.c_str(), GetCommandLineW(), nullptr, nullptr, TRUE, 0, nullptr, nullptr,
                      &startup, &child)) {
    throw Error(fmt::format("cannot start {}: error {}", program.string(), GetLastError()));
  }
  SetConsoleCtrlHandler(nullptr, TRUE);
  WaitForSingleObject(child.hProcess, INFINITE);
  DWORD exit_code = 1;
  GetExitCodeProcess(child.hProcess, &exit_code);
  std::exit(static_cast<int>(exit_code));
}

#else

bool errors_go_to_terminal() { return isatty(STDERR_FILENO) != 0; }

WorkControl& stop_on_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) stop_on(number);
  // A limit on the size of files, or a closed pipe, then fails one write and not the whole process.
  for (const int number : {SIGXFSZ, SIGPIPE}) std::signal(number, SIG_IGN);
  return signal_control;
}

std::filesystem::path own_executable() { return std::filesystem::read_symlink("/proc/self/exe"); }

void become(const std::filesystem::path& program, const std::vector<std::string>& words) {
  std::vector<char*> argv{const_cast<char*>(program.c_str())};
  for (const std::string& word : words) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  execv(program.c_str(), argv.data());
  throw Error(fmt::format("cannot start {}: {}", program.string(), std::strerror(errno)));
}

#endif

void use_media_of_checkout() {
#ifdef __linux__
  std::error_code unreadable;
  const auto folder = std::filesystem::read_symlink("/proc/self/exe", unreadable).parent_path().parent_path();
  const std::filesystem::path media = folder / ".pixi/envs/media";
  if (!unreadable && std::filesystem::exists(folder / "pixi.toml", unreadable))
    setenv("ORRERY_MEDIA_PREFIX", media.c_str(), /*overwrite=*/0);
#endif
}

}  // namespace orrery::cli
