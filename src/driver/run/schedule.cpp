#include "driver/run/schedule.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "core/units.hpp"

namespace orrery {
namespace {

// Beyond this, neighbouring multiples are too close to tell apart safely.
constexpr double kMostMultiples = 1e12;

double rounded(double value, int digits) {
  if (std::abs(value) > 1e300) return value;
  return parse_quantity(fmt::format("{:.{}g}", value, digits), Dimension::None, {});
}

double intervals_in(double time, double interval) {
  const double count = std::floor(time / interval);
  if (!(std::abs(count) < kMostMultiples)) {
    throw UsageError(ErrorCode::BadValue,
                     fmt::format("every: {} is too short beside a time of {}", interval, time));
  }
  return count;
}

}  // namespace

Schedule::Schedule(double start, double interval, int64_t first_number)
    : start_(start),
      interval_(interval),
      first_number_(first_number),
      interval_is_short_decimal_(rounded(interval, 10) == interval),
      multiples_before_start_(intervals_in(start, interval)) {
  if (multiple(multiples_before_start_ + 1) <= start + 1e-9 * interval) ++multiples_before_start_;
}

// Three times 0.1 is 0.3 here, as the user meant, and not 0.30000000000000004.
double Schedule::multiple(double count) const {
  return interval_is_short_decimal_ ? rounded(count * interval_, 15) : count * interval_;
}

double Schedule::time_of(int64_t number) const {
  number -= first_number_;
  return number == 0 ? start_ : multiple(multiples_before_start_ + static_cast<double>(number));
}

int64_t Schedule::first_at_or_after(double time) const {
  auto number = first_number_ + static_cast<int64_t>(std::max(
                                    0.0, intervals_in(time, interval_) - multiples_before_start_ - 1));
  while (time_of(number) < time) ++number;
  return number;
}

}  // namespace orrery
