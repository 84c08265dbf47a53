#include "sim/integrators/failures.hpp"

#include <fmt/format.h>

namespace orrery {

Error describe(const Overflow& overflow, const Labels& labels, std::string_view time) {
  return {ErrorCode::Overflow,
          fmt::format("the motion of {} overflowed after time {}; the state at that time is kept",
                      labels.describe(overflow.body), time)};
}

Error describe(const Stall& stall, const Labels& labels, std::string_view time, const Plan& plan) {
  if (stall.body == stall.partner) {
    return {
        ErrorCode::Stall,
        fmt::format(
            "after time {}, {} is so near the centre of the fixed potential that its steps would never end",
            time, labels.describe(stall.body))};
  }
  return {ErrorCode::Stall,
          fmt::format(
              "after time {}, {} and {} hold the run up: they are so close that their steps would never end",
              time, labels.describe(std::min(stall.body, stall.partner)),
              labels.describe(std::max(stall.body, stall.partner))),
          {plan.settings.merge ? Suggestion{"To make such a pair one body, raise", "merge_radius"}
                               : Suggestion{"To make such a pair one body, give", "merge", "true"},
           {plan.softening > 0 ? "To let it pass, raise" : "To let it pass, set", "softening"}}};
}

}  // namespace orrery
