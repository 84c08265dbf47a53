#pragma once

// Steps that several commands take, each telling the user what was decided.

#include "cli/command.hpp"
#include "driver/source.hpp"
#include "sim/planning/plan.hpp"

namespace orrery::cli {

// Loads the sources and says their notes.
Source load_and_tell(std::span<const std::string> names, const SettingsText& overrides);

// For commands that work on bodies which `run` would refuse.
void warn_of_obstacle(const Source& source);

// Says each choice with its reason.
void tell_plan(const Plan& plan);

}  // namespace orrery::cli
