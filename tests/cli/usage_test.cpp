#include <catch2/catch_test_macros.hpp>

#include "cli/program.hpp"
#include "core/settings.hpp"
#include "exec/devices.hpp"

namespace orrery::test {
namespace {

struct Refusal {
  std::string line;
  int exit_code;
  std::string cause;
};

TEST_CASE("every command is in the help and has help of its own") {
  const Workplace here;
  const std::string overview = here.run("--help").out;
  for (const std::string name : {"view", "run", "forces", "info", "convert", "render", "devices", "list"}) {
    CHECK(overview.find("\n  " + name) != std::string::npos);
    CHECK(here.run(name + " --help").out.find("Usage: orrery " + name) != std::string::npos);
  }
  CHECK(here.run("--version").out.starts_with("orrery "));
}

TEST_CASE("every setting is an option") {
  const Workplace here;
  const std::string help = here.run("view --help").out;
  Settings settings;
  for (const Parameter& parameter : settings.parameters()) {
    std::string option = "--" + std::string(parameter.name);
    std::ranges::replace(option, '_', '-');
    CAPTURE(option);
    CHECK(help.find(option) != std::string::npos);
  }
}

TEST_CASE("of an option and --set, the later wins") {
  const Workplace here;
  CHECK(here.json("info plummer --n 10 --set n=20")["bodies"] == 20);
  CHECK(here.json("info plummer --set n=20 --n=1e1")["bodies"] == 10);
  CHECK(here.json("--n 30 info plummer")["bodies"] == 30);
}

TEST_CASE("bad input gets a message that names the cause, and leaves no file") {
  const Workplace here;
  here.write("empty.csv", "");
  here.write("nan.csv", "mass,x,y,z,vx,vy,vz\n1,0,0,0,0,0,0\n1,1,0,0,nan,0,0\n");
  here.write("twins.csv",
             "name,mass,x,y,z,vx,vy,vz\nCastor,1,1,0,0,0,0,0\nSun,1,0,0,0,0,0,0\nPollux,1,1,0,0,0,0,0\n");
  here.run("convert plummer cut.tipsy --n 100");
  std::filesystem::resize_file(here / "cut.tipsy", 1000);
  const std::vector<std::string> before = here.files();

  const std::vector<Refusal> refusals{
      {"rnu plummer", 2, "'run'"},
      {"run plummer --steps 1 --softning 0.1", 2, "'--softening'"},
      {"run plummer --steps 1 --set softning=0.1", 2, "'softening'"},
      {"run plummer --steps 1 --set softening", 2, "KEY=VALUE"},
      {"run plummer --steps 1 --n 10 --softening -1", 2, "softening"},
      {"run plummer --steps 1 --n 10 --dt 0", 2, "dt"},
      {"run plummer --steps 1 --n 0", 2, "at least 1"},
      {"run plummer --steps 1 --n 2.5", 2, "whole number"},
      {"run plummer --steps 1 --n 10 --solver refrence", 2, "'reference'"},
      {"run plummer --steps 1 --n 10 --device tpu", 2, "tpu"},
      {"run plummer --steps -1", 2, "--steps"},
      {"run plummer --steps", 2, "--steps"},
      {"run plummer --n 10 --until soon", 2, "soon"},
      {"run plummer --n 10 --until nan", 2, "nan"},
      {"run plummer --n 10 --until -1", 2, "already past"},
      {"run plummer", 2, "--until T or --steps K"},
      {"run --steps 1", 2, "SOURCE"},
      {"run plumer --steps 1", 2, "'plummer'"},
      {"run plummer collision --steps 1", 2, "one scene"},
      {"run plummer --n 10 --until 1 --every 0.1", 2, "--out"},
      {"run plummer --n 10 --until 1 --every 0 --out a.csv", 2, "--every"},
      {"run plummer --n 10 --until 1 --every 1e-9 --out a.csv", 2, "limit"},
      {"run plummer --n 10 --steps 1 --out a.doc", 2, ".csv"},
      {"run plummer --until 1e9 --out nowhere/a.csv", 1, "nowhere/a.csv"},
      {"run plummer --until 1e9 --out nan.csv", 1, "--force"},
      {"run missing.csv --steps 1", 1, "missing.csv"},
      {"run empty.csv --steps 1", 1, "empty.csv"},
      {"run nan.csv --steps 1 --out a.csv", 1, "nan.csv"},
      {"run twins.csv --steps 1 --softening 0 --out a.csv", 1, "body 1 (Castor) and body 3 (Pollux)"},
      {"forces twins.csv --softening 0 --out a.csv", 1, "body 1 (Castor) and body 3 (Pollux)"},
      {"info cut.tipsy", 1, "cut.tipsy"},
      {"info plummer --n 1e12", 2, "at most"},
      {"forces plummer", 2, "--out"},
      {"forces plummer --out nan.csv", 1, "--force"},
      {"convert plummer", 2, "OUT"},
      {"convert plummer nan.csv", 1, "--force"},
      {"devices all", 2, "no argument"},
      {"render plummer", 2, "--out"},
      {"view --fullscren", 2, "'--fullscreen'"},
  };
  for (const Refusal& refusal : refusals) {
    const Outcome outcome = here.attempt(refusal.line);
    CAPTURE(refusal.line, outcome.err);
    CHECK(outcome.exit_code == refusal.exit_code);
    CHECK(outcome.says(refusal.cause));
    CHECK(outcome.out.empty());
    CHECK(here.files() == before);
  }
}

TEST_CASE("more bodies than the memory holds are refused") {
  if (host_memory().total > 60e9) SKIP("this machine may hold the most bodies that are allowed");
  const Outcome outcome = Workplace().attempt("run plummer --n 1073741824 --steps 1");
  CHECK(outcome.exit_code == 1);
  CHECK(outcome.says("memory"));
}

TEST_CASE("a GPU that is not there is refused") {
  const Outcome outcome = Workplace().attempt("run plummer --n 10 --steps 1 --device gpu:99");
  CHECK(outcome.exit_code == 1);
  CHECK(outcome.says(gpu_survey().gpus.empty() ? gpu_survey().why_none : "gpu:99"));
}

}  // namespace
}  // namespace orrery::test
