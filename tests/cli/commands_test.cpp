#include <catch2/catch_approx.hpp>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "cli/program.hpp"
#include "io/formats.hpp"
#include "io/made_files.hpp"
#include "scenes/scene_table.hpp"
#include "sim/planning/plan.hpp"

namespace orrery::test {
namespace {

using Catch::Approx;

constexpr std::string_view kSunAndEarth =
    "name,mass,x,y,z,vx,vy,vz\nSun,1.98841e30,0,0,0,0,0,0\nEarth,5.97e24,1,0,0,0,0.0172021,0\n";

TEST_CASE("info sums a file in its own units", "[sanitize]") {
  const Workplace here;
  here.write("pair.csv", "mass,x,y,z,vx,vy,vz\n1,0,4,0,2,0,0\n3,4,0,8,0,1,0\n");
  const auto info = here.json("info pair.csv --units galactic");
  CHECK(info["bodies"] == 2);
  CHECK(info["total_mass"] == 4);
  CHECK(info["center_of_mass"].get<std::vector<double>>() == std::vector<double>{3, 1, 6});
  CHECK(info["kinetic_energy"] == 3.5);
  CHECK(info["format"] == "csv");
  CHECK(info["units"] == "galactic");
  CHECK(here.run("info pair.csv").out.find("3.5") != std::string::npos);
}

TEST_CASE("forces keeps the order and the units of its input", "[gpu]") {
  const std::string options = " --softening 0 --precision double --device " + each_device();
  const Workplace here;
  here.write("pair.csv", "mass,x,y,z,vx,vy,vz\n0.001,1,0,0,0,0,0\n1,0,0,0,0,0,0\n");
  here.run("forces pair.csv --out f.csv" + options);
  CHECK(here.text("f.csv").starts_with("ax,ay,az,potential\n"));
  const auto rows = here.table("f.csv");
  REQUIRE(rows.size() == 2);
  CHECK(rows[0][0] == Approx(-1).epsilon(1e-13));
  CHECK(rows[0][3] == Approx(-1).epsilon(1e-13));
  CHECK(rows[1][0] == Approx(0.001).epsilon(1e-13));

  here.run("forces pair.csv --out f.csv --force --units si" + options);
  CHECK(here.table("f.csv")[0][0] == Approx(-6.6743e-11).epsilon(1e-13));
}

TEST_CASE("forces of a checkpoint between two steps are those of its bodies") {
  const Workplace here;
  here.run("run plummer --n 200 --dt 0.3 --until 1 --out a.hdf5");
  here.run("convert a.hdf5 a.csv");
  here.run("forces a.hdf5 --out of_checkpoint.csv --softening 0.1");
  here.run("forces a.csv --out of_bodies.csv --softening 0.1");
  CHECK(here.text("of_checkpoint.csv") == here.text("of_bodies.csv"));
}

TEST_CASE("the choice of a solver does not change the law that forces sums") {
  const std::string source = GENERATE("plummer --n 200", "plummer --n 5000");
  const Workplace here;
  const auto by_default = here.json("forces " + source + " --out a.csv --device cpu");
  const auto reference = here.json("forces " + source + " --out b.csv --solver reference");
  CHECK(reference["softening"] == by_default["softening"]);
  CHECK(here.table("a.csv")[0][3] == Approx(here.table("b.csv")[0][3]).epsilon(1e-5));
}

TEST_CASE("a Tipsy file reopens with the softening that its units gave it") {
  const auto [units, count] =
      GENERATE(table<std::string, std::string>({{"cluster", "5000"}, {"galactic", "300"}}));
  const Workplace here;
  here.write("sphere.toml", "units = '" + units + "'\n[[component]]\nmodel = 'plummer'\nmass = 1000\n");
  const auto before = here.json("run sphere.toml --steps 0 --device cpu --n " + count);
  here.run("convert sphere.toml sphere.tipsy --n " + count);
  const auto after = here.json("run sphere.tipsy --steps 0 --device cpu");
  CHECK(after["integrator"] == before["integrator"]);
  CHECK(after["softening"].get<double>() == Approx(before["softening"].get<double>()).epsilon(1e-6));
}

TEST_CASE("options that a scene cannot use are not passed over in silence") {
  const Outcome outcome = Workplace().run("info planets --n 100 --units si");
  CHECK(outcome.says("This scene has its own number of bodies, so n is not used."));
  CHECK(outcome.says("A scene has its own units, so those that were set are not used."));
}

TEST_CASE("convert keeps the bits, and the settings that it is given", "[sanitize]") {
  const Workplace here;
  here.run("convert plummer a.csv --n 300 --seed 7 --softening 0.25 --dt 0.125");
  here.run("convert a.csv b.hdf5");
  CHECK(same_bits(here.read("b.hdf5"), make_scene("plummer", {.n = 300, .seed = 7})));
  const auto result = here.json("run b.hdf5 --steps 2");
  CHECK(result["softening"] == 0.25);
  CHECK(result["time"] == 0.25);
}

TEST_CASE("list and devices give the tables", "[sanitize]") {
  const Workplace here;
  const auto list = here.json("list");
  CHECK(list["solvers"].size() == solver_table().size());
  CHECK(list["integrators"].size() == integrator_table().size());
  CHECK(list["scenes"].size() == scene_table().size());
  CHECK(list["formats"].size() == format_table().size());
  CHECK(here.run("list").out.find("figure-eight") != std::string::npos);
  CHECK(here.json("devices").size() == available_devices().size());
  CHECK(here.run("devices").out.starts_with("cpu: "));
}

TEST_CASE("run ends exactly at its time, and gives its plan and its verdict") {
  const Workplace here;
  here.write("orbit.csv", "mass,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n0,1,0,0,0,1,0\n");
  const Outcome outcome =
      here.run("run orbit.csv --until 1 --integrator leapfrog --dt 0.0003 --out end.csv --json");
  const auto result = nlohmann::json::parse(outcome.out);
  CHECK(result["time"] == 1);
  CHECK(result["steps"] == 3333);
  CHECK(result["energy_error"] < 1e-6);
  CHECK(outcome.says("softening"));
  CHECK(outcome.says("Verdict: accurate"));
  CHECK(norm(here.read("end.csv").position[1] - Vec3d{std::cos(1.0), std::sin(1.0), 0}) < 1e-7);
}

TEST_CASE("a small cold cloud runs with its defaults, and `forces` softens it as `run` does") {
  const std::string cloud = GENERATE(as<std::string>(), "cold-collapse", "expand", "shell") + " --n 150";
  const Workplace here;
  const nlohmann::json run = here.json("run " + cloud + " --until 3");
  CHECK(run["energy_error"] < 1e-3);
  CHECK(here.json("forces " + cloud + " --out f.csv")["softening"] == run["softening"]);
}

TEST_CASE("a step that is too long is called so") {
  const auto result = Workplace().json("run figure-eight --until 10 --integrator leapfrog --dt 0.5");
  CHECK(result["energy_error"] > 1e-3);
  CHECK_FALSE(result["verdict"].get<std::string>().starts_with("accurate"));
}

TEST_CASE("the cure that a verdict prints can be typed as it stands") {
  const Workplace here;
  here.write("triple.csv", "mass,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n1,1e-5,0,0,0,447,0\n1,1,0,0,0,223,0\n");
  const std::string command = "run triple.csv --units nbody --integrator hermite --dt 1e-3 --steps 0";
  const std::string said = here.run(command).err;
  const size_t cure = said.rfind("Try --merge");
  REQUIRE(cure != std::string::npos);
  CHECK(here.json(command + said.substr(cure + 3, said.size() - cure - 4))["cure"].empty());
}

TEST_CASE("absurd units stop a run and ask, while info works") {
  const Workplace here;
  here.write("planets.csv", kSunAndEarth);
  const Outcome asked = here.attempt("run planets.csv --steps 1");
  CHECK(asked.exit_code == 1);
  CHECK(asked.says("--units au,kg,au/day"));
  CHECK(here.json("info planets.csv")["bodies"] == 2);

  here.run("run planets.csv --units au,kg,au/day --until 0.5yr --out half.csv");
  CHECK(here.read("half.csv").time == Approx(365.25 / 2));
  CHECK(here.read("half.csv").position[1].x == Approx(-1).margin(1e-3));
  here.run("run half.csv --until 1yr --out whole.csv");
  CHECK(here.read("whole.csv").position[1].x == Approx(1).margin(1e-3));
}

TEST_CASE("converting a file does not settle units that were only guessed") {
  const std::string copy = GENERATE("copy.csv", "copy.hdf5");
  const Workplace here;
  here.write("planets.csv", kSunAndEarth);
  here.run("convert planets.csv " + copy);
  const Outcome asked = here.attempt("run " + copy + " --steps 1");
  CHECK(asked.exit_code == 1);
  CHECK(asked.says("--units"));
}

TEST_CASE("Horizons tables run as one system, if they belong together") {
  const Workplace here;
  const std::string centre = "Earth (399)";
  here.write("earth.txt", horizons_file({.centre = centre}));
  here.write("moon.txt", horizons_file({.target = "Moon (301)", .centre = centre, .units = "KM-S"}));
  here.write(
      "later.txt",
      horizons_file({.target = "Moon (301)", .centre = centre, .units = "KM-S", .epoch = "2459946.5"}));
  here.run("run earth.txt moon.txt --steps 2 --out both.csv");
  CHECK(here.read("both.csv").name == std::vector<std::string>{"Earth", "Moon"});

  const Outcome refused = here.attempt("run earth.txt later.txt --steps 2");
  CHECK(refused.exit_code == 1);
  CHECK(refused.says("epoch"));
  CHECK(here.json("info earth.txt later.txt")["bodies"] == 2);
}

TEST_CASE("the samples without units ask for them") {
  const auto [file, units] = GENERATE(table<std::string, std::string>(
      {{"samples/solar_system.csv", "au,kg,au/day"}, {"samples/N1kb.dat.10", "cluster"}}));
  const Workplace here;
  std::filesystem::copy_file(outside_file(file), here / "sample");
  CHECK(here.attempt("run sample --steps 1").says("--units " + units));
  here.run("run sample --steps 0 --units " + units);
}

}  // namespace
}  // namespace orrery::test
