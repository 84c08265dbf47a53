#include <fmt/format.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <algorithm>

#include "arrays.hpp"
#include "core/memory.hpp"
#include "running_simulation.hpp"

namespace orrery::python {
namespace {

using namespace nb::literals;
using Texts = std::vector<std::string>;

template <class Row>
std::vector<Row> to_host(const ArrayView& view) {
  const Array host = move_to({}, gather(view));
  const auto* rows = static_cast<const Row*>(host.memory.get());
  return {rows, rows + host.rows};
}

template <class T>
nb::object copy_to_numpy(const std::vector<T>& values) {
  using Number = std::conditional_t<std::is_enum_v<T>, uint8_t, T>;
  return nb::ndarray<nb::numpy, const Number>(values.data(), {values.size()}).cast(nb::rv_policy::copy);
}

using Ids = nb::ndarray<const uint64_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;
using Kinds = nb::ndarray<const uint8_t, nb::ndim<1>, nb::c_contig, nb::device::cpu>;

void require_one_each(std::string_view name, size_t count, size_t bodies) {
  if (count != bodies) throw UsageError(fmt::format("there are {} {} for {} bodies", count, name, bodies));
}

Source source_of_arrays(const InputArray& masses, const InputArray& positions,
                        const std::optional<InputArray>& velocities, const std::optional<InputArray>& radii,
                        const std::optional<Ids>& ids, const std::optional<Kinds>& kinds,
                        std::optional<Texts> names, const std::string& time, const SettingsText& settings) {
  Source source;
  Snapshot& bodies = source.snapshot;
  if (const auto units = settings.find("units"); units != settings.end())
    bodies.units = parse_units(units->second);
  bodies.time = parse_quantity(time, Dimension::Time, bodies.units);
  source.settings.set(settings, bodies.units);

  const ArrayView places = view_of(positions, "positions", 3);
  const size_t count = places.rows;
  require_host_memory(static_cast<double>(count) * 4 * sizeof(Vec3d), fmt::format("{} bodies", count));
  bodies.mass = to_host<double>(view_of(masses, "masses", 1, count));
  bodies.position = to_host<Vec3d>(places);
  if (velocities) bodies.velocity = to_host<Vec3d>(view_of(*velocities, "velocities", 3, count));
  if (radii) bodies.radius = to_host<double>(view_of(*radii, "radii", 1, count));
  if (std::ranges::any_of(bodies.radius, [](double radius) { return radius < 0; }))
    throw UsageError("a radius is negative");
  bodies.resize(count);
  if (ids) {
    require_one_each("ids", ids->size(), count);
    bodies.id.assign(ids->data(), ids->data() + count);
  }
  if (kinds) {
    require_one_each("kinds", kinds->size(), count);
    for (size_t i = 0; i < count; ++i) bodies.kind[i] = static_cast<Kind>((*kinds)(i) % kKindCount);
  }
  if (names) {
    require_one_each("names", names->size(), count);
    bodies.name = std::move(*names);
  }
  return source;
}

nb::dict to_dict(const Health& health) {
  const auto triple = [](Vec3d v) { return nb::make_tuple(v.x, v.y, v.z); };
  const Diagnostics& now = health.now;
  nb::dict fields;
  fields["time"] = now.time;
  fields["mass"] = now.mass;
  fields["kinetic_energy"] = now.kinetic_energy;
  fields["potential_energy"] = now.potential_energy;
  fields["energy"] = now.energy();
  fields["virial_ratio"] = now.virial_ratio();
  fields["center_of_mass"] = triple(now.center_of_mass);
  fields["momentum"] = triple(now.momentum);
  fields["angular_momentum"] = triple(now.angular_momentum);
  fields["energy_error"] = health.energy_error;
  fields["momentum_error"] = health.momentum_error;
  fields["angular_momentum_error"] = health.angular_momentum_error;
  fields["lagrangian_radii"] = nb::tuple(nb::cast(health.lagrangian_radii));
  fields["accurate"] = health.accurate;
  fields["verdict"] = to_str(health.verdict);
  fields["cure"] = health.cure;
  nb::list checks;
  for (const Check& check : health.checks)
    checks.append(nb::make_tuple(to_str(check.what), check.error, check.limit));
  fields["checks"] = checks;
  return fields;
}

nb::list to_list(const Texts& texts) {
  nb::list list;
  for (const std::string& text : texts) list.append(to_str(text));
  return list;
}

void bind_sources(nb::module_& module) {
  nb::class_<Source>(module, "Source")
      .def_static("from_arrays", source_of_arrays, "masses"_a, "positions"_a, "velocities"_a.none(),
                  "radii"_a.none(), "ids"_a.none(), "kinds"_a.none(), "names"_a.none(), "time"_a,
                  "settings"_a)
      .def_static(
          "load",
          [](const Texts& names, const SettingsText& settings) {
            Source source = load_sources(names, settings);
            require_runnable(source);
            return source;
          },
          "names"_a, "settings"_a, nb::call_guard<nb::gil_scoped_release>());
}

}  // namespace

void bind_simulation(nb::module_& module) {
  bind_sources(module);
  using Self = const RunningSimulation&;
  nb::class_<RunningSimulation>(module, "Simulation")
      .def(
          "__init__",
          [](RunningSimulation* self, Source& source) {
            Source taken = std::exchange(source, {});
            const nb::gil_scoped_release release;
            new (self) RunningSimulation(std::move(taken));
          },
          "source"_a)
      .def("step", &RunningSimulation::step, "count"_a = 1, "Takes `count` whole steps.")
      .def("__len__", [](Self self) { return self.idle().size(); })
      .def_prop_ro("time", &RunningSimulation::time, "In the simulation's units.")
      .def_prop_ro(
          "steps", [](Self self) { return self.idle().steps(); }, "Whole steps since the start.")
      .def_prop_ro("units", [](Self self) { return units_text(self.idle().units()); })
      .def_prop_ro("gravitational_constant",
                   [](Self self) { return self.idle().plan().gravitational_constant; })
      .def_prop_ro(
          "dt", [](Self self) { return self.idle().plan().dt; }, "The step, or a typical one if it adapts.")
      .def_prop_ro(
          "softening", [](Self self) { return self.idle().plan().softening; },
          "Of all bodies, or the usual one if they have their own.")
      .def_prop_ro("device", [](Self self) { return self.idle().plan().device.name(); })
      .def_prop_ro("ids", [](Self self) { return copy_to_numpy(self.idle().labels().id); })
      .def_prop_ro(
          "names", [](Self self) { return to_list(self.idle().labels().name); }, "Empty if no body has one.")
      .def_prop_ro(
          "notes", [](Self self) { return to_list(self.notes()); }, "What there was to say about the source.")
      .def("_kinds", [](Self self) { return copy_to_numpy(self.idle().labels().kind); })
      .def("_choices",
           [](Self self) {
             std::vector<std::array<std::string, 3>> rows;
             for (const Choice& choice : self.idle().plan().choices)
               rows.push_back({choice.key, choice.value, choice.reason});
             return rows;
           })
      .def("_events",
           [](Self self) {
             const EventLog& log = self.idle().log();
             nb::list rows;
             for (const Event& event : log.events()) {
               rows.append(nb::make_tuple(event.time, event.kind(), event.id, to_str(log.name_of(event.id)),
                                          event.mass, event.other_id, to_str(log.name_of(event.other_id)),
                                          event.other_mass, event.speed));
             }
             return rows;
           })
      .def("_advance",
           [](RunningSimulation& self, std::string_view until) {
             self.advance(parse_quantity(until, Dimension::Time, self.idle().units()));
           })
      .def("_configure", &RunningSimulation::configure)
      .def("_health", [](RunningSimulation& self) { return to_dict(self.health()); })
      .def("_copy", [](RunningSimulation& self,
                       std::string_view quantity) { return to_numpy(self.copy(quantity, false)); })
      .def("_copy_on_device", [](RunningSimulation& self,
                                 std::string_view quantity) { return to_dlpack(self.copy(quantity, true)); })
      .def(
          "_move",
          [](RunningSimulation& self, const std::optional<InputArray>& positions,
             const std::optional<InputArray>& velocities) {
            const auto view = [&](const std::optional<InputArray>& array, std::string_view name) {
              return array ? std::optional(view_of(*array, name, 3, self.idle().size())) : std::nullopt;
            };
            self.move(view(positions, "positions"), view(velocities, "velocities"));
          },
          "positions"_a.none(), "velocities"_a.none())
      .def("_save", [](RunningSimulation& self, const std::string& path, bool overwrite, bool restart) {
        return to_list(self.save(path, overwrite, restart));
      });
}

}  // namespace orrery::python
