#include "driver/editing/body_edit.hpp"

#include <algorithm>

#include "sim/state/checkpoint.hpp"

namespace orrery {
namespace {

struct Editor {
  Snapshot& bodies;

  size_t index_of(const BodyHandle& body) const {
    if (const std::optional<size_t> index = body.find(bodies)) return *index;
    throw Error(ErrorCode::NoSuchBody, "that body is not there at this time");
  }

  void operator()(const AddBodies& edit) const {
    const Snapshot& added = *edit.bodies;
    const size_t begin = bodies.size();
    bodies.component.resize(begin);
    const auto component = static_cast<uint16_t>(std::ranges::max(bodies.component) + 1);
    const double softening = bodies.softening.empty() ? 0 : bodies.softening.back();
    bodies.append(added);
    std::ranges::fill(std::span(bodies.component).subspan(begin), component);
    if (!bodies.softening.empty()) std::ranges::fill(std::span(bodies.softening).subspan(begin), softening);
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
  std::visit(Editor{bodies}, edit);
  Simulation after(std::move(bodies), settings);
  after.inherit_health(before);
  return after;
}

}  // namespace orrery
