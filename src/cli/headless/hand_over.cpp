// The view/ commands as orrery has them. It links no display or GL library, so that it starts on a cluster
// node, and leaves them to its sibling.

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/process.hpp"

namespace orrery::cli {
namespace {

[[noreturn]] void hand_over(const Invocation& invocation) {
  std::filesystem::path sibling = own_executable();
  sibling.replace_filename("orrery-view" + sibling.extension().string());
  if (!std::filesystem::exists(sibling)) {
    throw Error(fmt::format("{} needs {}, which is missing; it is built with ORRERY_WINDOW=ON",
                            invocation.command->name, sibling.string()));
  }
  become(sibling, invocation.words);
}

}  // namespace

void view_command(const Invocation& invocation) { hand_over(invocation); }
void render_command(const Invocation& invocation) { hand_over(invocation); }
void bench_render_command(const Invocation& invocation) { hand_over(invocation); }

}  // namespace orrery::cli
