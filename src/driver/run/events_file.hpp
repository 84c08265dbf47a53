#pragma once

#include <filesystem>
#include <fstream>

#include "sim/collisions/event_log.hpp"

namespace orrery {

// A run's mergers and removals as CSV. The file is made at the first of them.
class EventsFile {
 public:
  // The run starts with this many bodies. If it `continues` the one whose file this is, the rows that led
  // there stay.
  EventsFile(std::filesystem::path path, size_t bodies, bool continues, bool overwrite);

  // Adds those that it does not have yet.
  void catch_up(const EventLog& log);

 private:
  void open(const std::string& rows);

  std::filesystem::path path_;
  size_t bodies_;
  bool overwrite_;
  size_t written_ = 0;
  std::ofstream file_;
};

}  // namespace orrery
