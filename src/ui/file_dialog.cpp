#include "ui/file_dialog.hpp"

#include <imgui.h>
#include <imgui_stdlib.h>

#include <algorithm>
#include <thread>

#include "core/memory.hpp"
#include "core/text.hpp"
#include "driver/worker/worker.hpp"
#include "ui/widgets.hpp"

namespace orrery::ui {

namespace fs = std::filesystem;

void FileDialog::ask_to_open(std::string title, std::string hint) {
  ask_to_save(std::move(title), std::move(hint), "");
  saving_ = false;
}

void FileDialog::ask_to_save(std::string title, std::string hint, std::string suggested_name) {
  open_ = saving_ = true;
  title_ = std::move(title);
  hint_ = std::move(hint);
  name_ = std::move(suggested_name);
  extension_ = fs::path(name_).extension();
  enter(folder_.empty() ? first_folder_ : folder_);
}

FileDialog::Listing FileDialog::list(const fs::path& folder) {
  Listing listing;
  std::error_code error;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    std::string name = entry->path().filename().string();
    if (name.starts_with('.')) continue;
    std::error_code unreadable;
    const bool is_folder = entry->is_directory(unreadable);
    const uintmax_t bytes = entry->file_size(unreadable);
    listing.entries.push_back({std::move(name), is_folder, unreadable ? 0 : bytes});
  }
  if (error) listing.problem = error.message();
  std::ranges::sort(listing.entries, {},
                    [](const Entry& entry) { return std::pair(!entry.is_folder, lower_case(entry.name)); });
  return listing;
}

void FileDialog::enter(const fs::path& folder) {
  folder_ = fs::absolute(folder).lexically_normal();
  if (!folder_.has_filename()) folder_ = folder_.parent_path();
  name_to_replace_.clear();
  listing_ = {};
  // A folder on a network can take seconds, and the user may have moved on by then.
  std::packaged_task<Listing(const fs::path&)> task(list);
  next_listing_ = task.get_future();
  std::thread(std::move(task), folder_).detach();
}

// Returns whether a file was double-clicked.
bool FileDialog::draw_entries() {
  bool accepted = false;
  std::optional<fs::path> entered;
  if (!listing_.problem.empty()) paragraph(listing_.problem, color::kBad);
  ImGuiListClipper clipper;
  clipper.Begin(static_cast<int>(listing_.entries.size()));
  while (clipper.Step()) {
    for (int i = clipper.DisplayStart; i < clipper.DisplayEnd; ++i) {
      const Entry& entry = listing_.entries[i];
      ImGui::PushID(i);
      if (ImGui::Selectable("##entry", entry.name == name_,
                            ImGuiSelectableFlags_AllowDoubleClick | ImGuiSelectableFlags_NoAutoClosePopups,
                            {0, dp(19)})) {
        // The second half of a double click on a folder would otherwise land in that folder.
        const bool twice = ImGui::IsMouseDoubleClicked(ImGuiMouseButton_Left);
        if (entry.is_folder && !twice) entered = folder_ / entry.name;
        accepted = !entry.is_folder && twice && entry.name == name_;
        if (!entry.is_folder && !twice) name_ = entry.name;
      }
      landmark("File/" + entry.name);
      ImGui::PopID();
      ImDrawList& list = *ImGui::GetWindowDrawList();
      const ImVec2 left{ImGui::GetItemRectMin().x,
                        (ImGui::GetItemRectMin().y + ImGui::GetItemRectMax().y) / 2};
      draw_text(list, left + ImVec2(dp(32), 0), {0, 0.5F}, entry.name);
      if (entry.is_folder) {
        draw_icon(list, Icon::Folder, left + ImVec2(dp(16), 0), dp(14), color::kSeries[1]);
      } else {
        draw_text(list, {ImGui::GetItemRectMax().x - dp(8), left.y}, {1, 0.5F},
                  format_bytes(static_cast<double>(entry.bytes)), color::kDim, kSmallText);
      }
    }
  }
  if (entered) enter(*entered);
  return accepted;
}

std::optional<FileDialog::Choice> FileDialog::accept() {
  if (name_.empty()) return std::nullopt;
  fs::path path = folder_ / name_;
  std::error_code unreadable;
  if (fs::is_directory(path, unreadable)) {
    name_.clear();
    enter(path);
    return std::nullopt;
  }
  if (saving_ && !path.has_extension()) path += extension_;
  const bool agreed = name_to_replace_ == name_;
  if (saving_ && !agreed && fs::exists(path, unreadable)) {
    name_to_replace_ = name_;
    return std::nullopt;
  }
  open_ = false;
  return Choice{path, agreed};
}

std::optional<FileDialog::Choice> FileDialog::draw() {
  if (title_.empty() || !begin_dialog(title_.c_str(), open_, 660, 540)) return std::nullopt;
  if (is_ready(next_listing_)) listing_ = next_listing_.get();
  paragraph(hint_);
  if (button("Up")) enter(folder_.parent_path());
  ImGui::SameLine();
  if (const auto typed = text_field("Folder", folder_.string())) enter(folder_ / *typed);

  const bool replacing = !name_.empty() && name_ == name_to_replace_;
  bool accepted = false;
  ImGui::PushStyleColor(ImGuiCol_ChildBg, color::with_alpha(color::kField, 12));
  const float below =
      ImGui::GetFrameHeightWithSpacing() + (replacing ? ImGui::GetTextLineHeightWithSpacing() : 0);
  if (ImGui::BeginChild("entries", {0, -below})) accepted = draw_entries();
  ImGui::EndChild();
  ImGui::PopStyleColor();

  if (replacing) text("That file exists. Replace it?", color::kWarning);
  if (ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
  ImGui::SetNextItemWidth(-dp(106));
  accepted |=
      ImGui::InputTextWithHint("##name", "A name or a whole path", &name_,
                               ImGuiInputTextFlags_EnterReturnsTrue | ImGuiInputTextFlags_AutoSelectAll);
  landmark("File name");
  ImGui::SameLine();
  accepted |= button(replacing ? "Replace" : saving_ ? "Save" : "Open", dp(100), Emphasis::Primary);
  const std::optional<Choice> choice = accepted ? accept() : std::nullopt;
  end_dialog(open_);
  return choice;
}

}  // namespace orrery::ui
