#include "cli/commands.hpp"
#include "core/error.hpp"

namespace orrery::cli {

void view_command(const Invocation& /*invocation*/) { throw Error("this command is not written yet"); }

}  // namespace orrery::cli
