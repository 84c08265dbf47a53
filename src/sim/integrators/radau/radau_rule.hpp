#pragma once

#include <array>

namespace orrery::radau {

inline constexpr int kNodes = 8;
// A polynomial through the accelerations at the nodes, integrated twice, has this many coefficients.
inline constexpr int kPathTerms = kNodes + 2;

// One value at each node of a step.
struct alignas(64) Nodes {
  double at[kNodes];
};

// Weights for the nodes. Their rounding would bias every step the same way, so it is kept too.
struct Quadrature {
  Nodes high;
  Nodes low;
};

// Collocation at the Gauss-Radau nodes of a step from 0 to 1. L_k is 1 at node k and 0 at the others.
struct Rule {
  Nodes node;
  Nodes normalizer;                 // 1 / product of (node k - node m), over m other than k
  std::array<Nodes, kNodes> kick;   // [k] is the integral of L_k up to each node
  std::array<Nodes, kNodes> drift;  // [k] is its second integral
  Quadrature whole_kick;            // the same up to 1, for each k
  Quadrature whole_drift;
  std::array<Nodes, kNodes> power;  // [p] is the coefficient of s^(p + 2) in each second integral
};

const Rule& rule();

}  // namespace orrery::radau
