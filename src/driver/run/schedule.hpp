#pragma once

#include <cstdint>

namespace orrery {

// The times of the numbered snapshots. The first is at the start, and the others fall on the multiples of the
// interval that follow it.
class Schedule {
 public:
  // Throws a UsageError if the interval is too fine for times of this size.
  Schedule(double start, double interval, int64_t first_number = 0);

  double time_of(int64_t number) const;
  int64_t first_at_or_after(double time) const;

 private:
  double multiple(double count) const;

  double start_;
  double interval_;
  int64_t first_number_;
  bool interval_is_short_decimal_;
  double multiples_before_start_;
};

}  // namespace orrery
