#include "core/snapshot.hpp"

#include <catch2/catch_test_macros.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

using namespace orrery;
using Catch::Matchers::ContainsSubstring;

namespace {

const ColumnOf<double> kAge{{.name = "age", .dimension = Dimension::Time}};
const ColumnOf<std::string> kCatalog{{.name = "catalog"}};

Snapshot bodies_with_masses(std::initializer_list<double> masses) {
  Snapshot bodies;
  for (const double mass : masses) bodies.add(mass, {mass, 0, 0}, {});
  return bodies;
}

}  // namespace

// If each call searched all the ids, this would take minutes.
TEST_CASE("A million bodies can be added one by one, and each gets a new id") {
  Snapshot bodies = bodies_with_masses({1, 2});
  bodies.id = {70, 3};
  for (int k = 0; k < 1'000'000; ++k) bodies.add(1, {}, {});
  CHECK(bodies.id[2] == 71);
  CHECK(bodies.id.back() == 1'000'070);
  bodies.id.back() = 2;
  bodies.add(1, {}, {});
  CHECK(bodies.id.back() == 1'000'070);
}

TEST_CASE("Every column follows its bodies through appending, sorting and removing", "[sanitize]") {
  Snapshot bodies = bodies_with_masses({1, 2});
  bodies.column(kAge) = {10, 20};
  bodies.name = {"a", "b"};
  Snapshot others = bodies_with_masses({3});
  others.column(kCatalog) = {"HD 1"};
  others.radius = {0.5};
  bodies.append(others);
  keep_rows(bodies, std::vector<uint32_t>{2, 0});
  validate(bodies);
  CHECK(bodies.id == std::vector<uint64_t>{3, 1});
  CHECK(bodies.mass == std::vector<double>{3, 1});
  CHECK(bodies.position[0].x == 3);
  CHECK(bodies.name == std::vector<std::string>{"", "a"});
  CHECK(bodies.radius == std::vector<double>{0.5, 0});
  CHECK(bodies.column(kAge) == std::vector<double>{0, 10});
  CHECK(bodies.column(kCatalog) == std::vector<std::string>{"HD 1", ""});
}

TEST_CASE("A column of the wrong length, type or name is refused") {
  Snapshot bodies = bodies_with_masses({1, 2});
  bodies.column(kAge).push_back(1);
  CHECK_THROWS_WITH(validate(bodies), ContainsSubstring("'age' has 3 values for 2 bodies"));
  CHECK_THROWS_WITH(bodies.column(ColumnOf<int64_t>{{.name = "age"}}), ContainsSubstring("another type"));
  bodies.column(kAge);
  bodies.column(ColumnOf<double>{{.name = "mass"}});
  CHECK_THROWS_WITH(validate(bodies), ContainsSubstring("two columns are named 'mass'"));
}
