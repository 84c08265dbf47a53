#pragma once

#include <filesystem>
#include <optional>

#include "core/archive.hpp"

namespace orrery {

struct Source;

// Enough of a state to know it again.
struct Fingerprint {
  double time = 0;
  std::vector<double> sums;  // empty if the file is too old to have them

  // Allows for rounding, since another machine may generate a scene with other last bits.
  bool matches(const Fingerprint& other) const;
};

// Which run a checkpoint belongs to. It travels in the restart state.
struct Provenance {
  enum class Stage { Unknown, Numbered, Unfinished, Finished };

  // The bodies that the run began with, however often it has been continued since.
  Fingerprint start;
  // The bodies from which it has had its present settings.
  Fingerprint branch;

  double every = 0;           // the time between its numbered snapshots, if it writes any
  std::string out_extension;  // night.csv and night.hdf5 give their checkpoints the same names
  Stage stage = Stage::Unknown;

  // That of a run which starts or goes on from the source.
  static Provenance of_run_from(const Source& source);
  static std::optional<Provenance> stored_in(const Archive& archive);
  void store(Archive& archive) const;
  static void remove_from(Archive& archive);
};

// What a file says of its run, read without the bodies.
struct RunOutline {
  double time = 0;
  Provenance provenance;

  // Empty unless it is a readable checkpoint that a run wrote.
  static std::optional<RunOutline> of(const std::filesystem::path& path);
};

}  // namespace orrery
