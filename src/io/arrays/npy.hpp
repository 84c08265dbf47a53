#pragma once

#include "io/arrays/named_arrays.hpp"

namespace orrery {

inline constexpr std::string_view kNpyMagic = "\x93NUMPY";

// The bytes of an .npy file: one array called `name`, or one for each field of its records. A single value
// is an array of one row. Empty if it has too many dimensions or a type that holds no bodies' data.
std::vector<NamedArray> parse_npy(std::string_view bytes, const std::string& name);

}  // namespace orrery
