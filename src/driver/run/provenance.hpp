#pragma once

#include <filesystem>
#include <optional>

#include "core/archive.hpp"
#include "driver/run/schedule.hpp"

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
  // The ids, names and other columns of the source that the command named.
  Fingerprint labels;

  // The snapshot from which `every` counts: the start, unless the run added to an earlier series.
  int64_t first_number = 0;
  double first_time = 0;
  int64_t bodies = 0;  // in this checkpoint; zero if the file is too old to say

  double every = 0;           // the time between its numbered snapshots, if it writes any
  std::string out_extension;  // night.csv and night.hdf5 give their checkpoints the same names
  Stage stage = Stage::Unknown;

  Schedule schedule() const { return {first_time, every, first_number}; }
  bool has_lost_bodies() const {
    return bodies > 0 && !start.sums.empty() && static_cast<double>(bodies) < start.sums.front();
  }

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
