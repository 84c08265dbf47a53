#pragma once

#include <span>

#include "core/settings.hpp"

namespace orrery {

// What a SOURCE gives: the bodies, and the settings to run and draw them with.
struct Source {
  std::string name;    // as the user gave it
  std::string format;  // a format's name, or "scene"
  Snapshot snapshot;
  Settings settings;               // the defaults, then the snapshot's own, then the overrides
  std::vector<std::string> notes;  // for the user to read
};

// Loads a scene's name, a scene file or a particle file. Quantities in `overrides` may carry a unit.
Source load_source(const std::string& name, const SettingsText& overrides = {});

// The same, or several Horizons tables as one system.
Source load_sources(std::span<const std::string> names, const SettingsText& overrides = {});

// Throws an Error if the source can be described but must not be set in motion as it is: where its units are
// a guess that is physically absurd, the message asks for them.
void require_runnable(const Source& source);

}  // namespace orrery
