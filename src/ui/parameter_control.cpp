#include "ui/parameter_control.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

namespace orrery::ui {
namespace {

// Gives the text that the user entered.
struct Control {
  using Entry = std::optional<std::string>;

  const Parameter& parameter;
  const Units& units;
  const Automatic& automatic;

  Entry operator()(const bool* field) const {
    bool on = *field;
    return toggle(parameter.name, on) ? Entry(fmt::to_string(on)) : std::nullopt;
  }

  Entry operator()(const std::string* field) const {
    if (parameter.choices.empty()) return text_field(parameter.name, *field);
    std::vector<Option> options;
    options.reserve(parameter.choices.size());
    for (const std::string_view value : parameter.choices) {
      options.push_back({std::string(value), sentence_case(value), value == *field ? automatic.reason : ""});
    }
    return choice(parameter.name, options, *field);
  }

  Entry operator()(const double* field) const {
    const bool bounded = parameter.dimension == Dimension::None && parameter.max - parameter.min < 1e4;
    return bounded ? bounded_number(*field) : number(*field, false);
  }
  Entry operator()(const std::optional<double>* field) const { return number(*field, true); }
  Entry operator()(const int64_t* field) const { return whole_number(*field, false); }
  Entry operator()(const std::optional<int64_t>* field) const { return whole_number(*field, true); }

  Entry bounded_number(double value) const {
    const bool logarithmic = parameter.min > 0 && parameter.max >= 50 * parameter.min;
    const auto warp = [&](double x) { return logarithmic ? std::log(x) : x; };
    auto fraction =
        static_cast<float>((warp(value) - warp(parameter.min)) / (warp(parameter.max) - warp(parameter.min)));
    if (!slider(parameter.name, fraction, fmt::format("{:.3g}", value))) return std::nullopt;
    // A hundred stops, so that the middle of the range can be found again.
    const double warped =
        std::lerp(warp(parameter.min), warp(parameter.max), std::round(fraction * 100) / 100.0);
    const double rounded = std::stod(fmt::format("{:.3g}", logarithmic ? std::exp(warped) : warped));
    return fmt::to_string(std::clamp(rounded, parameter.min, parameter.max));
  }

  Entry number(std::optional<double> value, bool optional) const {
    const auto show = [&](double x) { return format_quantity(x, parameter.dimension, units); };
    return stepped_field(value, optional, show);
  }

  Entry whole_number(std::optional<int64_t> value, bool optional) const {
    const auto show = [&](double x) { return fmt::format("{:.0f}", x); };
    if (value && *value > int64_t{1} << 52) return text_field(parameter.name, fmt::to_string(*value));
    return stepped_field(value ? std::optional(static_cast<double>(*value)) : std::nullopt, optional, show,
                         true);
  }

  // A field between buttons that halve and double it. Emptying it goes back to "auto".
  template <class Show>
  Entry stepped_field(std::optional<double> value, bool optional, const Show& show,
                      bool whole = false) const {
    const float side = ImGui::GetFrameHeight();
    const float gap = dp(3);
    const std::string hint = !optional ? "" : automatic.value ? show(*automatic.value) : "auto";
    Entry entry = text_field(parameter.name, value ? show(*value) : "", hint,
                             ImGui::GetContentRegionAvail().x - 2 * (side + gap));
    if (optional)
      tooltip(value ? "Empty the field to choose automatically" : "Chosen automatically",
              value ? "" : automatic.reason);
    if (entry && entry->empty()) entry = optional ? Entry("auto") : std::nullopt;

    const double present = value.value_or(automatic.value.value_or(0));
    // From zero, the first step up is to a value that suits the system.
    const double up = present != 0 ? 2 * present : whole ? 1 : automatic.value.value_or(0);
    const double down = !optional && automatic.value && present <= *automatic.value ? 0 : present / 2;
    for (const bool raise : {false, true}) {
      const double next = std::clamp(raise   ? up
                                     : whole ? std::floor(down)
                                             : down,
                                     parameter.min, parameter.max);
      ImGui::SameLine(0, gap);
      ImGui::BeginDisabled(next == present || (present == 0 && up == 0));
      const std::string name = fmt::format("{}/{}", parameter.name, raise ? "double" : "halve");
      if (icon_button(name, raise ? Icon::Plus : Icon::Minus, side, Emphasis::Plain))
        entry = fmt::to_string(next);
      ImGui::EndDisabled();
      tooltip(raise ? "Double" : "Halve");
    }
    return entry;
  }
};

std::string unit_note(const Parameter& parameter, const Units& units) {
  if (parameter.dimension == Dimension::None) return "";
  if (!units.is_physical()) return "In N-body units, with G = 1. ";
  return fmt::format("Type a unit with it: a bare 1 is {}. ", format_quantity(1, parameter.dimension, units));
}

}  // namespace

std::string sentence_case(std::string_view key) {
  std::string words(key);
  std::ranges::replace(words, '_', ' ');
  if (!words.empty()) words[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(words[0])));
  return words;
}

void parameter_label(const Parameter& parameter, const Units& units, std::string_view label) {
  row_label(label.empty() ? sentence_case(parameter.name) : std::string(label), parameter.help,
            fmt::format("{}Setting: {}", unit_note(parameter, units), parameter.name));
}

void parameter_row(const Parameter& parameter, const Units& units, SettingsText& edits,
                   const Automatic& automatic, std::string_view label) {
  parameter_label(parameter, units, label);
  if (auto entry = std::visit(Control{parameter, units, automatic}, parameter.field)) {
    edits[std::string(parameter.name)] = std::move(*entry);
  }
}

}  // namespace orrery::ui
