#include "running_simulation.hpp"

#include <fmt/format.h>

#include "core/names.hpp"
#include "io/formats.hpp"

namespace orrery::python {

RunningSimulation::RunningSimulation(Source source)
    : settings_(source.settings),
      notes_(std::move(source.notes)),
      moment_(source.snapshot.time),
      simulation_(std::move(source.snapshot), settings_.simulation) {
  simulation_.set_control(&call_.control());
}

const Simulation& RunningSimulation::idle() const {
  call_.require_idle();
  return simulation_;
}

void RunningSimulation::take_baseline() {
  if (!has_baseline_) simulation_.health();
  has_baseline_ = true;
}

void RunningSimulation::step(int64_t count) {
  if (count < 0) throw UsageError("the number of steps cannot be negative");
  if (count == 0) return;
  call_.run([&] {
    take_baseline();
    moment_.reset();
    simulation_.advance(count);
  });
}

void RunningSimulation::advance(double until) {
  if (until < time()) {
    throw UsageError(fmt::format("until is an absolute time, and {} is already past: the bodies are at {}",
                                 until, time()));
  }
  call_.run([&] {
    take_baseline();
    moment_.reset();
    simulation_.advance(Simulation::kAnySteps, until);
    moment_ = until;
  });
}

void RunningSimulation::configure(const SettingsText& changes) {
  call_.run([&] {
    Settings changed = settings_;
    for (const auto& [key, value] : changes) {
      const Parameter parameter = find_by_name(changed.parameters(), key, "setting");
      if (!parameter.live)
        throw UsageError(fmt::format("{} can only be set when the simulation is made", key));
      parameter.set(value, simulation_.labels().units);
    }
    simulation_.configure(changed.simulation);
    settings_ = changed;
    // A shorter step may now fit before the moment.
    if (moment_ && *moment_ > simulation_.time()) simulation_.advance(Simulation::kAnySteps, *moment_);
  });
}

Health RunningSimulation::health() {
  Health health;
  call_.run([&] {
    health = simulation_.health(moment_);
    has_baseline_ = true;
  });
  return health;
}

Array RunningSimulation::copy(std::string_view quantity, bool on_device) {
  Array array;
  call_.run([&] {
    const Device device = on_device ? simulation_.plan().device : Device{};
    const bool is_mass = quantity == "mass";
    array = workspace(device).allocate(simulation_.size(), is_mass ? 1 : 3);
    simulation_.copy_bodies(
        {is_mass ? array.numbers() : nullptr, quantity == "position" ? array.vectors() : nullptr,
         quantity == "velocity" ? array.vectors() : nullptr},
        is_mass ? std::nullopt : moment_);
  });
  return array;
}

void RunningSimulation::move(const std::optional<ArrayView>& positions,
                             const std::optional<ArrayView>& velocities) {
  call_.run([&] {
    const auto load = [&](const std::optional<ArrayView>& view) {
      return view ? move_to(simulation_.plan().device, workspace(view->device).gather(*view)) : Array{};
    };
    simulation_.move_bodies(load(positions).vectors(), load(velocities).vectors(), moment_);
    has_baseline_ = false;
  });
}

std::vector<std::string> RunningSimulation::save(const std::string& path, bool overwrite, bool restart) {
  Notes notes;
  call_.run([&] {
    Snapshot snapshot = simulation_.snapshot(moment_);
    if (!restart) snapshot.restart.clear();
    record_settings(settings_.view, snapshot.settings);
    notes = write_snapshot(path, snapshot, overwrite);
  });
  return notes;
}

}  // namespace orrery::python
