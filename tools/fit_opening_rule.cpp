// Measures the error and the cost of the multipole solver over hard shapes, sizes and force errors, and
// searches for the cheapest constants of its opening rule that keep the error. docs/fmm.md says how to run
// it.

#include <fmt/format.h>

#include <array>
#include <charconv>

#include "core/names.hpp"
#include "core/text.hpp"
#include "counting_fmm.hpp"
#include "sim/forces/exact_sum.hpp"
#include "sim/forces/force_error.hpp"
#include "support/shapes.hpp"

namespace orrery::tree {
namespace {

constexpr std::array kForceErrors = {1e-2, 1e-3, 1e-4, 1e-5};
constexpr size_t kSamples = 4000;
// Of the error asked for. The rest is a margin for shapes and samples that the fit has not seen.
constexpr double kMostError = 0.9;

struct Constant {
  std::string_view name;
  float OpeningConstants::* member;
  float most;  // beyond which the rule makes no sense
};

constexpr Constant kConstants[] = {
    {"share", &OpeningConstants::share, 100},
    {"error_power", &OpeningConstants::error_power, 2},
    {"size_power", &OpeningConstants::size_power, 1},
    {"per_level", &OpeningConstants::per_level, 1},
    {"least_net_share", &OpeningConstants::least_net_share, 1},
    {"ample_net_share", &OpeningConstants::ample_net_share, 1},
    {"scant_net_share", &OpeningConstants::scant_net_share, 1},
    {"least_for_cancelling", &OpeningConstants::least_for_cancelling, 1},
    {"widest_angle", &OpeningConstants::widest_angle, 1},
    {"spread_weight", &OpeningConstants::spread_weight, 4},
    {"least_size", &OpeningConstants::least_size, 4},
    {"crowding", &OpeningConstants::crowding, 10},
    {"most_crowd_share", &OpeningConstants::most_crowd_share, 1},
    {"softened_penalty", &OpeningConstants::softened_penalty, 1},
    {"spline_roughness", &OpeningConstants::spline_roughness, 100},
    {"mixed_widths", &OpeningConstants::mixed_widths, 100},
    {"opens_above", &OpeningConstants::opens_above, 10},
    {"small_below", &OpeningConstants::small_below, 1},
};
static_assert(std::size(kConstants) * sizeof(float) == sizeof(OpeningConstants), "list every constant");

// Bodies, with the exact accelerations of a sample of them.
struct System {
  std::string name;
  test::SoftenedBodies softened;
  SofteningKernel kernel;
  std::vector<size_t> sample;
  std::vector<Vec3d> exact;
  std::vector<double> sums_of_sizes;

  ForceRequest request() const {
    const Snapshot& bodies = softened.bodies;
    const Softening softening = softened.softening(kernel);
    return {.sources = {bodies.position.data(), bodies.mass.data(), bodies.size(),
                        std::reduce(bodies.mass.begin(), bodies.mass.end()), softening.own},
            .softening = softening.shared,
            .kernel = kernel};
  }
};

struct Outcome {
  double cost;   // for each body
  double error;  // as a share of what the tests allow, so 1 is just enough
};

struct Fit {
  OpeningConstants constants;
  Outcome outcome;  // the geometric mean of the costs, and the worst of the errors
};

class Fitter {
 public:
  explicit Fitter(std::span<const size_t> sizes) {
    for (const size_t count : sizes) {
      for (const test::Shape& shape : test::hard_shapes()) add(shape.name, shape.make(count), 0);
      for (const test::Shape& shape : test::balanced_shapes()) add(shape.name, shape.make(count), 0);
      for (const test::Mixture& mixture : test::mixtures()) {
        add(mixture.name, mixture.make(count), SofteningKernel::Plummer);
        add(fmt::format("{}, spline", mixture.name), mixture.make(count), SofteningKernel::Spline);
      }
      // Softening larger than a leaf.
      for (const auto& [name, softening] : {std::pair{"plummer", 0.5}, std::pair{"thin disc", 0.05}})
        add(fmt::format("{}, softened", name), find_by_name(test::hard_shapes(), name, "shape").make(count),
            softening);
    }
  }

  // Prints the outcome for each system and force error.
  void report(const OpeningConstants& constants) {
    fmt::print("\n{:56}", "Error as a share of the allowed (cost a body)");
    for (const double force_error : kForceErrors) fmt::print("{:15.0e}", force_error);
    const Fit fit = measure(constants, true);
    fmt::print("\n\nMean cost {:.0f}, worst error {:.2f}, with\n", fit.outcome.cost, fit.outcome.error);
    for (const Constant& constant : kConstants)
      fmt::print(" {}={:.3g}", constant.name, constants.*constant.member);
    fmt::print("\n");
  }

  // A pattern search: each round tries every constant a step up and down, and the steps shrink. Any constant
  // can buy accuracy with cost, but so can `share`. So a change is kept if it beats the trade that `share`
  // offers, and `share` then brings the error back to the limit.
  OpeningConstants search(const OpeningConstants& start, int rounds) {
    Fit best = at_limit(measure(start));
    print_progress("share alone", best);
    const double exchange = cost_of_accuracy(best);
    const auto score = [&](const Fit& fit) {
      return fit.outcome.cost * std::pow(fit.outcome.error, exchange);
    };
    for (int round = 0; round < rounds; ++round) {
      const float step = 1 + 0.3F / static_cast<float>(round + 1);
      Fit current = best;
      for (const Constant& constant : std::span(kConstants).subspan(1)) {
        for (const float factor : {step, 1 / step}) {
          OpeningConstants changed = current.constants;
          changed.*constant.member = std::min(changed.*constant.member * factor, constant.most);
          const Fit trial = measure(changed);
          if (!(score(trial) < score(current))) continue;
          current = trial;
          break;
        }
      }
      current = at_limit(current);
      if (current.outcome.cost < best.outcome.cost) best = current;
      print_progress(fmt::format("round {}", round + 1), best);
    }
    return best.constants;
  }

