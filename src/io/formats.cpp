#include "io/formats.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "core/error.hpp"
#include "core/text.hpp"
#include "io/arrays/array_formats.hpp"
#include "io/atomic_file.hpp"
#include "io/gadget/gadget_binary.hpp"
#include "io/gadget/parts.hpp"
#include "io/hdf5/hdf5_format.hpp"
#include "io/input_file.hpp"
#include "io/orbits/orbit_formats.hpp"
#include "io/text/horizons.hpp"
#include "io/text/other_programs.hpp"
#include "io/text/text_format.hpp"
#include "io/tipsy/tipsy_format.hpp"
#include "io/unit_check.hpp"
#include "io/unsupported.hpp"

namespace orrery {
namespace {

// The first row that recognises a file reads it.
constexpr auto kFormats = std::to_array<Format>({
    {.name = "hdf5",
     .description = "HDF5 as GADGET-4, AREPO, GIZMO and SWIFT write it; Orrery's own checkpoints",
     .extensions = ".hdf5 .h5 .hdf",
     .convention = kGalacticUnits,
     .is_checkpoint = true,
     .keeps_settings = true,
     .recognises = is_hdf5,
     .read = read_hdf5,
     .write = write_hdf5},
    {.name = "nemo", .description = "NEMO's binary snapshots", .recognises = is_nemo, .read = read_nemo},
    {.name = "npy",
     .description = "A NumPy array, with a row or a record for each body",
     .recognises = is_npy,
     .read = read_npy},
    {.name = "npz", .description = "NumPy's archive of named arrays", .recognises = is_npz, .read = read_npz},
    {.name = "gadget1",
     .description = "GADGET's binary format 1",
     .convention = kGalacticUnits,
     .recognises = is_gadget1,
     .read = read_gadget},
    {.name = "gadget2",
     .description = "GADGET's binary format 2, with labelled blocks",
     .convention = kGalacticUnits,
     .recognises = is_gadget2,
     .read = read_gadget},
    {.name = "tipsy",
     .description = "Tipsy, standard or native",
     .extensions = ".tipsy .std .bin",
     .recognises = is_tipsy,
     .read = read_tipsy,
     .write = write_tipsy},
    {.name = "horizons",
     .description = "Tables of vectors or elements from JPL Horizons, one for each body",
     .recognises = is_horizons,
     .read = read_horizons},
    {.name = "mpcorb",
     .description = "Orbits in the Minor Planet Center's fixed columns",
     .recognises = is_mpcorb,
     .read = read_mpcorb},
    {.name = "petar",
     .description = "PeTar's text snapshots",
     .is_special_table = true,
     .recognises = is_petar,
     .read = read_petar},
    {.name = "nbody6",
     .description = "The single stars and binaries of NBODY6++, as text",
     .is_special_table = true,
     .recognises = is_nbody6,
     .read = read_nbody6},
    {.name = "princeton",
     .description = "The flat universes of Princeton's course",
     .is_special_table = true,
     .recognises = is_princeton,
     .read = read_princeton},
    {.name = "elements",
     .description = "A table of orbital elements, as from JPL's small-body database",
     .is_special_table = true,
     .recognises = is_element_table,
     .read = read_element_table},
    {.name = "csv",
     .description = "Columns separated by commas or semicolons",
     .extensions = ".csv",
     .keeps_settings = true,
     .recognises = is_csv,
     .read = read_text,
     .write = write_csv},
    {.name = "text",
     .description = "Columns separated by spaces or tabs",
     .recognises = is_text,
     .read = read_text},
});

const Format& input_format(const InputFile& file, const SourceSettings& settings) {
  refuse_unsupported(file);
  for (const Format& format : kFormats) {
    if (format.is_special_table && settings.columns != "auto") continue;
    if (format.recognises(file)) return format;
  }
  const std::string_view head = file.head();
  if (head.starts_with("\xff\xfe") || head.starts_with("\xfe\xff"))
    throw Error("it is UTF-16; save it as UTF-8");
  if (head.starts_with("\x1f\x8b") || head.starts_with("PK")) {
    throw Error("it is compressed or a spreadsheet; unpack it, or save it as CSV");
  }
  throw Error("it is not text, for it holds NUL bytes, and it has no whole HDF5, GADGET or Tipsy header");
}

void validate_extras(const Snapshot& bodies) {
  if (!std::isfinite(bodies.time)) throw Error("its time is not a finite number");
  for (const auto* lengths : {&bodies.radius, &bodies.softening}) {
    const auto bad = std::ranges::find_if(
        *lengths, [](double length) { return !(length >= 0) || !std::isfinite(length); });
    if (bad == lengths->end()) continue;
    throw Error(fmt::format("{} has a {} of {}", bodies.describe(bad - lengths->begin()),
                            lengths == &bodies.radius ? "radius" : "softening", *bad));
  }
}

void validate_orbits(const FileContents& contents) {
  for (size_t i = 0; i < contents.orbits.size(); ++i) {
    const StatedOrbit& orbit = contents.orbits[i];
    const auto require = [&](bool holds, std::string_view problem) {
      if (!holds) throw Error(fmt::format("{} has {}", contents.snapshot.describe(i), problem));
    };
    require(orbit.eccentricity >= 0, "a negative eccentricity");
    require(orbit.pericentre > 0, "a pericentre distance that is not above zero");
    require(std::isfinite(orbit.pericentre + orbit.eccentricity + orbit.inclination + orbit.node +
                          orbit.argument + orbit.phase + orbit.epoch),
            "an orbital element that is not a finite number");
  }
}

void settle_units(FileContents& contents, const Format& format, const std::optional<Units>& asked) {
  Units& units = contents.snapshot.units;
  std::string origin = "as the file states";
  if (contents.units_origin == UnitsOrigin::File) {
    if (asked && *asked != units) origin += "; the units that were set are not used";
  } else if (asked) {
    units = *asked;
    contents.units_origin = UnitsOrigin::User;
    if (contents.obstacle && contents.obstacle->code() == ErrorCode::UnitsNeeded) contents.obstacle.reset();
    origin = "as asked";
  } else if (!contents.evidence_for_units.empty()) {
    origin = fmt::format("since {}; set the units to change that", contents.evidence_for_units);
  } else {
    if (!contents.obstacle) contents.obstacle = doubt_about_units(contents.snapshot, contents.likely_units);
    if (!contents.obstacle && contents.snapshot.units_are_doubtful) {
      contents.obstacle =
          Error(ErrorCode::UnitsNeeded, "it was converted from a file whose units were not known",
                {{"Give its length, mass and velocity in", "units"},
                 {"To run it as it is, give", "units", units_text(units)}});
    }
    origin = fmt::format("the convention for {} files; set the units to change that", format.name);
  }
  contents.snapshot.units_are_doubtful =
      contents.units_origin == UnitsOrigin::Convention && contents.obstacle;
  contents.notes.insert(contents.notes.begin(), fmt::format("Units: {}, {}.", describe_units(units), origin));
}

}  // namespace

std::span<const Format> format_table() { return kFormats; }

FileContents read_snapshot(const std::filesystem::path& path, const SourceSettings& settings) {
  const auto asked = settings.units == "auto" ? std::nullopt : std::optional(parse_units(settings.units));
  try {
    InputFile file(first_part_if_missing(path));
    const Format& format = input_format(file, settings);
    FileContents contents{.format = format.name};
    contents.snapshot.units = format.convention;
    format.read(file, settings, contents);
    validate(contents.snapshot);
    validate_extras(contents.snapshot);
    validate_orbits(contents);
    settle_units(contents, format, asked);
    return contents;
  } catch (const Error& error) {
    throw error.within(path.string());
  }
}

FileContents read_snapshots(std::span<const std::filesystem::path> paths, const SourceSettings& settings) {
  if (paths.empty()) throw UsageError("name a file to read");
  FileContents system = read_snapshot(paths.front(), settings);
  const auto require_table = [](const FileContents& contents, const std::filesystem::path& path) {
    if (contents.format == "horizons") return;
    throw UsageError(
        fmt::format("only Horizons tables can be given several at once, and {} is {}. Name one part of a "
                    "snapshot in parts, or put files together in a scene file",
                    path.string(), contents.format));
  };
  for (const std::filesystem::path& path : paths.subspan(1)) {
    require_table(system, paths.front());
    const FileContents more = read_snapshot(path, settings);
    require_table(more, path);
    join_horizons(system, more);
  }
  return system;
}

void require_runnable(const FileContents& contents) {
  if (contents.obstacle) throw Error(*contents.obstacle);
  if (!contents.orbits.empty())
    throw Error("its bodies have orbital elements, and are not yet placed about a centre");
}

const Format& output_format(const std::filesystem::path& path) {
  const std::string extension = lower_case(path.extension().string());
  std::string known;
  for (const Format& format : kFormats) {
    if (is_one_of(extension, format.extensions)) return format;
    if (format.write) known += fmt::format(" {}", format.extensions);
  }
  throw UsageError(
      fmt::format("{}: the extension chooses the format, and must be one of{}", path.string(), known));
}

Notes write_snapshot(const std::filesystem::path& path, const Snapshot& snapshot, bool overwrite) {
  const Format& format = output_format(path);
  AtomicFile file(path, overwrite);
  Notes notes = format.write(snapshot, file);
  file.commit();
  return notes;
}

}  // namespace orrery
