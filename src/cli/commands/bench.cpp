#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/narration.hpp"
#include "cli/process.hpp"
#include "cli/report.hpp"
#include "driver/race.hpp"

namespace orrery::cli {
namespace {

constexpr RacePatience kForOneSolver{.measuring_seconds = 0.2, .longest_evaluation_seconds = 20};
constexpr RacePatience kForEverySolver{.measuring_seconds = 0.1, .longest_evaluation_seconds = 0.4};

Json json_of(const RaceRow& row, double speed_up) {
  const std::optional<double> share = row.share_of_peak();
  Json json{{"solver", row.solver_name},
            {"device", row.device.name()},
            {"precision", precision_name(row.precision)},
            {"n", row.count},
            {"force_ms", row.force_milliseconds},
            {"step_ms", row.step_milliseconds},
            {"error_median", row.error.median},
            {"error_p99", row.error.p99},
            {"interactions_per_second", row.interactions_per_second()},
            {"speed_up", speed_up},
            {"share_of_peak", share ? Json(*share) : Json()},
            {"partial", row.is_partial()},
            {"timed_n", row.timed_count}};
  if (row.kernel) {
    json["kernel"] = {{"registers", row.kernel->registers},
                      {"shared_bytes", row.kernel->shared_bytes},
                      {"threads", row.kernel->threads},
                      {"occupancy", row.kernel->occupancy}};
  }
  return json;
}

class Table {
 public:
  void print(const RaceRow& row, double speed_up) {
    if (!std::exchange(has_header_, true)) {
      print_line("solver", "device", "precision", "n", "force_ms", "step_ms", "G/s", "speed-up", "peak",
                 "error_median", "error_p99", "registers", "shared", "occupancy", "");
    }
    const auto number = [](double value) {
      return value < 1e4 ? fmt::format("{:.4g}", value) : fmt::format("{:.0f}", value);
    };
    const auto percent = [](double share) {
      return fmt::format("{:.{}f}%", 100 * share, share < 0.01 ? 3 : 0);
    };
    const std::optional<double> share = row.share_of_peak();
    const std::optional<KernelResources>& kernel = row.kernel;
    print_line(row.solver_name, row.device.name(), precision_name(row.precision), row.count,
               number(row.force_milliseconds), number(row.step_milliseconds),
               number(row.interactions_per_second() / 1e9), number(speed_up), share ? percent(*share) : "-",
               fmt::format("{:.1e}", row.error.median), fmt::format("{:.1e}", row.error.p99),
               kernel ? fmt::to_string(kernel->registers) : "-",
               kernel ? fmt::to_string(kernel->shared_bytes) : "-", kernel ? percent(kernel->occupancy) : "-",
               row.is_partial() ? fmt::format("  scaled up from {} bodies", row.timed_count) : "");
  }

 private:
  static void print_line(const auto&... cells) {
    fmt::print("{:10} {:6} {:9} {:>9} {:>9} {:>9} {:>8} {:>8} {:>6} {:>12} {:>9} {:>9} {:>6} {:>9}{}\n",
               cells...);
    std::fflush(stdout);
  }

  bool has_header_ = false;
};

}  // namespace

void bench_command(const Invocation& invocation) {
  if (invocation.has("render")) return bench_render_command(invocation);
  if (invocation.has("size")) throw UsageError("--size goes with --render");
  const std::vector<std::string> names =
      invocation.arguments.empty() ? std::vector<std::string>{"plummer"} : invocation.arguments;
  const bool names_solver =
      invocation.overrides.contains("solver") || invocation.overrides.contains("integrator");
  WorkControl& control = stop_on_signals();
  Json rows = Json::array();
  Table table;
  for (const SettingsText& overrides : sweep_over_n(invocation.overrides)) {
    Source source = load_and_tell(names, overrides);
    source.snapshot.restart.clear();
    SimulationSettings& settings = source.settings.simulation;
    if (!overrides.contains("integrator")) settings.integrator = "auto";
    const std::vector<SimulationSettings> entrants =
        names_solver ? std::vector{settings}
                     : race_entrants(measure_statistics(source.snapshot, settings), settings);
    std::optional<double> first_milliseconds;
    for (const SimulationSettings& entrant : entrants) {
      const RaceRow row = [&] {
        ProgressBar progress("timing " + entrant.solver);
        return race(source.snapshot, entrant, names_solver ? kForOneSolver : kForEverySolver, &control,
                    [&](double fraction) { progress.set(fraction); });
      }();
      if (!first_milliseconds) first_milliseconds = row.step_milliseconds;
      const double speed_up = *first_milliseconds / row.step_milliseconds;
      rows.push_back(json_of(row, speed_up));
      if (!invocation.json) table.print(row, speed_up);
    }
  }
  if (invocation.json) print_json(rows);
}

}  // namespace orrery::cli
