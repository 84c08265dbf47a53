// A force solver as one call, with no Simulation around it.
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include "arrays.hpp"
#include "core/settings.hpp"
#include "long_call.hpp"

namespace orrery::python {
namespace {

struct FieldInput {
  ArrayView positions;
  ArrayView masses;
  std::optional<ArrayView> targets;
  SettingsText settings;
  bool wants_potential;
};

// Nothing moves here, so the plan needs no more of the bodies than their number.
Plan plan_for(const FieldInput& input, MassSummary masses) {
  const auto stated = input.settings.find("units");
  const Units units = stated == input.settings.end() ? Units{} : parse_units(stated->second);
  Settings settings;
  settings.set(input.settings, units);
  SimulationSettings& chosen = settings.simulation;
  if (chosen.potential != SimulationSettings().potential)
    throw UsageError("a fixed potential needs a Simulation");
  chosen.integrator = integrator_for(Regime::Collisionless).name;
  chosen.dt = 1;
  chosen.softening = chosen.softening.value_or(0);
  if (chosen.precision == "auto" && chosen.solver != "reference")
    chosen.precision = input.positions.is_single ? "single" : "double";
  if (chosen.device == "auto" && input.positions.device.gpu) chosen.device = input.positions.device.name();
  const size_t sources = input.positions.rows;
  return choose_plan({.count = std::max(sources, input.targets.value_or(ArrayView{}).rows),
                      .massive_count = sources,
                      .units = units,
                      .gravitational_constant = units.gravitational_constant(),
                      .total_mass = masses.total,
                      .half_mass_radius = 1,
                      .crossing_time = 1},
                     chosen);
}

Array evaluate_field(const FieldInput& input, WorkControl& control) {
  Array masses = gather(input.masses);
  const MassSummary summary = workspace(masses.device).summarise_masses(masses);
  if (!(summary.total > 0) || !std::isfinite(summary.total))
    throw UsageError("the total mass must be above 0 and finite");
  const Plan plan = plan_for(input, summary);
  Workspace& place = workspace(plan.device, static_cast<int>(plan.settings.threads));
  masses = move_to(plan.device, masses);
  const Array positions = move_to(plan.device, gather(input.positions));
  const Array targets = input.targets ? move_to(plan.device, gather(*input.targets)) : positions;
  const Array acceleration = place.allocate(targets.rows, 3);
  const Array potential = input.wants_potential ? place.allocate(targets.rows, 1) : Array{};

  ForceRequest request{.sources = {positions.vectors(), masses.numbers(), masses.rows, summary.total},
                       .gravitational_constant = plan.gravitational_constant,
                       .softening = plan.softening,
                       .acceleration = acceleration.vectors(),
                       .potential = potential.numbers()};
  if (input.targets) request.separate_targets = Points{targets.vectors(), targets.rows};
  place.evaluate(plan, request, control);

  const Array& result = input.wants_potential ? potential : acceleration;
  return move_to(input.positions.device, input.positions.is_single ? place.to_single(result) : result);
}

}  // namespace

void bind_field(nb::module_& module) {
  using namespace nb::literals;
  module.def(
      "field",
      [](const InputArray& positions, const InputArray& masses, const std::optional<InputArray>& targets,
         const SettingsText& settings, bool wants_potential) {
        const ArrayView places = view_of(positions, "positions", 3);
        const FieldInput input{places, view_of(masses, "masses", 1, places.rows),
                               targets ? std::optional(view_of(*targets, "targets", 3)) : std::nullopt,
                               settings, wants_potential};
        Array result;
        LongCall call;
        call.run([&] { result = evaluate_field(input, call.control()); });
        return result.device.gpu ? to_dlpack(result) : to_numpy(result);
      },
      "positions"_a, "masses"_a, "targets"_a.none(), "settings"_a, "wants_potential"_a);
}

}  // namespace orrery::python
