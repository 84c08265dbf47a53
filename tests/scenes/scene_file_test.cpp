#include <fmt/format.h>
#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/matchers/catch_matchers_floating_point.hpp>
#include <catch2/matchers/catch_matchers_string.hpp>

#include "core/error.hpp"
#include "core/random.hpp"
#include "measures.hpp"
#include "scenes/models/model.hpp"
#include "scenes/scene_writer.hpp"
#include "support/environment.hpp"

using namespace orrery;
using Catch::Matchers::ContainsSubstring;
using Catch::Matchers::WithinAbs;
using Catch::Matchers::WithinRel;

namespace {

// A sun and a planet on a circle of one unit of length.
FileReader pair_in(std::string_view units, std::filesystem::path* asked = nullptr) {
  return [=](const std::filesystem::path& path, const SourceSettings&) {
    if (asked != nullptr) *asked = path;
    Snapshot pair;
    pair.units = parse_units(units);
    pair.add(1, {}, {});
    pair.add(0, {1, 0, 0}, {0, std::sqrt(pair.units.gravitational_constant()), 0}, Kind::Planet);
    pair.name = {"Sun", "Earth"};
    return pair;
  };
}

}  // namespace

TEST_CASE("Components are turned, moved and labelled", "[sanitize]") {
  const Snapshot bodies = test::scene_from_text(R"(
    n = 1001
    time = 2.5
    settings = { dt = 0.01, integrator = "leapfrog" }
    camera.distance = 12

    [[component]]
    model = "body"
    name = "Hole"
    kind = "black-hole"
    mass = 3

    [[component]]
    model = "belt"
    mean_inclination = 0
    inclination = 90
    position = [0, 5, 0]
    count = 100

    [[component]]
    model = "plummer"
    velocity = [1, 2, 3])");
  REQUIRE(bodies.size() == 1001);
  CHECK(bodies.time == 2.5);
  CHECK(bodies.settings ==
        SettingsText{{"dt", "0.01"}, {"integrator", "leapfrog"}, {"camera_distance", "12"}});
  CHECK(bodies.name[0] == "Hole");
  CHECK(bodies.kind[0] == Kind::BlackHole);
  for (size_t i = 1; i <= 100; ++i) CHECK_THAT(bodies.position[i].y, WithinAbs(5, 1e-12));
  CHECK(bodies.component[100] == 1);
  CHECK(bodies.component[101] == 2);
  Vec3d momentum{};
  for (size_t i = 0; i < bodies.size(); ++i) momentum += bodies.mass[i] * bodies.velocity[i];
  CHECK(norm(momentum - Vec3d{1, 2, 3}) < 1e-12);
}

TEST_CASE("A parabolic orbit starts at its distance, falling inwards at the escape speed") {
  const Snapshot bodies = test::scene_from_text(R"(
    component = [{ model = "body", position = [1, 2, 3] },
                 { model = "body", mass = 3, orbit = { pericentre = 2, eccentricity = 1, distance = 10 } }])");
  const Vec3d apart = bodies.position[1] - bodies.position[0];
  CHECK_THAT(norm(apart), WithinRel(10, 1e-12));
  CHECK_THAT(norm2(bodies.velocity[1]), WithinRel(2 * 4 / 10.0, 1e-12));
  CHECK_THAT(cross(apart, bodies.velocity[1]).z, WithinRel(std::sqrt(2 * 4 * 2), 1e-12));
  CHECK(dot(apart, bodies.velocity[1]) < 0);
}

TEST_CASE("Any motion comes back from its orbital elements") {
  Random random(5);
  for (int trial = 0; trial < 200; ++trial) {
    Motion motion{random.direction(), random.uniform(0.2, 3) * random.direction()};
    if (trial % 4 == 0) motion.position.z = motion.velocity.z = 0;
    const Motion back = osculating_orbit(motion, 1.5).motion(1.5);
    CHECK(norm(back.position - motion.position) < 1e-9);
    CHECK(norm(back.velocity - motion.velocity) < 1e-9);
  }
}

