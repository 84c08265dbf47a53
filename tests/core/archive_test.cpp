#include "core/archive.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "core/error.hpp"

using namespace orrery;
using Catch::Matchers::ContainsSubstring;

namespace {

template <int64_t kNumber>
struct State {
  int64_t count = 0;
  std::vector<Vec3d> places;
  SettingsText settings;
  double added_later = -1;

  static constexpr int64_t kVersion = kNumber;
  template <class Self, class Field>
  static void visit(Self& self, Field& field) {
    field("count", self.count);
    field("places", self.places);
    field("settings", self.settings);
    if (field.version() >= 2) field("added_later", self.added_later);
  }
};

Archive archive_of_version_1() {
  Archive archive;
  archive.put("state", State<1>{(int64_t{1} << 60) + 1, {{1, 2, 3}}, {{"dt", "0.1"}}});
  return archive;
}

}  // namespace

TEST_CASE("An archive gives back what was put, to a later version too", "[sanitize]") {
  Archive archive = archive_of_version_1();
  const State<2> state = archive.take<State<2>>("state").value();
  CHECK(state.count == (int64_t{1} << 60) + 1);
  CHECK(state.places == std::vector<Vec3d>{{1, 2, 3}});
  CHECK(state.settings == SettingsText{{"dt", "0.1"}});
  CHECK(state.added_later == -1);
  CHECK_FALSE(archive.get<State<2>>("state"));
}

TEST_CASE("An archive drops nothing in silence", "[sanitize]") {
  Archive archive = archive_of_version_1();
  Archive::Section& section = archive.sections["state"];
  const char* message = "";
  SECTION("a missing field") { section.fields.erase("count"), message = "lacks count"; }
  SECTION("a field left over") { section.fields["spin"] = std::vector{1.0}, message = "unknown field, spin"; }
  SECTION("another type") {
    section.fields["count"] = std::vector{1.0}, message = "count has the wrong type";
  }
  SECTION("a cut list") { section.fields["places"] = std::vector{1.0}, message = "places is not a list"; }
  SECTION("a later version") { section.version = 2, message = "update Orrery"; }
  CHECK_THROWS_WITH(archive.get<State<1>>("state"), ContainsSubstring(message));
}

TEST_CASE("An error keeps its code and suggestions in any context, and each interface spells them") {
  const Error error =
      Error(ErrorCode::UnitsNeeded, "it is too fast",
            {{"It fits", "units", "si"}, {"It fits", "units", "solar"}, {"Or set", "softening"}})
          .within("--units.csv");
  CHECK(error.code() == ErrorCode::UnitsNeeded);
  CHECK(error.what() ==
        std::string("--units.csv: it is too fast. It fits units=si or units=solar. Or set softening."));
  CHECK(error.describe([](const Suggestion& setting) { return "<" + setting.value + ">"; }) ==
        "--units.csv: it is too fast. It fits <si> or <solar>. Or set <>.");
}
