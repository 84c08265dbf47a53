#include "io/orbits/elements.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "core/text.hpp"
#include "io/orbits/dates.hpp"
#include "io/orbits/orbit_formats.hpp"
#include "io/text/cells.hpp"
#include "io/text/lines.hpp"

namespace orrery::elements {
namespace {

struct Spellings {
  std::string_view exact;  // where letter case tells two things apart
  std::string_view loose;  // lower case, letters only
};

constexpr std::array<Spellings, kElementCount> kSpellings{{
    {"", "i in inc incl inclination"},
    {"Omega OMEGA Ω", "om node raan lan longnode ascendingnode longitudeofascendingnode"},
    {"omega ω", "w peri argperi argp argument argumentofperihelion argumentofpericentre argumentofperiapsis"},
    {"ϖ", "varpi pomega longperi longitudeofperihelion"},
    {"M", "ma meananomaly"},
    {"f", "ta nu trueanomaly"},
    {"L", "lambda meanlongitude"},
    {"a A", "sma semimajoraxis"},
    {"q", "qr perihelion periheliondist periheliondistance pericentre pericenter"},
    {"e E", "ec ecc eccentricity"},
    {"", "epoch epochjd epochmjd epochtdb epochcal jd jdtdb jdtt mjd mjdtdb mjdtt"},
    {"", "tp tptdb tpcal tperi periheliontime"},
}};

struct Title {
  std::string_view name, unit;
};

// "a [au]", "i (deg)" or "node_deg".
Title split_title(std::string_view title) {
  if (title.find_first_of("[(") != std::string_view::npos) {
    const std::string_view name = trim(take_until(title, "[("));
    return {name, trim(take_until(title, "])"))};
  }
  const size_t mark = title.find_last_of("_ ");
  if (mark != std::string_view::npos && is_one_of(lower_case(title.substr(mark + 1)), "deg rad au km"))
    return {title.substr(0, mark), title.substr(mark + 1)};
  return {title};
}

Element element_of(std::string_view title) {
  const std::string_view name = split_title(title).name;
  std::string key = lower_case(name);
  std::erase_if(key,
                [](char letter) { return letter == '_' || letter == ' ' || letter == '-' || letter == '.'; });
  const auto found = std::ranges::find_if(kSpellings, [&](Spellings words) {
    return is_one_of(name, words.exact) || is_one_of(key, words.loose);
  });
  return static_cast<Element>(found - kSpellings.begin());
}

bool is_full_name(std::string_view title) {
  return is_one_of(lower_case(title), "full_name fullname") || lower_case(title) == "full name";
}

double as_julian_date(std::string_view title, double value) {
  constexpr double kModifiedStart = 2400000.5;
  if (value >= 1e4 && value <= 1e5) return value + kModifiedStart;
  if (value >= 1e6 && value < 1e7) return value;
  if (const std::optional<double> date = unpack_digits_of_date(value)) return *date;
  throw Error(
      fmt::format("{} is {}, which is no Julian date, modified one or calendar date", excerpt(title), value));
}

}  // namespace

// Of two columns for one element, such as epoch and epoch_mjd, the first is used. But a lone capital gives
// way: beside "ma", M is the mass. So does a calendar date, which has fewer digits.
Columns read_titles(const Row& titles) {
  Columns columns = columns_from_titles(titles);
  std::array<bool, kElementCount> seen{};
  const bool has_full_names = std::ranges::any_of(titles, is_full_name);
  for (Column& column : columns) {
    const Element element = element_of(column.title);
    const bool gives_way = (is_one_of(column.title, "A E M L") || column.title.ends_with("cal")) &&
                           std::ranges::count(titles, element, element_of) > 1;
    if (element < kElementCount && !gives_way && !(column.field == Field::Mass && column.unit_in_si)) {
      column = {.title = column.title, .must_be_number = !std::exchange(seen[element], true)};
      if (element >= kEpoch) column.parse_text = parse_date;
    } else if (has_full_names && (is_full_name(column.title) || column.field == Field::Name)) {
      column.field = is_full_name(column.title) ? Field::Name : Field::Unused;
    } else if (lower_case(column.title) == "spkid" && !has_field(columns, Field::Id)) {
      column.field = Field::Id;
    } else if (column.field == Field::Time) {
      column = {.title = column.title};
    }
  }
  return columns;
}

bool names_elements(const Row& titles) {
  const auto has = [&](Element element) { return std::ranges::count(titles, element, element_of) > 0; };
  return has(kEccentricity) && (has(kAxis) || has(kPericentre)) && has(kInclination);
}

Elements::Elements(const Columns& columns, Snapshot& bodies) {
  std::vector<Element> unlabelled;
  bool has_radians = false;
  for (const Column& column : columns) {
    if (!column.must_be_number) continue;
    const Element element = element_of(column.title);
    const auto source = std::ranges::find_if(
        bodies.extra, [&](const auto& one) { return one.info.name == cell_to_text(column.title); });
    if (source == bodies.extra.end() || source->values.index() != 0)
      throw Error(fmt::format("two columns are named {}", excerpt(column.title)));
    values_[element] = std::move(std::get<0>(source->values));
    bodies.extra.erase(source);
    const std::string_view unit = split_title(column.title).unit;
    convert(element, column.title, unit);
    if (element < kAxis && unit.empty()) unlabelled.push_back(element);
    has_radians |= element < kAxis && lower_case(unit).starts_with("rad");
  }
  require_degrees(unlabelled, has_radians ? 1 : 3);
}

void Elements::convert(Element element, std::string_view title, std::string_view unit) {
  double factor = 1;
  if (element < kAxis) {
    const std::string word = lower_case(unit);
    const bool is_degrees = word.empty() || word.starts_with("deg") || word == "°";
    factor = is_degrees ? kRadiansPerDegree : word.starts_with("rad") ? 1 : 0;
  } else if (element < kEccentricity && !unit.empty()) {
    factor = parse_title_unit(unit, Dimension::Length).value_or(0) / kAstronomicalUnit;
  }
  if (factor == 0)
    throw Error(ErrorCode::UnitsNeeded, fmt::format("the unit of {} is not known", excerpt(title)));
  for (double& value : values_[element]) {
    value *= factor;
    if (element >= kEpoch && !std::isnan(value)) value = as_julian_date(title, value);
  }
}

// `fewest` small angles that are not zero raise the doubt.
void Elements::require_degrees(const std::vector<Element>& unlabelled, size_t fewest) const {
  size_t turned = 0;
  for (const Element element : unlabelled) {
    for (const double angle : values_[element]) {
      if (std::abs(angle) > 6.3 * kRadiansPerDegree) return;
      turned += (element != kInclination || fewest == 1) && std::abs(angle) > 0;
    }
  }
  if (turned < fewest) return;
  throw Error(
      ErrorCode::UnitsNeeded,
      "none of its angles with no unit is above 2π, so they may be in radians. Put [deg] or [rad] after each "
      "angle's title");
}

}  // namespace orrery::elements
