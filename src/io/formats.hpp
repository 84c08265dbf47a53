#pragma once

#include <filesystem>
#include <span>

#include "core/source_settings.hpp"
#include "io/file_contents.hpp"

namespace orrery {

class AtomicFile;
class InputFile;

struct Format {
  std::string_view name;
  std::string_view description;
  std::string_view extensions;  // that choose it for writing, space-separated; empty if it is only read
  Units convention;             // when neither the file nor the user states units
  bool is_checkpoint = false;   // keeps the restart state
  bool keeps_settings = false;
  bool is_special_table = false;  // text that the user may have read as a plain table, by naming its columns

  bool (*recognises)(const InputFile&) = nullptr;
  void (*read)(InputFile&, const SourceSettings&, FileContents&) = nullptr;
  Notes (*write)(const Snapshot&, AtomicFile&) = nullptr;
};

std::span<const Format> format_table();

// Finds the format from the content, and checks the bodies. The first note says which units were taken, and
// why. An Error names the file.
FileContents read_snapshot(const std::filesystem::path& path, const SourceSettings& settings = {});

// One file, or several Horizons tables as one system.
FileContents read_snapshots(std::span<const std::filesystem::path> paths,
                            const SourceSettings& settings = {});

// Call before simulating a file. Throws its obstacle, such as a guess at the units that is physically absurd.
void require_runnable(const FileContents& contents);

// The format that the extension asks for. Throws a UsageError.
const Format& output_format(const std::filesystem::path& path);

// Writes the whole file or none of it. The notes say what the format changed or could not hold.
// Any thread may call it.
Notes write_snapshot(const std::filesystem::path& path, const Snapshot& snapshot, bool overwrite);

}  // namespace orrery
