#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string_view>

namespace orrery {

// A file that appears whole or not at all. It is written under a hidden name beside its place, flushed to the
// disk and then renamed. Without a commit, the hidden file is removed. Every Error names the file.
class AtomicFile {
 public:
  // Throws if the file exists and `overwrite` is false, or if its folder cannot be written to.
  AtomicFile(const std::filesystem::path& path, bool overwrite);
  AtomicFile(const AtomicFile&) = delete;
  ~AtomicFile();

  void write(std::string_view bytes);

  const std::filesystem::path& path() const { return path_; }

  // An empty file with the same extension, for a library or a program that writes by name.
  const std::filesystem::path& temporary_path() const { return temporary_; }

  void commit();

  [[noreturn]] void fail(std::string_view reason) const;

 private:
  struct Close {
    void operator()(std::FILE* file) const { std::fclose(file); }
  };

  void move_into_place();

  std::filesystem::path path_;
  std::filesystem::path target_;  // where path_ leads, if it is a link
  std::filesystem::path temporary_;
  bool overwrite_;
  std::unique_ptr<std::FILE, Close> stream_;
};

void write_file(const std::filesystem::path& path, std::string_view bytes, bool overwrite);

// Throws now what opening an AtomicFile would throw later. Leaves nothing behind.
void require_writable(const std::filesystem::path& path, bool overwrite);

// Where a path leads through its links, whether or not a file is there.
std::filesystem::path target_of(const std::filesystem::path& path);

// For `a.csv` and ".lock", the name `.a.lock.csv` in the folder of its target.
std::filesystem::path hidden_beside(const std::filesystem::path& path, std::string_view mark);

// Removes the hidden files that killed writers left in `folder`, if they were to get a name that is chosen.
void remove_partial_files(const std::filesystem::path& folder,
                          const std::function<bool(const std::filesystem::path&)>& is_chosen);

}  // namespace orrery
