#include "io/orbits/dates.hpp"

#include <chrono>
#include <cmath>
#include <string>

#include "core/text.hpp"
#include "io/text/cells.hpp"

namespace orrery {

std::optional<double> julian_date(int year, int month, int day) {
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  if (!date.ok()) return {};
  constexpr double kStartOf1970 = 2440587.5;
  return kStartOf1970 + static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count());
}

std::optional<double> unpack_digits_of_date(double digits) {
  if (!(digits >= 1e7 && digits < 1e8)) return {};
  const auto whole = static_cast<int>(digits);
  const std::optional<double> midnight = julian_date(whole / 10000, whole / 100 % 100, whole % 100);
  return midnight ? std::optional(*midnight + (digits - whole)) : std::nullopt;
}

std::optional<double> parse_date(std::string_view text) {
  if (text.ends_with('Z')) text.remove_suffix(1);
  std::string digits(take_until(text, "T "));
  if (digits.size() < 10 || digits[4] != '-' || digits[7] != '-') return {};
  std::optional<double> date =
      unpack_digits_of_date(parse_number(digits.erase(7, 1).erase(4, 1)).value_or(0));
  for (const double per_day : {24.0, 1440.0, 86400.0}) {
    if (!date || text.empty()) break;
    const std::optional<double> count = parse_number(take_until(text, ":"));
    if (!(count >= 0 && count < 61)) return {};
    *date += *count / per_day;
  }
  return text.empty() ? date : std::nullopt;
}

}  // namespace orrery
