// The entry point of both orrery and orrery-view.

#include <cstdio>
#include <new>

#include "cli/command_line.hpp"
#include "cli/console.hpp"
#include "cli/process.hpp"
#include "core/error.hpp"

namespace {

constexpr int kFailed = 1;
constexpr int kBadUsage = 2;

int fail(std::string_view message, int exit_code) {
  orrery::cli::say("orrery: " + std::string(message));
  return exit_code;
}

}  // namespace

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  using namespace orrery;
  try {
    cli::use_own_media();
    const auto invocation = cli::parse_command_line(cli::command_line_words(argc, argv));
    if (invocation) invocation->command->run(*invocation);
    if (std::fflush(stdout) != 0) throw Error("cannot write to standard output");
    return 0;
  } catch (const UsageError& error) {
    return fail(error.describe(cli::as_option), kBadUsage);
  } catch (const Error& error) {
    return fail(error.describe(cli::as_option), kFailed);
  } catch (const Cancelled&) {
    return fail("interrupted", kFailed);
  } catch (const std::bad_alloc&) {
    return fail("out of memory", kFailed);
  } catch (const std::exception& error) {
    return fail(error.what(), kFailed);
  }
}
