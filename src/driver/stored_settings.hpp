#pragma once

#include "core/settings.hpp"

namespace orrery {

// A file's settings were chosen for one another, and on one machine. Removes those that do not suit the
// overrides or this machine, so that they are chosen afresh. Returns what to tell the user.
std::vector<std::string> drop_unsuited_settings(SettingsText& stored, const SettingsText& overrides);

}  // namespace orrery
