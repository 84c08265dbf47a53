#include "io/input_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>

#include "core/error.hpp"
#include "core/memory.hpp"
#include "core/parallel.hpp"

namespace orrery {

InputFile::InputFile(const std::filesystem::path& path) : path_(path) {
  std::error_code error;
  const auto status = std::filesystem::status(path, error);
  if (error) throw Error(error.message());
  if (std::filesystem::is_directory(status)) throw Error("it is a folder, not a file");
  if (!std::filesystem::is_regular_file(status)) throw Error("it is not a plain file");
  stream_.open(path, std::ios::binary);
  if (!stream_) throw Error(std::generic_category().message(errno));
  size_ = std::filesystem::file_size(path, error);
  if (error) throw Error(error.message());
  if (size_ == 0) throw Error("the file is empty");
  head_ = read(0, std::min<uint64_t>(size_, kHeadBytes), "the header");
}

void InputFile::require(uint64_t end, std::string_view what) const {
  if (end > size_) {
    throw Error(fmt::format("the file is cut off: it has {} bytes, and needs {} for {}", size_, end, what));
  }
}

std::string_view InputFile::read(uint64_t offset, size_t bytes, std::string_view what) {
  require(offset + bytes, what);
  if (buffer_.size() < bytes) buffer_.resize(bytes);
  stream_.seekg(static_cast<std::streamoff>(offset));
  if (!stream_.read(buffer_.data(), static_cast<std::streamsize>(bytes))) {
    throw Error(fmt::format("reading {} failed; the file changed, or the disk is at fault", what));
  }
  return {buffer_.data(), bytes};
}

void allocate_bodies(Snapshot& snapshot, uint64_t count, size_t extra_bytes_per_body) {
  constexpr size_t kBytesPerBody = sizeof(double) + 2 * sizeof(Vec3d) + sizeof(uint64_t) + sizeof(Kind);
  if (count == 0) throw Error("there are no bodies");
  if (count > kMaxBodies) throw Error(fmt::format("it has {} bodies; the limit is {}", count, kMaxBodies));
  require_host_memory(static_cast<double>(count * (kBytesPerBody + extra_bytes_per_body)),
                      fmt::format("{} bodies", count));
  // Touching fresh pages costs more than reading the file, so the largest columns share the work.
  parallel_tasks(2, [&](size_t k) { (k == 0 ? snapshot.position : snapshot.velocity).resize(count); });
  snapshot.resize(count);
}

}  // namespace orrery
