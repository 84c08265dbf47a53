#pragma once

// Bodies from a binary file's arrays, which are told apart by their names as a table's columns are.

#include "core/source_settings.hpp"
#include "io/file_contents.hpp"

namespace orrery {

// One array with a row for each body, as its columns: none of them holds vectors.
struct NamedArray {
  std::string name;  // may be empty, if the order of the columns has to tell
  std::vector<ExtraColumn> columns;
};

size_t row_count(const NamedArray& array);

void bodies_from_arrays(std::vector<NamedArray> arrays, const SourceSettings& settings,
                        FileContents& contents);

}  // namespace orrery
