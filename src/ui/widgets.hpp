#pragma once

// The interface's vocabulary. Text is always shown as it is: never read as a format or an ImGui label.

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ui/icons.hpp"
#include "ui/theme.hpp"

namespace orrery::ui {

// Where a named control was drawn, so that tests can send input events to it.
struct Landmark {
  std::string name;
  ImVec2 min;
  ImVec2 max;
};

// Names the last item. The controls below name themselves. Landmarks are collected only if ImGui's
// io.UserData points to a std::vector<Landmark>.
void landmark(std::string_view name);

void text(std::string_view words, ImU32 color = color::kText, float size = kBodyText);
void paragraph(std::string_view words, ImU32 color = color::kDim, float size = kSmallText);
void heading(std::string_view words);
// Of the last item.
void tooltip(std::string_view words, std::string_view footnote = {});

// Draws text with the given fraction of its box at `anchor`: {0.5, 0.5} centres it.
void draw_text(ImDrawList& list, ImVec2 anchor, ImVec2 alignment, std::string_view words,
               ImU32 color = color::kText, float size = kBodyText);
ImVec2 text_size(std::string_view words, float size = kBodyText);

// A label in the left column. The next item fills the rest of the row.
void row_label(std::string_view label, std::string_view help = {}, std::string_view footnote = {});
// A label and its value, as one row.
void reading(std::string_view label, std::string_view value, std::string_view help = {});
// A large figure over its caption.
void figure(std::string_view value, std::string_view caption, float width);
// Between 0 and 1.
void progress_bar(float fraction, float width, ImU32 color = color::kAccent);

enum class Emphasis { Quiet, Plain, Selected, Primary };

// With no width, it fits its label.
bool button(std::string_view label, float width = 0, Emphasis emphasis = Emphasis::Plain);
bool icon_button(std::string_view name, Icon icon, float size, Emphasis emphasis = Emphasis::Quiet,
                 std::optional<ImU32> tint = {});
// The width of each of `count` items that share the rest of the row.
float shared_width(int count);

// These fill the rest of the row, and their names are not shown.
bool toggle(std::string_view name, bool& on);
// Over the whole of [0, 1].
bool slider(std::string_view name, float& fraction, std::string_view shown, float width = 0);

struct Option {
  std::string value;
  std::string label;  // the value, if empty
  std::string help;
  bool enabled = true;
};

// Side by side if they fit, else as a menu. Gives the value that the user picked. Each option's landmark is
// "name/value".
std::optional<std::string> choice(std::string_view name, std::span<const Option> options,
                                  std::string_view current);

// Gives what the user typed, once they leave the field.
std::optional<std::string> text_field(std::string_view name, std::string value, std::string_view hint = {},
                                      float width = 0);

// A heading that folds what follows it. True while unfolded.
bool fold(std::string_view label);

// A fixed window with the given fraction of its box at `anchor`. Where `size` is zero, it fits its contents.
// Call ImGui::End whatever it returns.
bool begin_card(const std::string& id, ImVec2 anchor, ImVec2 alignment, ImVec2 size = {},
                ImGuiWindowFlags flags = 0);

// A centred dialog with a title and a close button, which Escape also closes. If it returns true, draw the
// contents and call end_dialog. With no height, it fits them.
bool begin_dialog(const char* title, bool& open, float width, float height = 0);
void end_dialog(bool open);

// For example "1,048,576".
std::string with_commas(int64_t count);
// Three figures and a prefix, as in "6.35 T".
std::string with_prefix(double value);

}  // namespace orrery::ui
