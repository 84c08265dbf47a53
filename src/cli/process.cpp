#include "cli/process.hpp"

#include <fmt/format.h>

#include <csignal>
#include <cstdio>
#include <cstring>

#ifdef _WIN32
#include <io.h>
#include <windows.h>

#include <reproc++/reproc.hpp>
#else
#include <unistd.h>
#endif

namespace orrery::cli {
namespace {

WorkControl control;
std::atomic<bool> must_end{false};

void request_stop(int number) {
  must_end = true;
  control.stop_requested = true;
  // Schedulers send a signal more than once, and some systems forget a handler when they call it.
  std::signal(number, request_stop);
}

// What nohup or a shell has switched off stays off.
void stop_on(int number) {
  if (std::signal(number, request_stop) == SIG_IGN && number != SIGINT) std::signal(number, SIG_IGN);
}

}  // namespace

WorkControl& signal_control() { return control; }

bool end_pause() {
  control.stop_requested = false;
  return !must_end;
}

#ifdef _WIN32

void pause_on_signal() {}

bool errors_go_to_terminal() { return _isatty(_fileno(stderr)) != 0; }

WorkControl& stop_on_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGBREAK}) stop_on(number);
  return control;
}

std::filesystem::path own_executable() {
  std::wstring path(UNICODE_STRING_MAX_CHARS, L'\0');
  path.resize(GetModuleFileNameW(nullptr, path.data(), static_cast<DWORD>(path.size())));
  return path;
}

void become(const std::filesystem::path& program, const std::vector<std::string>& words) {
  // reproc takes UTF-8, and the words are in the system's code page.
  const auto utf8 = [](const std::filesystem::path& text) {
    const std::u8string bytes = text.u8string();
    return std::string(bytes.begin(), bytes.end());
  };
  std::vector<std::string> arguments{utf8(program)};
  for (const std::string& word : words) arguments.push_back(utf8(word));
  reproc::options options;
  options.redirect.parent = true;
  static reproc::process child;
  if (const std::error_code error = child.start(arguments, options))
    throw Error(fmt::format("cannot start {}: {}", program.string(), error.message()));
  // In its own process group the child gets no Ctrl-C. `terminate` sends it Ctrl-Break, on which it stops
  // too.
  SetConsoleCtrlHandler([](DWORD /*event*/) -> BOOL { return !child.terminate(); }, TRUE);
  const auto [exit_code, error] = child.wait(reproc::infinite);
  std::exit(error ? EXIT_FAILURE : exit_code);
}

#else

bool errors_go_to_terminal() { return isatty(STDERR_FILENO) != 0; }

WorkControl& stop_on_signals() {
  for (const int number : {SIGINT, SIGTERM, SIGHUP, SIGXCPU}) stop_on(number);
  // A limit on the size of files, or a closed pipe, then fails one write and not the whole process.
  for (const int number : {SIGXFSZ, SIGPIPE}) std::signal(number, SIG_IGN);
  return control;
}

void pause_on_signal() {
  struct sigaction action{};
  action.sa_handler = [](int /*number*/) { control.stop_requested = true; };
  action.sa_flags = SA_RESTART;
  sigaction(SIGUSR1, &action, nullptr);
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

void use_own_media() {
#ifdef __linux__
  std::error_code unreadable;
  const auto folder = std::filesystem::read_symlink("/proc/self/exe", unreadable).parent_path().parent_path();
  if (unreadable) return;
  const bool is_checkout = std::filesystem::exists(folder / "pixi.toml", unreadable);
  const std::filesystem::path media = folder / (is_checkout ? ".pixi/envs/media" : "lib/orrery/media");
  if (std::filesystem::exists(media, unreadable))
    setenv("ORRERY_MEDIA_PREFIX", media.c_str(), /*overwrite=*/0);
#endif
}

}  // namespace orrery::cli
