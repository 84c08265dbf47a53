#pragma once

#include <cstddef>

#include "core/host_device.hpp"

namespace orrery {

struct Ranked {
  double score;
  size_t index;
};

// The higher score wins, and then the lower index.
struct Better {
  ORRERY_HD Ranked operator()(Ranked a, Ranked b) const {
    return b.score > a.score || (b.score == a.score && b.index < a.index) ? b : a;
  }
};

// The first index below `count` with the greatest score(index). Scores are zero or more.
template <class Exec, class Score>
size_t index_of_greatest(Exec& exec, size_t count, const Score& score) {
  const auto rank = [=] ORRERY_HD(size_t i) { return Ranked{score(i), i}; };
  return exec.reduce(count, Ranked{-1, 0}, rank, Better{}).index;
}

}  // namespace orrery