TEST_CASE("A file joins a scene in the scene's units") {
  const std::string file = "\n[[component]]\nmodel = 'file'\npath = 'data/pair.csv'\n";
  std::filesystem::path asked;
  const Snapshot in_si = test::scene_from_text("units = 'si'" + file, {}, pair_in("solar", &asked));
  CHECK(asked.is_absolute());
  CHECK(asked.filename() == "pair.csv");
  CHECK_THAT(in_si.position[1].x, WithinRel(1.496e11, 1e-4));
  CHECK_THAT(in_si.velocity[1].y, WithinRel(29785, 1e-4));
  CHECK(in_si.name[1] == "Earth");
  CHECK(test::scene_from_text(file, {}, pair_in("solar")).units == parse_units("solar"));

  CHECK_THROWS_WITH(test::scene_from_text("units = 'solar'" + file, {}, pair_in("nbody")),
                    ContainsSubstring("mine.toml:2: the file has no physical units"));
  const Snapshot scaled =
      test::scene_from_text("units = 'solar'" + file + "mass = 4\nscale = 4", {}, pair_in("nbody"));
  CHECK_THAT(scaled.velocity[1].y, WithinRel(6.283, 1e-4));
}

TEST_CASE("Files that share a scene keep their softening") {
  const FileReader softened = [](const std::filesystem::path& path, const SourceSettings& settings) {
    Snapshot pair = pair_in("nbody")(path, settings).bodies;
    pair.softening = {0.25, 7};
    return pair;
  };
  const std::string file = "[[component]]\nmodel = 'file'\npath = 'pair.csv'\n";
  CHECK(test::scene_from_text(file, {}, softened).softening == std::vector<double>{0.25, 7});
  CHECK(test::scene_from_text(file + file + "position = [5, 0, 0]", {}, softened).softening ==
        std::vector<double>{0.25, 7, 0.25, 7});
}

TEST_CASE("A mistake in a scene file is named with its line", "[sanitize]") {
  const std::string body = "[[component]]\nmodel = 'body'\n";
  const auto [text, message] = GENERATE_COPY(table<std::string, std::string>({
      {"", "mine.toml: a scene needs at least one [[component]]"},
      {"\n\nn = = 3", "mine.toml:3: "},
      {"titel = 'x'\n" + body, ":1: unknown key 'titel'. Did you mean 'title'?"},
      {body + "[settings]\nsoftning = 0.1", ":4: unknown key 'softning'. Did you mean 'softening'?"},
      {body + "[camera]\ndistanse = 1", ":4: unknown key 'distanse'. Did you mean 'distance'?"},
      {body + "[setings]\ndt = 1", ":3: unknown table 'setings'. Did you mean 'settings'?"},
      {body + "postion = [1, 2, 3]", ":3: unknown key 'postion'. Did you mean 'position'?"},
      {body + "position = [1, 2]", ":3: position takes three numbers"},
      {body + "position = [1, 2, nan]", ":3: position: "},
      {body + "mass = -1", ":3: mass: must be at least 0"},
      {body + "mass = [1]", ":3: mass takes one value"},
      {body + "mass = 2001-01-01", ":3: mass must be a number"},
      {body + "kind = 'plamet'", ":3: kind: unknown value 'plamet'. Did you mean 'planet'?"},
      {body + "orbit.pericentre = 1", ":3: no earlier component has mass"},
      {body + body + "orbit.eccentricity = 0.5", ":5: an orbit needs either"},
      {body + body + "orbit = { pericentre = 2, distance = 1 }", ":5: the orbit never reaches"},
      {body + "name = 'Sun'\n" + body + "orbit = { around = 'Sum', pericentre = 1 }", "Did you mean 'Sun'?"},
      {"[component]\nmodel = 'body'", ":1: each component starts with [[component]]"},
      {"[[component]]\nmass = 1", ":1: a component needs a model"},
      {"[[component]]\nmodel = 'plumer'", ":2: unknown model 'plumer'. Did you mean 'plummer'?"},
      {"[[component]]\nmodel = 'galaxy'\n\ndisk.mass = 1",
       ":4: unknown key 'disk.mass'. Did you mean 'disc.mass'?"},
      {"[[component]]\nmodel = 'galaxy'\nhalo.radius = 1e300", ":1: "},
      {"[[component]]\nmodel = 'plummer'\nmass = 1e300\nradius = 1e-300", ":1: the component's numbers"},
      {"[[component]]\nmodel = 'file'", ":1: a file needs a path"},
      {"n = 1e12\n" + body, ":1: n: must be at most"},
      {"units = 'galactik'\n" + body, ":1: "},
      {"include = 'planets'", ":1: to include planets, state units = \"solar\""},
      {"#" + std::string(3000, '.'), ":1: the line is longer"},
  }));
  CAPTURE(text);
  CHECK_THROWS_WITH(test::scene_from_text(text), ContainsSubstring(message));
}

