#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <span>
#include <string>
#include <string_view>

#include "core/snapshot.hpp"

namespace orrery {

// A file that is read piece by piece, so that it is never in memory whole.
class InputFile {
 public:
  static constexpr size_t kHeadBytes = 1 << 16;

  // Throws an Error if the file is missing, unreadable or empty.
  explicit InputFile(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }
  uint64_t size() const { return size_; }

  // The first 64 KiB, from which the format is recognised.
  std::string_view head() const { return head_; }

  // Valid until the next read. Throws an Error that names `what` if the file ends first.
  std::string_view read(uint64_t offset, size_t bytes, std::string_view what);

  // Throws the same Error without reading.
  void require(uint64_t end, std::string_view what) const;

 private:
  std::filesystem::path path_;
  std::ifstream stream_;
  uint64_t size_ = 0;
  std::string head_;
  std::string buffer_;
};

// Sizes the snapshot, after checking `count` against the limit and the free memory.
void allocate_bodies(Snapshot& snapshot, uint64_t count, size_t extra_bytes_per_body = 0);

}  // namespace orrery
