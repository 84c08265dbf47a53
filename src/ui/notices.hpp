#pragma once

#include <string>
#include <vector>

namespace orrery::ui {

// Short messages over the picture, which go away by themselves.
class Notices {
 public:
  struct Notice {
    std::string text;
    bool is_error = false;
    float seconds_left = 0;
  };

  void tell(std::string text) { add(std::move(text), false); }
  void report_error(std::string text) { add(std::move(text), true); }
  const std::vector<Notice>& shown() const { return shown_; }

  // Downwards from `top`, in the middle of the window.
  void draw(float top);

 private:
  void add(std::string text, bool is_error);

  std::vector<Notice> shown_;
};

}  // namespace orrery::ui
