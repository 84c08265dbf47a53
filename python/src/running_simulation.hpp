#pragma once

#include "driver/driver.hpp"
#include "driver/source.hpp"
#include "long_call.hpp"
#include "workspace.hpp"

namespace orrery::python {

// A Driver as Python sees it: its calls are LongCalls.
class RunningSimulation {
 public:
  explicit RunningSimulation(Source source);

  // Throws if a call is under way.
  const Simulation& idle() const;
  double time() const;
  const std::vector<std::string>& notes() const { return notes_; }

  void step(int64_t count);
  void advance(double until);
  void configure(const SettingsText& changes);
  Health health();

  // Of one of BodyArrays' members, by name.
  Array copy(std::string_view quantity, bool on_device);
  void move(const std::optional<ArrayView>& positions, const std::optional<ArrayView>& velocities);

  // Without `restart` it is only good for a picture.
  std::vector<std::string> save(const std::string& path, bool overwrite, bool restart);

 private:
  Settings settings_;
  std::vector<std::string> notes_;
  Driver driver_;
  LongCall call_;
};

}  // namespace orrery::python
