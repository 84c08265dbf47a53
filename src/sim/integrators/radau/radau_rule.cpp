#include "sim/integrators/radau/radau_rule.hpp"

#include <cmath>

namespace orrery::radau {
namespace {

using Wide = long double;

// Zero, and the other roots of the sum of the Legendre polynomials P7 and P8, moved to [0, 1].
constexpr Nodes kNode{{0, 0.05626256053692214646565, 0.18024069173689236498758, 0.35262471711316963737391,
                       0.54715362633055538300145, 0.73421017721541053152321, 0.88532094683909576809036,
                       0.97752061356128750189117}};

Wide lagrange(int k, Wide s) {
  Wide product = 1;
  for (int m = 0; m < kNodes; ++m) {
    if (m != k) product *= (s - kNode.at[m]) / (Wide{kNode.at[k]} - kNode.at[m]);
  }
  return product;
}

// From 0 to `end`, by the five-point Gauss rule, which is exact up to degree 9.
template <class Function>
Wide integral(Wide end, const Function& f) {
  Wide sum = Wide{128} / 225 * f(end / 2);
  for (const int sign : {-1, 1}) {
    const Wide offset = std::sqrt(5 + sign * 2 * std::sqrt(Wide{10} / 7)) / 3;
    const Wide weight = (322 - sign * 13 * std::sqrt(Wide{70})) / 900;
    sum += weight * (f(end * (1 - offset) / 2) + f(end * (1 + offset) / 2));
  }
  return sum * end / 2;
}

Wide kick(int k, Wide end) {
  return integral(end, [&](Wide s) { return lagrange(k, s); });
}

Wide drift(int k, Wide end) {
  return integral(end, [&](Wide s) { return (end - s) * lagrange(k, s); });
}

// The coefficients of L_k, from the constant up.
std::array<Wide, kNodes> expand(int k) {
  std::array<Wide, kNodes> coefficient{1};
  for (int m = 0; m < kNodes; ++m) {
    if (m == k) continue;
    for (int p = kNodes - 1; p >= 0; --p) {
      const Wide shifted = p > 0 ? coefficient[p - 1] : 0;
      coefficient[p] = (shifted - kNode.at[m] * coefficient[p]) / (Wide{kNode.at[k]} - kNode.at[m]);
    }
  }
  return coefficient;
}

void set_weight(Quadrature& weights, int k, Wide value) {
  weights.high.at[k] = static_cast<double>(value);
  weights.low.at[k] = static_cast<double>(value - weights.high.at[k]);
}

Rule make_rule() {
  Rule made{kNode};
  for (int k = 0; k < kNodes; ++k) {
    const std::array<Wide, kNodes> coefficient = expand(k);
    made.normalizer.at[k] = static_cast<double>(coefficient.back());
    set_weight(made.whole_kick, k, kick(k, 1));
    set_weight(made.whole_drift, k, drift(k, 1));
    for (int n = 0; n < kNodes; ++n) {
      made.kick[k].at[n] = static_cast<double>(kick(k, kNode.at[n]));
      made.drift[k].at[n] = static_cast<double>(drift(k, kNode.at[n]));
      made.power[n].at[k] = static_cast<double>(coefficient[n] / ((n + 1) * (n + 2)));
    }
  }
  return made;
}

}  // namespace

const Rule& rule() {
  static const Rule kRule = make_rule();
  return kRule;
}

}  // namespace orrery::radau
