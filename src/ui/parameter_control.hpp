#pragma once

#include "core/parameter.hpp"
#include "core/snapshot.hpp"
#include "ui/widgets.hpp"

namespace orrery::ui {

// What "auto" stands for at present. For a number that has no "auto", the first step up from zero.
struct Automatic {
  std::optional<double> value;  // of a number
  std::string reason;
};

// The left column of a parameter's row, with its help, unit and key in a tooltip.
void parameter_label(const Parameter& parameter, const Units& units, std::string_view label = {});

// A row with the control that suits the parameter's type and range, whose landmark is the parameter's name.
// What the user enters goes into `edits`, as text for Parameter::set.
void parameter_row(const Parameter& parameter, const Units& units, SettingsText& edits,
                   const Automatic& automatic = {}, std::string_view label = {});

// "point_size" as "Point size".
std::string sentence_case(std::string_view key);

}  // namespace orrery::ui
