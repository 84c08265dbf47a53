#include "sim/planning/survey/classes.hpp"

#include <climits>
#include <map>
#include <tuple>

namespace orrery::survey {
namespace {

constexpr double kWidestGap = 4;

// Values within a factor of two.
struct Range {
  double least;
  double most;

  void cover(double value) { *this = {std::min(least, value), std::max(most, value)}; }
  bool is_near(Range other) const {
    if (least <= 0 || other.least <= 0) return least == other.least;
    return least <= kWidestGap * other.most && other.least <= kWidestGap * most;
  }
};

int octave(double value) { return value > 0 ? std::ilogb(value) : value == 0 ? INT_MIN + 1 : INT_MIN; }

// The bodies in one octave of mass and one of softening.
struct Bin {
  Range mass;
  Range softening;
  uint32_t joined;  // to an earlier bin, or to itself
  size_t count = 0;
  double total_mass = 0;
};

}  // namespace

Classes find_classes(const Snapshot& bodies) {
  const auto traits = [&](size_t i) {
    return std::tuple(bodies.kind[i], bodies.component.empty() ? 0 : bodies.component[i], bodies.mass[i],
                      bodies.stated_softening(i));
  };
  std::map<std::tuple<Kind, int, int, int>, uint32_t> numbers;
  std::vector<Bin> bins;
  Classes classes{.of_body = std::vector<uint32_t>(bodies.size())};
  for (size_t begin = 0, end = 0; begin < bodies.size(); begin = end) {
    const auto [kind, component, mass, softening] = traits(begin);
    for (end = begin + 1; end < bodies.size() && traits(end) == traits(begin);) ++end;
    const auto fresh = static_cast<uint32_t>(bins.size());
    const uint32_t number =
        numbers.try_emplace({kind, component, octave(mass), octave(softening)}, fresh).first->second;
    if (number == fresh) bins.push_back({{mass, mass}, {softening, softening}, number});
    Bin& bin = bins[number];
    bin.mass.cover(mass);
    bin.softening.cover(softening);
    bin.count += end - begin;
    bin.total_mass += static_cast<double>(end - begin) * mass;
    std::fill_n(classes.of_body.data() + begin, end - begin, number);
  }

  const auto root = [&](uint32_t number) {
    while (bins[number].joined != number) number = bins[number].joined = bins[bins[number].joined].joined;
    return number;
  };
  for (auto a = numbers.begin(); a != numbers.end(); ++a) {
    const auto [kind, component, mass_octave, softening_octave] = a->first;
    const auto last = numbers.upper_bound({kind, component, mass_octave + 3, INT_MAX});
    for (auto b = std::next(a); b != last; ++b) {
      const Bin &first = bins[a->second], &second = bins[b->second];
      if (first.mass.is_near(second.mass) && first.softening.is_near(second.softening))
        bins[root(b->second)].joined = root(a->second);
    }
  }

  std::map<uint32_t, uint32_t> class_of_root;
  std::vector<uint32_t> class_of_bin(bins.size());
  for (const auto& [key, number] : numbers) {
    const Bin& bin = bins[number];
    const auto [found, is_new] = class_of_root.try_emplace(root(number), classes.list.size());
    if (is_new) classes.list.push_back({std::get<0>(key), 0, 0, bin.softening.least, bin.softening.most});
    BodyClass& own = classes.list[class_of_bin[number] = found->second];
    own.count += bin.count;
    own.mass += bin.total_mass;
    own.least_softening = std::min(own.least_softening, bin.softening.least);
    own.largest_softening = std::max(own.largest_softening, bin.softening.most);
  }
  for (uint32_t& number : classes.of_body) number = class_of_bin[number];
  return classes;
}

}  // namespace orrery::survey
