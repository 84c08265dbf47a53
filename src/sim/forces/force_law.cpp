#include "sim/forces/force_law.hpp"

#include "core/error.hpp"

namespace orrery {
namespace {

constexpr size_t kLeadingNumbers = 3;
constexpr size_t kNumbersPerTerm = 4;

}  // namespace

std::vector<double> ForceLaw::numbers() const {
  std::vector<double> all{gravitational_constant, softening, damping};
  for (const PotentialTerm& term : fixed.terms())
    all.insert(all.end(), {static_cast<double>(term.shape), term.strength, term.radius, term.height});
  return all;
}

ForceLaw ForceLaw::from_numbers(std::span<const double> numbers) {
  const auto require = [](bool holds) {
    if (!holds) throw Error("the restart state's force law is damaged");
  };
  require(numbers.size() % kNumbersPerTerm == kLeadingNumbers &&
          numbers.size() / kNumbersPerTerm <= FixedPotential::kMostTerms);
  ForceLaw law{numbers[0], numbers[1], numbers[2]};
  for (size_t k = kLeadingNumbers; k < numbers.size(); k += kNumbersPerTerm) {
    require(numbers[k] >= 0 && numbers[k] <= static_cast<double>(PotentialTerm::Shape::MiyamotoNagai));
    const auto shape = static_cast<PotentialTerm::Shape>(static_cast<int>(numbers[k]));
    law.fixed.term[law.fixed.count++] = {shape, numbers[k + 1], numbers[k + 2], numbers[k + 3]};
  }
  return law;
}

}  // namespace orrery
