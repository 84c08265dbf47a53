#pragma once

#include <filesystem>

namespace orrery {

// Keeps other runs off an output and off its name in other formats, whose logs it shares, through a hidden
// file beside it. The operating system holds the lock, so it ends with the process, however that ends. A file
// system with no locks lets everyone through.
class OutputLock {
 public:
  // Throws an Error if someone else holds it.
  explicit OutputLock(const std::filesystem::path& out);
  OutputLock(const OutputLock&) = delete;
  ~OutputLock();

 private:
  bool try_to_take();

  std::filesystem::path path_;
  int descriptor_ = -1;
};

}  // namespace orrery
