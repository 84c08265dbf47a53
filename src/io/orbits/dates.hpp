#pragma once

// Days of the Gregorian calendar as Julian dates. Each is empty if there is no such day.

#include <optional>
#include <string_view>

namespace orrery {

// At the midnight that starts it.
std::optional<double> julian_date(int year, int month, int day);

// 20230225.5
std::optional<double> unpack_digits_of_date(double digits);

// 2023-02-25, 2023-02-25.5 or 2023-02-25T12:00:00
std::optional<double> parse_date(std::string_view text);

}  // namespace orrery
