#include "io/atomic_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <cerrno>
#include <random>

#include "core/error.hpp"

#ifdef _WIN32
#include <io.h>
#else
#include <unistd.h>
#endif

namespace orrery {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPartialMark = ".partial-";
constexpr size_t kRandomDigits = 8;
constexpr int kMostLinks = 40;
constexpr size_t kLongestStem = 200;  // so that the hidden name fits wherever the real one does

Error already_exists(const fs::path& path) {
  return {ErrorCode::FileExists,
          fmt::format("cannot write {}: it exists", path.string()),
          {{"To replace it, give", "overwrite", "true"}}};
}

std::string last_error() { return std::generic_category().message(errno); }

#ifdef _WIN32
bool flush_to_disk(std::FILE* file) { return _commit(_fileno(file)) == 0; }
void flush_folder(const fs::path& /*folder*/) {}
#else
bool flush_to_disk(std::FILE* file) { return fsync(fileno(file)) == 0 || errno == EINVAL; }

// Makes the rename outlast a power cut, on the file systems that can.
void flush_folder(const fs::path& folder) {
  const int handle = open(folder.c_str(), O_RDONLY | O_CLOEXEC);
  if (handle < 0) return;
  fsync(handle);
  close(handle);
}
#endif

}  // namespace

AtomicFile::AtomicFile(const fs::path& path, bool overwrite) : path_(path), overwrite_(overwrite) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (fs::is_directory(status) || !path.has_filename()) fail("it is a folder");
  if (fs::exists(status) && !fs::is_regular_file(status)) fail("it is not a plain file");
  if (fs::exists(status) && !overwrite) throw already_exists(path_);
  if (error && status.type() != fs::file_type::not_found) fail(error.message());
  target_ = target_of(path);
  if (!fs::is_directory(target_.parent_path(), error)) fail("its folder does not exist");

  temporary_ =
      hidden_beside(path, fmt::format("{}{:0{}x}", kPartialMark, std::random_device()(), kRandomDigits));
  stream_.reset(std::fopen(temporary_.string().c_str(), "wbx"));
  if (!stream_) fail(last_error());
  if (fs::exists(status)) fs::permissions(temporary_, status.permissions() | fs::perms::owner_write, error);
}

AtomicFile::~AtomicFile() {
  stream_.reset();
  std::error_code ignored;
  fs::remove(temporary_, ignored);
}

void AtomicFile::write(std::string_view bytes) {
  if (std::fwrite(bytes.data(), 1, bytes.size(), stream_.get()) != bytes.size()) fail(last_error());
}

void AtomicFile::commit() {
  if (std::fflush(stream_.get()) != 0 || !flush_to_disk(stream_.get())) fail(last_error());
  if (std::fclose(stream_.release()) != 0) fail(last_error());
  move_into_place();
  flush_folder(target_.parent_path());
}

void AtomicFile::move_into_place() {
  std::error_code error;
  if (!overwrite_) {
    // Unlike a rename, a link fails if the name was taken meanwhile. Some file systems have no links.
    fs::create_hard_link(temporary_, target_, error);
    if (!error) {
      fs::remove(temporary_, error);
      return;
    }
    if (fs::exists(target_, error)) throw already_exists(path_);
  }
  fs::rename(temporary_, target_, error);
  if (error) fail(error.message());
}

void AtomicFile::fail(std::string_view reason) const {
  throw Error(ErrorCode::CannotWrite, fmt::format("cannot write {}: {}", path_.string(), reason));
}

void write_file(const fs::path& path, std::string_view bytes, bool overwrite) {
  AtomicFile file(path, overwrite);
  file.write(bytes);
  file.commit();
}

void require_writable(const fs::path& path, bool overwrite) { const AtomicFile trial(path, overwrite); }

fs::path target_of(const fs::path& path) {
  fs::path target = fs::absolute(path);
  std::error_code error;
  for (int links = 0; links < kMostLinks && fs::is_symlink(target, error); ++links)
    target = target.parent_path() / fs::read_symlink(target, error);
  return target;
}

fs::path hidden_beside(const fs::path& path, std::string_view mark) {
  const fs::path target = target_of(path);
  return target.parent_path() / fmt::format(".{}{}{}", target.stem().string().substr(0, kLongestStem), mark,
                                            path.extension().string());
}

void remove_partial_files(const fs::path& folder, const std::function<bool(const fs::path&)>& is_chosen) {
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder.empty() ? "." : folder, ignored)) {
    std::string name = entry.path().filename().string();
    const size_t mark = name.rfind(kPartialMark);
    if (!name.starts_with('.') || mark == std::string::npos || mark == 0) continue;
    if (is_chosen(folder / name.erase(mark, kPartialMark.size() + kRandomDigits).substr(1)))
      fs::remove(entry.path(), ignored);
  }
}

}  // namespace orrery
