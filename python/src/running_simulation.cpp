#include "running_simulation.hpp"

#include <fmt/format.h>

#include "core/names.hpp"
#include "io/formats.hpp"

namespace orrery::python {

RunningSimulation::RunningSimulation(Source source)
    : settings_(source.settings),
      notes_(std::move(source.notes)),
      driver_(std::move(source.snapshot), settings_.simulation) {
  driver_.set_control(&call_.control());
  std::ranges::copy(driver_.simulation().notes(), std::back_inserter(notes_));
}

const Simulation& RunningSimulation::idle() const {
  call_.require_idle();
  return driver_.simulation();
}

double RunningSimulation::time() const {
  call_.require_idle();
  return driver_.time();
}

void RunningSimulation::step(int64_t count) {
  if (count < 0) throw UsageError("the number of steps cannot be negative");
  if (count > 0) call_.run([&] { driver_.step(count); });
}

void RunningSimulation::advance(double until) {
  call_.run([&] { driver_.advance_to(until); });
}

void RunningSimulation::configure(const SettingsText& changes) {
  call_.run([&] {
    Settings changed = settings_;
    for (const auto& [key, value] : changes) {
      const Parameter parameter = find_by_name(changed.parameters(), key, "setting");
      if (!parameter.live)
        throw UsageError(fmt::format("{} can only be set when the simulation is made", key));
      parameter.set(value, driver_.simulation().units());
    }
    driver_.configure(changed.simulation);
    settings_ = changed;
    // A shorter step may now fit before the time on show.
    driver_.moment();
  });
}

Health RunningSimulation::health() {
  Health health;
  call_.run([&] { health = driver_.health(); });
  return health;
}

Array RunningSimulation::copy(std::string_view quantity, bool on_device) {
  Array array;
  call_.run([&] {
    const Device device = on_device ? driver_.plan().device : Device{};
    const bool is_mass = quantity == "mass";
    // Mergers may yet happen on the way to the time on show.
    const Simulation::Moment moment = driver_.moment();
    array = workspace(device).allocate(driver_.simulation().size(), is_mass ? 1 : 3);
    driver_.simulation().copy_bodies(
        {is_mass ? array.numbers() : nullptr, quantity == "position" ? array.vectors() : nullptr,
         quantity == "velocity" ? array.vectors() : nullptr},
        is_mass ? std::nullopt : moment);
  });
  return array;
}

void RunningSimulation::move(const std::optional<ArrayView>& positions,
                             const std::optional<ArrayView>& velocities) {
  call_.run([&] {
    const auto load = [&](const std::optional<ArrayView>& view) {
      return view ? move_to(driver_.plan().device, workspace(view->device).gather(*view)) : Array{};
    };
    driver_.move_bodies(load(positions).vectors(), load(velocities).vectors());
  });
}

std::vector<std::string> RunningSimulation::save(const std::string& path, bool overwrite, bool restart) {
  Notes notes;
  call_.run([&] {
    Snapshot snapshot = driver_.snapshot();
    if (!restart) snapshot.restart.clear();
    record_settings(settings_.view, snapshot.settings);
    notes = write_snapshot(path, snapshot, overwrite);
  });
  return notes;
}

}  // namespace orrery::python
