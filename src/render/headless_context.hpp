#pragma once

#include <memory>

namespace orrery {

// An OpenGL context with no window and no display, current on this thread while it lives. It is on a graphics
// card if there is one. Throws an Error if no driver gives OpenGL 4.3.
class HeadlessContext {
 public:
  HeadlessContext();
  ~HeadlessContext();

 private:
  struct Handles;
  std::unique_ptr<Handles> handles_;
};

}  // namespace orrery
