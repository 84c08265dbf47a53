#pragma once

#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "io/formats.hpp"
#include "io/made_files.hpp"
#include "support/environment.hpp"

namespace orrery::test {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinRel;

// Under a name that says nothing of the format.
inline FileContents read_bytes(std::string_view bytes, const SourceSettings& settings = {}) {
  const ScratchFolder folder;
  return read_snapshot(folder.write("input", bytes), settings);
}

inline std::string joined(const Notes& notes) {
  std::string text;
  for (const std::string& note : notes) text += note + "\n";
  return text;
}

template <class T>
std::vector<T> column_of(const Snapshot& bodies, std::string_view name) {
  const auto found =
      std::ranges::find_if(bodies.extra, [&](const auto& one) { return one.info.name == name; });
  REQUIRE(found != bodies.extra.end());
  return std::get<std::vector<T>>(found->values);
}

inline void check_same_state(const Snapshot& found, const Snapshot& expected) {
  CHECK(found.mass == expected.mass);
  CHECK((found.position == expected.position));
  CHECK((found.velocity == expected.velocity));
}

}  // namespace orrery::test
