#pragma once

#include <filesystem>
#include <fstream>
#include <unordered_map>

#include "sim/collisions/event_log.hpp"

namespace orrery {

// A run's mergers and removals as CSV. The file is made at the first of them.
class EventsFile {
 public:
  // The ids that were given as text, by the numbers that stand in for them.
  using GivenIds = std::unordered_map<uint64_t, std::string>;
  static GivenIds given_ids_of(const Labels& bodies);

  // The run starts with this many bodies. If it `continues` the one whose file this is, the rows that led
  // there stay.
  EventsFile(std::filesystem::path path, size_t bodies, GivenIds given_ids, bool continues, bool overwrite);

  // Whether the file starts with the header of one.
  static bool is_one(const std::filesystem::path& path);

  // Adds those that it does not have yet.
  void catch_up(const EventLog& log);

 private:
  void open(const std::string& rows);
  std::string id_cell(std::optional<uint64_t> id) const;

  std::filesystem::path path_;
  size_t bodies_;
  GivenIds given_ids_;
  bool overwrite_;
  size_t written_ = 0;
  std::ofstream file_;
};

}  // namespace orrery
