#include <fmt/format.h>

#include <algorithm>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>
#include <numbers>

#include "cli/program.hpp"
#include "io/atomic_file.hpp"

namespace orrery::test {
namespace {

using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinRel;

// Two stones fall into a star from rest, at times of about 1.1 and 3.1.
struct FallingStones : Workplace {
  FallingStones() {
    write_file(*this / "stones.csv",
               "name,mass,x,y,z,vx,vy,vz,radius\n"
               "\"Star, bright\",1,0,0,0,0,0,0,0.01\n"
               "=near,0,1,0,0,0,0,0,0\n"
               "far,1e-12,0,2,0,0,0,0,0\n",
               false);
  }

  static std::string command(std::string_view options) {
    return fmt::format("run stones.csv --units nbody --device cpu --merge {}", options);
  }
  auto lines(const std::string& name) const { return std::ranges::count(text(name), '\n'); }
};

TEST_CASE("a run logs when and how fast each body hit, with names as text") {
  const FallingStones here;
  CHECK(here.json(FallingStones::command("--until 4 --out a.hdf5 --json"))["mergers"] == 2);
  const std::string log = here.text("a.events.csv");
  CHECK_THAT(log, ContainsSubstring(",'=near,0,") && ContainsSubstring(",\"Star, bright\",1,"));
  const double fall = std::numbers::pi / std::sqrt(8.0) - std::sqrt(2.0) / 3 * 1e-3;
  CHECK_THAT(std::stod(log.substr(log.find('\n'))), WithinRel(fall, 1e-5));
  CHECK_THAT(std::stod(log.substr(log.rfind(',') + 1)), WithinRel(std::sqrt(2 * (100 - 0.5)), 1e-6));
}

TEST_CASE("a resumed run logs each event once, and a replaced one leaves none of the old") {
  const FallingStones here;
  const std::string out = GENERATE("hdf5", "csv");
  here.run(FallingStones::command("--until 4 --out whole." + out));
  here.run(FallingStones::command("--until 2 --out a." + out));
  CHECK(here.lines("a.events.csv") == 2);
  here.run(FallingStones::command("--until 4 --resume --out a." + out));
  CHECK(here.text("a.events.csv") == here.text("whole.events.csv"));
  here.run(FallingStones::command("--until 0.5 --force --out a." + out));
  CHECK_FALSE(here.has("a.events.csv"));
}

TEST_CASE("earlier events outlast a run from the output itself, and a run in another format") {
  const FallingStones here;
  const std::string out = GENERATE("a.hdf5", "a.csv");
  here.run(FallingStones::command("--until 2 --out " + out));
  here.run(FallingStones::command("--until 0.5 --force --out a.tipsy"));
  here.run(fmt::format("run {0} --device cpu --until 4 --force --out {0}", out));
  CHECK(here.lines("a.events.csv") == 3);
}

TEST_CASE("the events of a run that has lost its checkpoint outlast a run in another format") {
  const FallingStones here;
  here.run(FallingStones::command("--until 2 --out a.csv"));
  std::filesystem::remove(here / "a.checkpoint.hdf5");
  here.run(FallingStones::command("--until 0.5 --force --out a.hdf5"));
  CHECK(here.lines("a.csv.events.csv") == 2);
}

TEST_CASE("events give the ids that the source gave") {
  const FallingStones here;
  here.write("stones.csv", "id,m,x,y,vx,vy,radius\nHD0,1,0,0,0,0,0.01\n-31,0,1,0,0,0,0\n");
  here.run(FallingStones::command("--until 2 --out a.csv"));
  CHECK_THAT(here.text("a.events.csv"), ContainsSubstring(",merger,-31,,0,HD0,"));
}

}  // namespace
}  // namespace orrery::test