 private:
  void add(std::string_view name, const Snapshot& bodies, double softening) {
    add(name, {bodies, {softening}}, SofteningKernel::Plummer);
  }

  void add(std::string_view name, test::SoftenedBodies softened, SofteningKernel kernel) {
    const size_t count = softened.bodies.size();
    System& system = systems_.emplace_back(System{fmt::format("{}, N = {}", name, count), std::move(softened),
                                                  kernel, sample_indices(count, kSamples)});
    system.exact.resize(system.sample.size());
    system.sums_of_sizes.resize(system.sample.size());
    const ForceRequest request = system.request();
    const auto sum = [&](size_t k) {
      const Field field = exact_field(request, system.sample[k], 0, count);
      system.exact[k] = field.acceleration;
      system.sums_of_sizes[k] = field.sum_of_sizes;
    };
    exec_.for_each(system.sample.size(), sum, 1);
  }

  static void print_progress(std::string_view stage, const Fit& fit) {
    fmt::print("After {}: mean cost {:.0f}, worst error {:.2f}\n", stage, fit.outcome.cost,
               fit.outcome.error);
    std::fflush(stdout);
  }

  Outcome evaluate(const System& system, const OpeningConstants& constants, double force_error) {
    std::vector<Vec3d> acceleration(system.softened.bodies.size());
    ForceRequest request = system.request();
    request.acceleration = acceleration.data();
    const auto cost = static_cast<double>(counted_fmm(exec_, request, constants, force_error));
    std::vector<Vec3d> found;
    found.reserve(system.sample.size());
    for (const size_t i : system.sample) found.push_back(acceleration[i]);
    const ForceError error = compare_forces(found, system.exact, system.sums_of_sizes, force_error);
    // The tests allow the worst body 20 times the error of the 99th percentile.
    return {cost / static_cast<double>(acceleration.size()),
            std::max(error.p99, error.max / 20) / force_error};
  }

  Fit measure(const OpeningConstants& constants, bool prints = false) {
    double log_costs = 0;
    double worst = 0;
    for (const System& system : systems_) {
      if (prints) fmt::print("\n{:56}", system.name);
      for (const double force_error : kForceErrors) {
        const Outcome outcome = evaluate(system, constants, force_error);
        if (prints) fmt::print("{:6.2f} ({:6.0f})", outcome.error, outcome.cost);
        log_costs += std::log(outcome.cost);
        worst = std::max(worst, outcome.error);
      }
    }
    return {constants,
            {std::exp(log_costs / static_cast<double>(systems_.size() * kForceErrors.size())), worst}};
  }

  Fit with_share_times(Fit fit, double factor) {
    fit.constants.share *= static_cast<float>(factor);
    return measure(fit.constants);
  }

  // The power p for which cost goes as error^-p when only `share` changes.
  double cost_of_accuracy(const Fit& fit) {
    const Outcome strict = with_share_times(fit, 0.5).outcome;
    const Outcome lenient = with_share_times(fit, 2).outcome;
    if (!(lenient.error > strict.error)) throw Error("the error does not depend on `share`; use more bodies");
    return std::log(strict.cost / lenient.cost) / std::log(lenient.error / strict.error);
  }

  // Changes `share` until the worst error is just under the limit. The two are roughly proportional.
  Fit at_limit(Fit fit) {
    constexpr int kTries = 8;
    constexpr double kCloseEnough = 0.96;
    std::optional<Fit> cheapest;
    for (int tries = 1;; ++tries) {
      const double used = fit.outcome.error / kMostError;
      if (used <= 1 && (!cheapest || fit.outcome.cost < cheapest->outcome.cost)) cheapest = fit;
      if ((used <= 1 && used > kCloseEnough) || tries == kTries) break;
      fit = with_share_times(fit, std::clamp((1 + kCloseEnough) / 2 / used, 0.25, 4.0));
    }
    if (!cheapest) throw Error("no `share` was found that keeps the error with these constants");
    return *cheapest;
  }

  CountingExec exec_;
  std::vector<System> systems_;
};

template <class Number>
Number parse_at_least(std::string_view text, Number least) {
  Number value{};
  const auto [end, failure] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (failure != std::errc() || end != text.data() + text.size() || !(value >= least))
    throw Error(fmt::format("expected a number of at least {}, not '{}'", least, text));
  return value;
}

void run(std::span<char*> arguments) {
  OpeningConstants constants;
  std::vector<size_t> sizes;
  int rounds = 0;
  for (std::string_view value : arguments) {
    const std::string_view name = take_until(value, "=");
    if (name == "n") {
      sizes.push_back(parse_at_least<size_t>(value, 1000));
    } else if (name == "rounds") {
      rounds = parse_at_least(value, 0);
    } else {
      constants.*find_by_name(std::span(kConstants), name, "constant").member = parse_at_least(value, 0.F);
    }
  }
  if (sizes.empty()) throw Error("usage: fit_opening_rule n=BODIES... [rounds=ROUNDS] [CONSTANT=VALUE...]");
  Fitter fitter(sizes);
  fitter.report(constants);
  if (rounds > 0) fitter.report(fitter.search(constants, rounds));
}

}  // namespace
}  // namespace orrery::tree

int main(int argc, char** argv) try {
  orrery::tree::run(std::span(argv, argc).subspan(1));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
