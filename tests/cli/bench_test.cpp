#include <catch2/catch_test_macros.hpp>

#include "cli/program.hpp"

namespace orrery::test {
namespace {

TEST_CASE("bench sweeps a list of N, and measures an error") {
  const nlohmann::json rows =
      Workplace().json("bench plummer --solver direct --device cpu --precision single --n 300,1e3 --json");
  REQUIRE(rows.size() == 2);
  CHECK(rows[1]["n"] == 1000);
  CHECK(rows[1]["solver"] == "simd");
  CHECK(rows[1]["partial"] == false);
  CHECK(rows[1]["force_ms"] > 0);
  CHECK(rows[1]["step_ms"] > 0);
  CHECK(rows[1]["error_median"] > 1e-9);
  CHECK(rows[1]["error_p99"] < 1e-5);
}

TEST_CASE("bench with no solver races them all, and marks those too slow to finish") {
  const nlohmann::json rows = Workplace().json("bench --device cpu --threads 1 --n 40000 --json");
  REQUIRE(rows.size() >= 2);
  CHECK(rows[0]["solver"] == "reference");
  CHECK(rows[0]["n"] == 40000);
  CHECK(rows[0]["partial"] == true);
  CHECK(rows[0]["timed_n"] < 40000);
  CHECK(rows[1]["solver"] == "simd");
}

TEST_CASE("bench does not count the pulls of tracers", "[sanitize]") {
  const nlohmann::json row =
      Workplace().json("bench solar-system --n 1000 --solver direct --device cpu --json")[0];
  const double pairs = row["interactions_per_second"].get<double>() * row["step_ms"].get<double>() / 1e3;
  CHECK(std::lround(pairs) == 9 * 1000);
}

TEST_CASE("bench refuses a bad list before any work") {
  const Outcome outcome = Workplace().attempt("bench --n 1000,many");
  CHECK(outcome.exit_code == 2);
  CHECK(outcome.says("many"));
  CHECK(outcome.out.empty());
}

}  // namespace
}  // namespace orrery::test
