#pragma once

// Tipsy has no place for units or forces, so they come from files beside it.

#include <filesystem>

#include "io/file_contents.hpp"

namespace orrery::tipsy {

// What a parameter file of ChaNGa, Gasoline or PKDGRAV says.
struct ParameterFile {
  std::string name;
  std::map<std::string, std::string> values;

  std::optional<double> number(const std::string& key) const;
};

// The .param file in the same folder that names this file as its input or output, or has its stem.
std::optional<ParameterFile> find_parameter_file(const std::filesystem::path& tipsy);

std::filesystem::path forces_path(std::filesystem::path tipsy);

// Writes the settings that change the forces to NAME-orrery.txt, or removes that file if there are none.
// `head` is the start of the Tipsy file, by which the two are known to belong together.
void write_forces(const std::filesystem::path& tipsy, std::string_view head, const Snapshot& snapshot,
                  Notes& notes);
void read_forces(const std::filesystem::path& tipsy, std::string_view head, FileContents& contents);

// Whether a setting of the simulation only says how, or how exactly, the same forces are followed.
bool is_numerical_setting(std::string_view name);

}  // namespace orrery::tipsy
