#pragma once

#include <span>

#include "core/settings.hpp"
#include "core/work_control.hpp"
#include "media/picture.hpp"

namespace orrery {

// What a SOURCE gives: the bodies, and the settings to run and draw them with.
struct Source {
  std::string name;    // as the user gave it
  std::string format;  // a format's name, "scene" or "picture"
  Origin origin;       // for a picture, that of the run which it shows
  Snapshot snapshot;
  Settings settings;               // the defaults, then the snapshot's own, then the overrides
  std::vector<std::string> notes;  // for the user to read
  std::optional<Error> obstacle;   // why the bodies can be described but not set in motion; empty if they can
};

// Loads a scene's name, a scene file, a particle file or one of Orrery's pictures. Quantities in `overrides`
// may carry a unit.
Source load_source(const std::string& name, const SettingsText& overrides = {});

// The same, or several Horizons tables as one system. A large picture is replayed, which `control` can watch
// and stop.
Source load_sources(std::span<const std::string> names, const SettingsText& overrides = {},
                    WorkControl* control = nullptr);

// Throws the obstacle, if there is one. For a guess at the units that is physically absurd, it asks for them.
void require_runnable(const Source& source);

}  // namespace orrery
