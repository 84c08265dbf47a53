#include "driver/run/events_file.hpp"

#include <fmt/compile.h>
#include <fmt/format.h>

#include <charconv>
#include <cstring>

#include "io/atomic_file.hpp"
#include "io/other_columns.hpp"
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

EventsFile::GivenIds EventsFile::given_ids_of(const Labels& bodies) {
  GivenIds given;
  for (const ExtraColumn& column : bodies.extra) {
    const auto* texts = std::get_if<std::vector<std::string>>(&column.values);
    if (texts == nullptr || column.info.name != kGivenId.name) continue;
    for (size_t i = 0; i < texts->size(); ++i) {
      if (!(*texts)[i].empty()) given.emplace(bodies.id[i], (*texts)[i]);
    }
  }
  return given;
}

EventsFile::EventsFile(std::filesystem::path path, size_t bodies, GivenIds given_ids, bool continues,
                       bool overwrite)
    : path_(std::move(path)), bodies_(bodies), given_ids_(std::move(given_ids)), overwrite_(overwrite) {
  require_writable(path_, overwrite_);
  if (is_one(path_)) open(continues ? rows_down_to(path_, bodies) : "");
}

bool EventsFile::is_one(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  std::string header;
  return std::getline(file, header) && header.starts_with(kHeader.substr(0, kHeader.size() - 1));
}

std::string EventsFile::id_cell(std::optional<uint64_t> id) const {
  if (!id) return "";
  const auto given = given_ids_.find(*id);
  return given != given_ids_.end() ? label_to_cell(given->second) : fmt::to_string(*id);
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
                   bodies_ - ++written_, event.kind(), id_cell(event.id), text_to_cell(log.name_of(event.id)),
                   event.mass, id_cell(event.other_id), text_to_cell(log.name_of(event.other_id)),
                   event.other_mass, event.speed);
  }
  if (!(file_ << rows << std::flush))
    throw Error(ErrorCode::CannotWrite,
                fmt::format("cannot write {}: {}", path_.string(), std::strerror(errno)));
}

}  // namespace orrery
