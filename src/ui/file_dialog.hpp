#pragma once

#include <filesystem>
#include <future>
#include <optional>
#include <string>
#include <vector>

namespace orrery::ui {

// Lets the user pick a file to open, or name one to save.
class FileDialog {
 public:
  struct Choice {
    std::filesystem::path path;
    bool overwrite = false;  // the user agreed to replace it
  };

  explicit FileDialog(const std::filesystem::path& first_folder) : first_folder_(first_folder) {}

  void ask_to_open(std::string title, std::string hint);
  // A name with no extension gets that of `suggested_name`.
  void ask_to_save(std::string title, std::string hint, std::string suggested_name);

  // Every frame. Gives the choice once.
  std::optional<Choice> draw();

 private:
  struct Entry {
    std::string name;
    bool is_folder = false;
    uintmax_t bytes = 0;
  };
  struct Listing {
    std::vector<Entry> entries;
    std::string problem;
  };

  static Listing list(const std::filesystem::path& folder);
  void enter(const std::filesystem::path& folder);
  bool draw_entries();
  std::optional<Choice> accept();

  const std::filesystem::path& first_folder_;
  bool open_ = false;
  bool saving_ = false;
  std::string title_;
  std::string hint_;
  std::filesystem::path extension_;
  std::filesystem::path folder_;
  std::string name_;
  std::string name_to_replace_;
  Listing listing_;
  std::future<Listing> next_listing_;
};

}  // namespace orrery::ui
