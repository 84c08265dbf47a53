#include "driver/run/events_file.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <charconv>
#include <cstring>

#include "io/atomic_file.hpp"
#include "io/text/cells.hpp"

namespace orrery {
namespace {

constexpr std::string_view kHeader =
    "time,bodies_left,event,id,name,mass,other_id,other_name,other_mass,speed\n";

// Each event takes one body, so the count tells which of them came before a checkpoint.
std::string rows_down_to(const std::filesystem::path& path, size_t bodies) {
  std::ifstream file(path, std::ios::binary);
  std::string rows;
  // A last row with no line end was cut off.
  for (std::string row; std::getline(file, row) && !file.eof();) {
    size_t left = 0;
    std::from_chars(row.data() + (row.find(',') + 1), row.data() + row.size(), left);
    if (left >= bodies) rows += row + '\n';
  }
  return rows;
}

}  // namespace

EventsFile::EventsFile(std::filesystem::path path, size_t bodies, bool continues, bool overwrite)
    : path_(std::move(path)), bodies_(bodies), overwrite_(overwrite) {
  require_writable(path_, overwrite_);
  if (std::filesystem::exists(path_)) open(continues ? rows_down_to(path_, bodies) : "");
}

void EventsFile::open(const std::string& rows) {
  write_file(path_, std::string(kHeader) + rows, overwrite_);
  file_.open(path_, std::ios::binary | std::ios::app);
}

void EventsFile::catch_up(const EventLog& log) {
  if (written_ == log.events().size()) return;
  if (!file_.is_open()) open("");
  std::string rows;
  for (const Event& event : std::span(log.events()).subspan(written_)) {
    fmt::format_to(std::back_inserter(rows), FMT_COMPILE("{},{},{},{},{},{},{},{},{},{}\n"), event.time,
                   bodies_ - ++written_, event.kind(), event.id, text_to_cell(log.name_of(event.id)),
                   event.mass, event.other_id ? fmt::to_string(*event.other_id) : "",
                   text_to_cell(log.name_of(event.other_id)), event.other_mass, event.speed);
  }
  if (!(file_ << rows << std::flush))
    throw Error(ErrorCode::CannotWrite,
                fmt::format("cannot write {}: {}", path_.string(), std::strerror(errno)));
}

}  // namespace orrery
