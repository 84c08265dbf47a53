#include "media/keyframes.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/names.hpp"
#include "core/text.hpp"

namespace orrery {
namespace {

// A zoom looks even if it is even in the logarithm.
bool is_logarithmic(const Parameter& parameter) { return parameter.name == "camera_distance"; }

double* number_in(const Parameter& parameter) {
  if (const auto* plain = std::get_if<double*>(&parameter.field)) return *plain;
  const auto* open = std::get_if<std::optional<double>*>(&parameter.field);
  return open != nullptr && (*open)->has_value() ? &***open : nullptr;
}

double track_value(const Parameter& parameter) {
  const double* number = number_in(parameter);
  if (number == nullptr)
    throw UsageError(fmt::format("{} is not a number, so it cannot change smoothly", parameter.name));
  return is_logarithmic(parameter) ? std::log(*number) : *number;
}

// A cubic that never overshoots (Fritsch and Butland 1984), and starts and ends at rest.
double interpolate(const std::map<double, double>& track, double time) {
  const auto after = track.upper_bound(time);
  if (after == track.begin()) return after->second;
  const auto before = std::prev(after);
  if (after == track.end()) return before->second;

  const auto slope_at = [&](auto key) {
    if (key == track.begin() || std::next(key) == track.end()) return 0.0;
    const auto chord = [](auto a, auto b) { return (b->second - a->second) / (b->first - a->first); };
    const double in = chord(std::prev(key), key), out = chord(key, std::next(key));
    return in * out > 0 ? 2 * in * out / (in + out) : 0.0;
  };
  const double span = after->first - before->first, u = (time - before->first) / span;
  return std::lerp(before->second, after->second, u * u * (3 - 2 * u)) +
         span * u * (1 - u) * ((1 - u) * slope_at(before) - u * slope_at(after));
}

}  // namespace

Keyframes::Keyframes(std::string_view text, ViewSettings start, const Units& units) {
  try {
    while (!text.empty()) {
      const std::string_view keyframe = trim(take_until(text, ";\n"));
      if (!keyframe.empty()) read_keyframe(keyframe, start, units);
    }
    for (const Parameter& parameter : start.parameters()) {
      const auto track = tracks_.find(parameter.name);
      if (track != tracks_.end() && !track->second.contains(0)) track->second[0] = track_value(parameter);
    }
  } catch (const UsageError& error) {
    throw UsageError(error.within("keyframes"));
  }
}

void Keyframes::read_keyframe(std::string_view text, ViewSettings start, const Units& units) {
  if (text.find(':') == std::string_view::npos) {
    throw UsageError(fmt::format("'{}' is not like '5: distance=80 azimuth=90'", text));
  }
  const double seconds = parse_quantity(trim(take_until(text, ":")), Dimension::None, {});
  if (seconds < 0) throw UsageError("a time is before the video's start");
  const std::vector<Parameter> parameters = start.parameters();
  while (!text.empty()) {
    std::string_view value = take_until(text, " ,\t");
    if (value.empty()) continue;
    std::string key(take_until(value, "="));
    std::ranges::replace(key, '-', '_');
    if (std::ranges::count(parameters, "camera_" + key, &Parameter::name) > 0) key.insert(0, "camera_");
    const Parameter& parameter = find_by_name(parameters, key, "setting of the picture");
    parameter.set(value, units);
    tracks_[parameter.name][seconds] = track_value(parameter);
  }
}

void Keyframes::apply(double seconds, ViewSettings& view) const {
  for (const Parameter& parameter : view.parameters()) {
    const auto track = tracks_.find(parameter.name);
    if (track == tracks_.end()) continue;
    const double value = interpolate(track->second, seconds);
    parameter.set(fmt::to_string(std::clamp(is_logarithmic(parameter) ? std::exp(value) : value,
                                            parameter.min, parameter.max)),
                  {});
  }
}

double Keyframes::last_second() const {
  double last = 0;
  for (const auto& [name, track] : tracks_) last = std::max(last, track.rbegin()->first);
  return last;
}

}  // namespace orrery
