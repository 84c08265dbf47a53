// Short titles mean different things in different tables, so the values have to bear them out.
#include <fmt/format.h>

#include <cmath>

#include "core/text.hpp"
#include "io/orbits/dates.hpp"
#include "io/orbits/elements.hpp"
#include "io/orbits/orbit_formats.hpp"
#include "io/text/lines.hpp"

namespace orrery::elements {
namespace {

void require_elements(const Elements& elements) {
  const auto require = [](bool holds, std::string_view what) {
    if (!holds)
      throw Error(ErrorCode::ColumnsNeeded, fmt::format("its orbital elements have no column for {}", what));
  };
  require(elements.has(kInclination), "the inclination (i)");
  require(elements.has(kNode), "the longitude of the ascending node (node or om)");
  require(elements.has(kArgument) || elements.has(kPericentreLongitude),
          "the argument of pericentre (peri or w)");
  require(elements.has(kMeanAnomaly) || elements.has(kTrueAnomaly) || elements.has(kMeanLongitude) ||
              elements.has(kPericentreTime),
          "the place on the orbit (M, ma, true_anomaly or tp)");
}

// A lone m or M may be the mass or the mean anomaly, and another column gives the place on the orbit in
// either case.
void require_clear_masses(const Columns& columns, const Elements& elements, const Snapshot& bodies) {
  constexpr double kHeavy = 0.1;
  const auto refuse = [&](std::string_view title, size_t i, double value) {
    throw Error(
        ErrorCode::ColumnsNeeded,
        fmt::format("{} has {} = {:.6g}, which may be a mass or a mean anomaly. Title that column mass or ma",
                    bodies.describe(i), title, value));
  };
  const auto has_title = [&](std::string_view title) {
    return std::ranges::count(columns, title, &Column::title) > 0;
  };
  const auto heaviest = std::ranges::max_element(bodies.mass);
  if (has_title("m") && !elements.has(kMeanAnomaly) && *heaviest > kHeavy)
    refuse("m", heaviest - bodies.mass.begin(), *heaviest);
  // With an epoch, the two places can be compared instead.
  if (!has_title("M") || has_field(columns, Field::Mass) || !elements.has(kPericentreTime) ||
      elements.has(kEpoch))
    return;
  const auto degrees = [&](size_t i) { return elements.at(kMeanAnomaly, i) / kRadiansPerDegree; };
  for (size_t i = 0; i < bodies.size(); ++i) {
    if (!(degrees(i) >= 0 && degrees(i) < kHeavy) || elements.at(kEccentricity, i) > kNearlyOpen) return;
  }
  if (degrees(0) > 0) refuse("M", 0, degrees(0));
}

// Whether the columns that each give the place on an ellipse differ by more than their rounding explains.
bool places_differ(const Elements& elements, size_t i, const StatedOrbit& orbit, bool is_about_sun) {
  const double e = orbit.eccentricity, half = elements.at(kTrueAnomaly, i) / 2;
  if (!(e < kNearlyOpen)) return false;
  const double eccentric =
      2 * std::atan2(std::sqrt(1 - e) * std::sin(half), std::sqrt(1 + e) * std::cos(half));
  const double days = elements.at(kEpoch, i) - elements.at(kPericentreTime, i);
  const double swept =
      is_about_sun ? days * kGaussConstant * std::pow((1 - e) / orbit.pericentre, 1.5) : kNoValue;
  // Programs define the longitudes of a retrograde orbit in different ways.
  const double longitude = std::cos(orbit.inclination) > 0 ? elements.at(kMeanLongitude, i) : kNoValue;
  double first = kNoValue;
  for (const auto& [mean_anomaly, slack] : {std::pair(elements.at(kMeanAnomaly, i), 0.0),
                                            {eccentric - e * std::sin(eccentric), 0.0},
                                            {longitude - orbit.node - orbit.argument, 0.0},
                                            {swept, 0.02 * std::abs(swept)}}) {
    if (std::isnan(first)) first = mean_anomaly;
    if (std::abs(std::remainder(mean_anomaly - first, 2 * std::numbers::pi)) > 2 * kRadiansPerDegree + slack)
      return true;
  }
  return false;
}

// A column with another meaning spoils most rows. A few bad rows must not cost a whole catalogue.
void require_one_place(const Elements& elements, bool is_about_sun, FileContents& contents) {
  if (elements.has(kMeanAnomaly) + elements.has(kTrueAnomaly) + elements.has(kMeanLongitude) +
          elements.has(kPericentreTime) <
      2)
    return;
  size_t count = 0, first = 0;
  for (size_t i = 0; i < contents.orbits.size(); ++i) {
    if (places_differ(elements, i, contents.orbits[i], is_about_sun) && count++ == 0) first = i;
  }
  if (count == 0) return;
  const std::string cause =
      fmt::format("the columns for the place on the orbit disagree in {} of its rows, first for {}", count,
                  contents.snapshot.describe(first));
  if (10 * count > contents.orbits.size())
    throw Error(ErrorCode::ColumnsNeeded,
                cause + ". Keep one of M, f, L and tp; if M is the mass, title it mass");
  contents.notes.push_back(fmt::format("Warning: {}.", cause));
}

bool is_date(std::string_view word) {
  const std::optional<double> number = parse_number(word);
  return parse_date(word) || (number > 2.3e6 && number < 2.6e6);
}

bool speaks_of_epoch(const std::string& lower) {
  return lower.find("epoch") != std::string::npos || lower.find("jd") != std::string::npos;
}

bool may_state_epoch(std::string_view remark) {
  bool has_number = false;
  for (std::string_view rest = remark; !rest.empty();) {
    const std::string_view word = take_until(rest, " \t,;:=#()[]\"");
    if (word.starts_with("J2000") || parse_number(word) == kJ2000) continue;
    if (is_date(word)) return true;
    has_number |= word.find_first_of("0123456789") != std::string_view::npos;
  }
  return has_number && speaks_of_epoch(lower_case(remark));
}

}  // namespace

void require_no_unread_epoch(const TableLayout& layout, std::span<const Line> lines,
                             const Elements& elements) {
  if (elements.has(kEpoch) || elements.has(kPericentreTime)) return;
  const auto first = std::ranges::find(lines, layout.first_row, &Line::number);
  const Row cells = first == lines.end() ? Row() : cells_of(first->text, layout.dialect.separator);
  for (size_t c = 0; c < layout.columns.size(); ++c) {
    const Column& column = layout.columns[c];
    if (!column.is_other() || column.must_be_number) continue;
    const std::string word = lower_case(column.title.substr(0, column.title.find_first_of(" [(_")));
    // A capital T is as likely a period or a temperature.
    const bool is_time = is_one_of(word, "t0 time date datetime year tdb utc") || column.title == "t" ||
                         lower_case(column.title).starts_with("t_0");
    if (!is_time && !speaks_of_epoch(lower_case(column.title)) && !(c < cells.size() && is_date(cells[c])))
      continue;
    throw Error(ErrorCode::ColumnsNeeded,
                fmt::format("its column {} may hold the epoch. If so, title it epoch; if not, add one",
                            excerpt(column.title)));
  }
  for (const Line& line : lines) {
    const bool is_remark =
        line.text != layout.header && (line.number < layout.first_row || is_comment(line.text));
    if (!is_remark || !may_state_epoch(line.text)) continue;
    throw Error(ErrorCode::ColumnsNeeded,
                fmt::format("line {}: {} may state the epoch. Give the epoch in a column titled epoch",
                            line.number, excerpt(trim(line.text))));
  }
}

void require_clear_columns(const Columns& columns, const Elements& elements, bool is_about_sun,
                           FileContents& contents) {
  require_elements(elements);
  require_clear_masses(columns, elements, contents.snapshot);
  require_one_place(elements, is_about_sun, contents);
}

}  // namespace orrery::elements