TEST_CASE("A scene file reads the same as Windows saves it") {
  const test::ScratchFolder folder;
  const auto path =
      folder.write("A B.TOML", "\xEF\xBB\xBF[[component]]\r\nmodel = 'body'\r\n\r\nmass = 2\r\n");
  CHECK(make_scene(path.string()).mass == std::vector{2.0});
  CHECK_THROWS_WITH(make_scene((folder / "none.toml").string()), ContainsSubstring("none.toml"));
}

TEST_CASE("A saved set-up opens with the same bodies, settings and camera", "[sanitize]") {
  const std::string name = GENERATE("collision", "solar-system", "kozai-lidov");
  Settings settings{.source = {.n = 500, .seed = 9}};
  const Snapshot original = make_scene(name, settings.source);
  settings.set(original.settings);
  settings.set(
      {{"dt", "0.0001234567890123"}, {"camera_azimuth", "77"}, {"exposure", "-1"}, {"device", "cpu"}});

  const Snapshot reopened = test::scene_from_text(scene_file_text(name, settings, "."));
  CHECK((reopened.position == original.position));
  CHECK((reopened.velocity == original.velocity));
  Settings restored{.source = settings.source};
  restored.set(reopened.settings);
  CHECK(restored.simulation.device == "auto");
  restored.simulation.device = "cpu";
  CHECK((restored == settings));
}

TEST_CASE("A set-up saved in another folder still finds its particle file") {
  const test::ScratchFolder folder;
  const auto data = folder.write("it's \"here\".csv", "");
  const auto first = folder.write("first.toml", scene_file_text(data.string(), {}, folder.path()));
  std::filesystem::create_directory(folder / "deeper");
  const auto second =
      folder.write("deeper/second.toml", scene_file_text(first.string(), {}, folder / "deeper"));
  std::filesystem::path asked;
  CHECK(make_scene(second.string(), {}, pair_in("solar", &asked)).size() == 2);
  CHECK(std::filesystem::equivalent(asked, data));
}

TEST_CASE("Any values of a model's keys give sound bodies or a message", "[sanitize]") {
  const std::vector<double> values{0, 1e-300, 1e-6, 0.02, 0.3, 1, 2, 5, 30, 1e6, 1e300};
  Random random(11);
  for (const ModelInfo& info : model_table()) {
    if (info.name == "file") continue;
    const std::unique_ptr<Model> model = info.make();
    const std::vector<Parameter> parameters = model->parameters();
    for (int trial = 0; trial < 12; ++trial) {
      std::string text =
          "n = 60\n[[component]]\nmodel = 'body'\n[[component]]\nmodel = '" + std::string(info.name) + "'\n";
      for (const Parameter& parameter : parameters) {
        const double value = values[random.bits() % values.size()];
        const bool is_allowed = std::holds_alternative<double*>(parameter.field) && value >= parameter.min &&
                                value <= parameter.max;
        if (is_allowed && random.uniform() < 0.4) text += fmt::format("{} = {:e}\n", parameter.name, value);
      }
      CAPTURE(text);
      Snapshot bodies;
      try {
        bodies = test::scene_from_text(text);
      } catch (const Error& error) {
        CHECK_THAT(error.what(), ContainsSubstring("mine.toml:4: "));
        continue;
      }
      CHECK_NOTHROW(validate(bodies));
    }
  }
}
