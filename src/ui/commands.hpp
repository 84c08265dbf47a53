#pragma once

#include <functional>

#include "ui/widgets.hpp"

namespace orrery::ui {

// Something that the user can ask for by a key or a button. The help lists every one.
struct Command {
  std::string name;
  ImGuiKeyChord key = ImGuiKey_None;
  std::function<void()> run;
  bool repeats = false;  // while the key is held
};

class Commands {
 public:
  void add(Command command) { all_.push_back(std::move(command)); }
  const std::vector<Command>& all() const { return all_; }

  void run(std::string_view name) const;
  void run_pressed() const;

  // Buttons that run a command, with its name and key as their tooltip.
  void button(std::string_view name, std::string_view label, float width = 0,
              Emphasis emphasis = Emphasis::Plain) const;
  void icon_button(std::string_view name, Icon icon, float size, Emphasis emphasis = Emphasis::Quiet,
                   std::optional<ImU32> tint = {}) const;

 private:
  void finish_button(std::string_view name, bool clicked) const;

  std::vector<Command> all_;
};

// As it is printed on the keyboard: "Ctrl+O".
std::string key_name(ImGuiKeyChord key);

// False while the user types in a field, or a dialog or menu is open.
bool keys_are_free();

}  // namespace orrery::ui
