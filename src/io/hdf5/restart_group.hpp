#pragma once

// A snapshot's restart state, under /Orrery/Restart: a group for each section, and a dataset for each field.

#include "io/hdf5/hdf5_objects.hpp"

namespace orrery::hdf5 {

void write_restart_group(Group& own, const Archive& archive);

// Needs the snapshot's settings and units to be read already. Sections other than `only` may be left out.
void read_restart_group(const Group& own, Snapshot& snapshot, std::string_view only = {});

// Format version 1 kept lists of numbers, whose meaning went by their place.
using Version1Restart = std::map<std::string, std::vector<double>>;
Archive migrate_restart(Version1Restart lists, const SettingsText& settings);

}  // namespace orrery::hdf5
