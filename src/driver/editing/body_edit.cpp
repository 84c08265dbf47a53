#include "driver/editing/body_edit.hpp"

#include <algorithm>

#include "sim/state/checkpoint.hpp"

namespace orrery {
namespace {

struct Editor {
  Snapshot& bodies;
  double softening;  // that the plan chose for them all, or 0

  size_t index_of(const BodyHandle& body) const {
    if (const std::optional<size_t> index = body.find(bodies)) return *index;
    throw Error(ErrorCode::NoSuchBody, "that body is not there at this time");
  }

  void operator()(const AddBodies& edit) const {
    const Snapshot& added = *edit.bodies;
    const size_t begin = bodies.size();
    bodies.component.resize(begin);
    const auto component = static_cast<uint16_t>(std::ranges::max(bodies.component) + 1);
    // The others keep their softening, and the plan finds one for newcomers that bring none.
    if (bodies.softening.empty() && softening > 0) bodies.softening.assign(begin, softening);
    const bool has_gaps = bodies.softening.empty() != added.softening.empty();
    bodies.append(added);
    std::ranges::fill(std::span(bodies.component).subspan(begin), component);
    if (!has_gaps) return;
    const std::span all(bodies.softening);
    std::ranges::fill(added.softening.empty() ? all.subspan(begin) : all.first(begin), kUnstatedSoftening);
  }

  void operator()(const SetBody& edit) const {
    const size_t i = index_of(edit.body);
    bodies.mass[i] = edit.mass.value_or(bodies.mass[i]);
    for (int axis = 0; axis < 3; ++axis) {
      bodies.position[i][axis] = edit.position[axis].value_or(bodies.position[i][axis]);
      bodies.velocity[i][axis] = edit.velocity[axis].value_or(bodies.velocity[i][axis]);
    }
  }

  void operator()(const RemoveBody& edit) const {
    const auto i = static_cast<ptrdiff_t>(index_of(edit.body));
    if (bodies.size() == 1) throw Error(ErrorCode::BodyNeeded, "the last body cannot be deleted");
    for_each_column(bodies, [&](const ColumnInfo& /*info*/, auto& values) {
      if (!values.empty()) values.erase(values.begin() + i);
    });
  }
};

}  // namespace

std::optional<size_t> BodyHandle::find(const Labels& labels) const {
  if (index < labels.id.size() && labels.id[index] == id) return index;
  const auto found = std::ranges::find(labels.id, id);
  if (found == labels.id.end()) return {};
  return found - labels.id.begin();
}

Simulation edited(Simulation& before, const BodyEdit& edit, Simulation::Moment moment,
                  const SimulationSettings& settings) {
  Snapshot bodies = before.snapshot(moment);
  bodies.restart.clear();
  store_clock(bodies.restart, {bodies.time, before.steps()});
  const Plan& plan = before.plan();
  std::visit(Editor{bodies, plan.settings.softening ? 0 : plan.softening}, edit);
  // Only newcomers can call for another method.
  const bool keeps_plan = !std::holds_alternative<AddBodies>(edit) && settings == plan.settings;
  Simulation after =
      keeps_plan ? Simulation::with_plan(std::move(bodies), plan) : Simulation(std::move(bodies), settings);
  after.inherit_health(before);
  return after;
}

}  // namespace orrery
