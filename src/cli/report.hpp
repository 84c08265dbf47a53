#pragma once

// Results, on standard output.

#include <nlohmann/json.hpp>

#include "core/vec3.hpp"

namespace orrery::cli {

using Json = nlohmann::ordered_json;

inline Json json_of(Vec3d vector) { return {vector.x, vector.y, vector.z}; }

// A number that is not finite comes out as null.
void print_json(const Json& value);

// An object as one "key  value" line for each member, for people to read.
void print_members(const Json& object, std::string_view indent = {});

}  // namespace orrery::cli
