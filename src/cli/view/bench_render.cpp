#include "cli/commands.hpp"
#include "core/error.hpp"

namespace orrery::cli {

void bench_render_command(const Invocation& /*invocation*/) {
  throw Error("this command is not written yet");
}

}  // namespace orrery::cli
