#include "driver/run/run.hpp"

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/console.hpp"
#include "cli/narration.hpp"
#include "cli/process.hpp"
#include "cli/report.hpp"
#include "driver/run/run_files.hpp"
#include "io/atomic_file.hpp"
#include "io/formats.hpp"

namespace orrery::cli {
namespace {

class Narrator final : public RunListener {
 public:
  explicit Narrator(const WorkControl& control) : control_(control) {}

  void note(std::string_view text) override { say(text); }

  void started(const Simulation& simulation, double time) override {
    // Until now there was nothing to save, so a signal could end the process at once.
    stop_on_signals();
    say(fmt::format("Running {} {} from time {}:", simulation.size(),
                    simulation.size() == 1 ? "body" : "bodies",
                    format_quantity(time, Dimension::Time, simulation.units())));
    tell_plan(simulation.plan());
    bar_.emplace("first forces", &control_);
  }

  void advanced(const Simulation& simulation, double fraction) override {
    if (!std::exchange(is_stepping_, true)) bar_.emplace("run");
    bar_->set(fraction, fmt::format("time {}, step {}", time_of(simulation), simulation.steps()));
  }

  bool goes_on_after_stop() override { return end_pause(); }

 private:
  static std::string time_of(const Simulation& simulation) {
    return format_quantity(simulation.time(), Dimension::Time, simulation.units());
  }

  const WorkControl& control_;
  std::optional<ProgressBar> bar_;
  bool is_stepping_ = false;
};

// All that can be checked before the source is read, which may take a while.
RunRequest request_without_times(const Invocation& invocation) {
  RunRequest request{.steps = invocation.count("steps"),
                     .out = invocation.text("out").value_or(""),
                     .resume = invocation.has("resume"),
                     .force = invocation.force};
  if (!request.steps && !invocation.has("until")) throw UsageError("run needs --until T or --steps K");
  if (invocation.has("out")) {
    const bool may_replace = request.force || request.resume;
    if (output_format(request.out).is_checkpoint && !may_replace &&
        std::filesystem::is_regular_file(request.out)) {
      throw Error(
          ErrorCode::FileExists,
          fmt::format("{} exists; --resume goes on from it, and --force replaces it", request.out.string()));
    }
    require_writable(request.out, may_replace);
  } else if (request.resume || invocation.has("every")) {
    throw UsageError(fmt::format("--{} needs --out FILE", request.resume ? "resume" : "every"));
  }
  return request;
}

std::string as_options(const SettingsText& settings) {
  std::string options;
  for (const auto& [key, value] : settings) options += " " + as_option({.key = key, .value = value});
  return options;
}

Json json_of(std::span<const Check> checks) {
  Json list = Json::array();
  for (const Check& check : checks)
    list.push_back({{"what", check.what}, {"error", check.error}, {"limit", check.limit}});
  return list;
}

Json json_of(const RunResult& result, const RunRequest& request, const Units& units) {
  Json json{{"time", result.time},
            {"steps", result.steps},
            {"total_steps", result.total_steps},
            {"bodies", result.bodies},
            {"units", units_text(units)},
            {"energy", result.health.now.energy()},
            {"energy_error", result.health.energy_error},
            {"momentum_error", result.health.momentum_error},
            {"angular_momentum_error", result.health.angular_momentum_error},
            {"accurate", result.health.accurate},
            {"verdict", result.health.verdict},
            {"checks", json_of(result.health.checks)},
            {"mergers", result.mergers},
            {"removals", result.removals},
            {"cure", result.health.cure},
            {"device", result.plan.device.name()},
            {"solver", result.plan.solver_name()},
            {"precision", precision_name(result.plan.solver_options.precision)},
            {"integrator", result.plan.integrator->name},
            {"dt", result.plan.dt},
            {"softening", result.plan.softening},
            {"stepping_seconds", result.stepping_seconds},
            {"snapshots", result.snapshots}};
  if (!request.out.empty()) json["out"] = request.out.string();
  return json;
}

void tell_result(const RunResult& result, const RunRequest& request, const Units& units) {
  const std::string pace =
      result.steps_taken == 0
          ? ""
          : fmt::format(", at {:.3g} ms each",
                        1e3 * result.stepping_seconds / static_cast<double>(result.steps_taken));
  say(fmt::format("Reached time {} after {} {}{}.", format_quantity(result.time, Dimension::Time, units),
                  result.steps, result.steps == 1 ? "step" : "steps", pace));
  if (request.every) {
    say(fmt::format("Wrote {}, {} numbered snapshots and {}.", request.out.string(), result.snapshots,
                    RunFiles(request.out).log().string()));
  } else if (!request.out.empty()) {
    say(fmt::format("Wrote {}.", request.out.string()));
  }
  if (result.mergers + result.removals > 0) {
    say(fmt::format("Mergers: {}. Tracers removed as their steps could no longer advance: {}. {}",
                    result.mergers, result.removals,
                    request.out.empty() ? "With --out, each is logged."
                                        : "See " + RunFiles(request.out).events().string() + "."));
  }
  const Health& health = result.health;
  say(fmt::format("Relative errors: energy {:.2g}, momentum {:.2g}, angular momentum {:.2g}.",
                  health.energy_error, health.momentum_error, health.angular_momentum_error));
  say(fmt::format("Verdict: {}{}", health.verdict,
                  health.cure.empty() ? "." : ". Try" + as_options(health.cure)));
  for (const Check& check : health.checks) say("  " + describe({&check, 1}));
}

}  // namespace

void run_command(const Invocation& invocation) {
  pause_on_signal();
  RunRequest request = request_without_times(invocation);
  Source source = load_and_tell(invocation.arguments, invocation.overrides);
  require_runnable(source);
  const Units units = source.snapshot.units;
  request.until = invocation.quantity("until", Dimension::Time, units);
  request.every = invocation.quantity("every", Dimension::Time, units);
  if (request.every && *request.every <= 0) throw UsageError("--every: must be above 0");

  const RunResult result = [&] {
    WorkControl& control = signal_control();
    Narrator narrator(control);
    return run_to_end(std::move(source), request, control, narrator);
  }();
  tell_result(result, request, units);
  if (invocation.json) print_json(json_of(result, request, units));
}

}  // namespace orrery::cli
