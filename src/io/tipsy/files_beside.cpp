#include "io/tipsy/files_beside.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <zlib.h>

#include <set>

#include "core/simulation_settings.hpp"
#include "core/text.hpp"
#include "io/atomic_file.hpp"
#include "io/text/cells.hpp"
#include "io/text/lines.hpp"

namespace orrery::tipsy {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMostParameterFiles = 100;

// Lines of "key = value", with comments after #.
std::map<std::string, std::string> read_pairs(const fs::path& path) {
  const InputFile file(path);
  std::map<std::string, std::string> pairs;
  for (Line line : first_lines(file)) {
    std::string_view value = take_until(line.text, "#");
    const std::string_view key = trim(take_until(value, "="));
    if (!key.empty()) pairs[std::string(key)] = trim(value);
  }
  return pairs;
}

// Outputs are named as achOutName, a dot and the number of the step. Each code has its own default.
bool names_file(const ParameterFile& parameters, const fs::path& tipsy) {
  const auto named = [&](const char* key) {
    std::string name = parameters.values.contains(key) ? parameters.values.at(key) : "";
    std::erase(name, '"');
    return fs::path(name).filename();
  };
  return named("achInFile") == tipsy.filename() ||
         (parameters.values.contains("achOutName")
              ? named("achOutName") == tipsy.stem()
              : is_one_of(tipsy.stem().string(), "pargrav gasoline pkdgrav"));
}

std::string digest_of(std::string_view head) {
  return fmt::to_string(
      crc32(0, reinterpret_cast<const Bytef*>(head.data()), static_cast<uInt>(head.size())));
}

// Masses in the text of a setting, as in "point(mass=2)", are multiplied by G like those of the bodies.
std::string with_scaled_masses(std::string_view text, double g) {
  std::string scaled;
  for (size_t at = 0; (at = text.find('=')) != std::string_view::npos;) {
    const bool is_mass = trim(text.substr(0, at)).ends_with("mass");
    scaled += text.substr(0, at + 1);
    text.remove_prefix(at + 1);
    const std::string_view value = text.substr(0, text.find_first_of(",)"));
    if (const auto number = parse_number(trim(value)); is_mass && number) {
      scaled += fmt::to_string(*number * g);
      text.remove_prefix(value.size());
    }
  }
  scaled += text;
  std::ranges::replace_if(scaled, [](char letter) { return letter == '\n' || letter == '\r'; }, ' ');
  return scaled;
}

}  // namespace

std::optional<double> ParameterFile::number(const std::string& key) const {
  return values.contains(key) ? parse_number(values.at(key)) : std::nullopt;
}

std::optional<ParameterFile> find_parameter_file(const fs::path& tipsy) {
  std::set<fs::path> paths;
  std::error_code unreadable;
  for (const auto& entry : fs::directory_iterator(fs::absolute(tipsy).parent_path(), unreadable)) {
    if (entry.path().extension() == ".param" && paths.size() < kMostParameterFiles)
      paths.insert(entry.path());
  }
  std::optional<ParameterFile> by_stem;
  for (const fs::path& path : paths) {
    try {
      ParameterFile parameters{path.filename().string(), read_pairs(path)};
      if (names_file(parameters, tipsy)) return parameters;
      // GADGET's parameter files have the same extension, and no equals signs.
      const bool has_values =
          std::ranges::any_of(parameters.values, [](const auto& pair) { return !pair.second.empty(); });
      if (path.stem() == tipsy.stem() && has_values) by_stem = std::move(parameters);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): an unreadable file says nothing of this one
    }
  }
  return by_stem;
}

// No dot follows the Tipsy file's name, since yt and pynbody take every such file for an array.
fs::path forces_path(fs::path tipsy) { return tipsy += "-orrery.txt"; }

bool is_numerical_setting(std::string_view name) {
  return is_one_of(name, "device threads solver precision force_error block_size integrator dt accuracy");
}

void write_forces(const fs::path& tipsy, std::string_view head, const Snapshot& snapshot, Notes& notes) {
  Units units = snapshot.units_are_doubtful ? Units{} : snapshot.units;
  const double g = units.gravitational_constant();
  units.mass_in_kg /= g;
  std::string text;
  std::vector<std::string_view> names;
  for (const Parameter& parameter : SimulationSettings().parameters()) {
    const auto found = snapshot.settings.find(parameter.name);
    if (found == snapshot.settings.end() || is_numerical_setting(parameter.name) ||
        parameter.name == "softening")
      continue;
    std::string value = with_scaled_masses(found->second, g);
    if (const auto mass = parse_number(value); mass && parameter.dimension == Dimension::Mass)
      value = fmt::to_string(*mass * g);
    text += fmt::format("{} = {}\n", parameter.name, value);
    names.push_back(parameter.name);
  }
  const fs::path path = forces_path(tipsy);
  if (snapshot.units_are_doubtful) names.emplace_back("the doubt about its units");
  if (names.empty()) {
    std::error_code absent;
    fs::remove(path, absent);
    return;
  }
  write_file(
      path,
      fmt::format("# The forces of the Tipsy file of this name, for Orrery.\nchecksum = {}\nunits = {}\n{}",
                  digest_of(head), snapshot.units_are_doubtful ? "unknown" : units_text(units), text),
      true);
  notes.push_back(
      fmt::format("Tipsy has no place for {}, so keep {} beside it. Other programs do not read that file.",
                  fmt::join(names, ", "), path.filename().string()));
}

void read_forces(const fs::path& tipsy, std::string_view head, FileContents& contents) {
  const fs::path path = forces_path(tipsy);
  if (std::error_code absent; !fs::exists(path, absent)) return;
  const std::string name = path.filename().string();
  try {
    std::map<std::string, std::string> pairs = read_pairs(path);
    if (pairs["checksum"] != digest_of(head)) {
      contents.notes.push_back(
          fmt::format("The forces in {} are not used: it was written for other bodies.", name));
      return;
    }
    contents.snapshot.units_are_doubtful = pairs["units"] == "unknown";
    if (contents.units_origin == UnitsOrigin::File) contents.state_units(parse_units(pairs["units"]));
    for (const char* key : {"checksum", "units"}) pairs.erase(key);
    if (pairs.empty()) return;
    contents.snapshot.settings.insert(pairs.begin(), pairs.end());
  } catch (const Error& error) {
    throw error.within(name);
  }
  contents.notes.push_back(fmt::format("The run's forces are those in {}.", name));
}

}  // namespace orrery::tipsy
