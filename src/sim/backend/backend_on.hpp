#pragma once

#include "core/wall_clock.hpp"
#include "sim/backend/backend.hpp"
#include "sim/backend/frame_packer.hpp"
#include "sim/collisions/merging.hpp"
#include "sim/diagnostics/measure.hpp"
#include "sim/forces/sampled_error.hpp"

namespace orrery {

struct Keep {
  uint8_t* is_kept;

  ORRERY_HD void operator()(size_t slot) const { is_kept[slot] = 1; }
};

struct TakeOut {
  const Loss* losses;
  Lookup rows;
  const double* mass;
  uint8_t* is_kept;
  Backend::Removal* removals;

  ORRERY_HD void operator()(size_t k) const {
    const Loss loss = losses[k];
    is_kept[loss.tracer] = 0;
    removals[k] = {{loss.time, static_cast<uint32_t>(rows(loss.tracer)),
                    static_cast<uint32_t>(rows(loss.partner)), 0, mass[loss.partner], loss.speed},
                   loss.is_contact};
  }
};

template <class Exec>
class BackendOn final : public Backend {
 public:
  BackendOn(int exec_argument, const Plan& plan, Snapshot& state, Clock clock)
      : exec_(exec_argument), bodies_(exec_, state), clock_(clock) {
    dynamics_ = prepare(plan, state.restart);
  }

  const Plan& plan() const override { return dynamics_->plan; }
  const Clock& clock() const override { return clock_; }
  Census census() const override { return {bodies_.size(), bodies_.massive_count()}; }
  void set_control(WorkControl* control) override { exec_.set_control(control); }

  void replan(const Plan& plan) override {
    Archive archive;
    save_integrator(archive);
    dynamics_ = prepare(plan, archive);
    bodies_.drop_scratch();
  }

  void change_solver(Plan plan) override { dynamics_->plan = std::move(plan); }

  void advance(int64_t max_steps, double until) override { integrator().advance(max_steps, until); }

  bool has_lost_tracers() const override { return !losses_.empty(); }

  std::vector<Removal> remove_lost() override {
    exec_.activate();
    std::ranges::stable_sort(losses_, {}, &Loss::time);
    const Buffer<Loss, Exec> losses(exec_, losses_);
    const Buffer<Removal, Exec> removals(losses.size());
    uint8_t* is_kept = is_kept_.resize(bodies_.size());
    exec_.for_each(bodies_.size(), Keep{is_kept});
    exec_.for_each(losses.size(),
                   TakeOut{losses.data(), bodies_.rows(), bodies_.mass(), is_kept, removals.data()});
    std::vector<Removal> removed = removals.download(exec_);
    bodies_.reserve_for_removal(exec_);
    integrator().before_losses(is_kept);
    bodies_.remove(exec_, is_kept);
    losses_.clear();
    return removed;
  }

  std::vector<PhaseTime> timed_step(double until) override {
    exec_.activate();
    exec_.start_timing("integration");
    try {
      advance(1, until);
    } catch (...) {
      exec_.stop_timing();
      throw;
    }
    return exec_.stop_timing();
  }

  size_t index_of(size_t slot) override { return bodies_.index_of(exec_, slot); }
  double next_step() override { return integrator().adapted_step().value_or(plan().dt); }

  void merge_contacts(MergerChange& change) override {
    dynamics_->merging.merge_contacts(system(*dynamics_), integrator(), change);
  }

  void prune(Labels& labels) override {
    exec_.activate();
    bodies_.prune(exec_, labels);
  }

  void download(Snapshot& snapshot, Moment moment) override {
    Particles<Exec> copy;
    bodies_at(moment, copy).download(exec_, snapshot);
  }

  void save_integrator(Archive& archive) override { integrator().save(archive); }

  BodyState body(size_t index) override {
    exec_.activate();
    const size_t slot = bodies_.slot_of(exec_, index);
    return {exec_.read(bodies_.mass() + slot), exec_.read(bodies_.position() + slot),
            exec_.read(bodies_.velocity() + slot)};
  }

  void copy_bodies(const BodyArrays& to, Moment moment) override {
    Particles<Exec> copy;
    const Particles<Exec>& bodies = bodies_at(moment, copy);
    if (to.mass != nullptr) bodies.copy_out(exec_, bodies.mass(), to.mass);
    if (to.position != nullptr) bodies.copy_out(exec_, bodies.position(), to.position);
    if (to.velocity != nullptr) bodies.copy_out(exec_, bodies.velocity(), to.velocity);
  }

  // All that can fail is done on a copy.
  void move_bodies(const Vec3d* position, const Vec3d* velocity, Moment moment) override {
    Particles<Exec> moved;
    if (&bodies_at(moment, moved) != &moved) moved = bodies_.copy(exec_);
    if (position != nullptr) moved.copy_in(exec_, position, moved.position());
    if (velocity != nullptr) moved.copy_in(exec_, velocity, moved.velocity());
    moved.drop_scratch();
    const double time_before = std::exchange(clock_.time, moment.value_or(clock_.time));
    try {
      Archive nothing;
      dynamics_ = prepare(plan(), nothing);
    } catch (...) {
      clock_.time = time_before;
      throw;
    }
    bodies_ = std::move(moved);
  }

  void pack(const Labels& labels, std::optional<size_t> followed, Frame& frame, Moment moment) override {
    Particles<Exec> copy;
    packer_.pack(exec_, bodies_at(moment, copy, true), labels, followed, frame);
  }

  Diagnostics diagnostics(Moment moment, const ForceLaw& law, const ForceTerms& terms,
                          ForceError* error) override {
    Particles<Exec> copy;
    const Particles<Exec>& bodies = bodies_at(moment, copy);
    copy.drop_scratch();
    make_room();
    ForceModel<Exec>& model = dynamics_->forces;
    const FieldBuffers field(bodies.size());
    const ForceRequest request =
        model.request({bodies.position(), bodies.mass(), bodies.size(), bodies.total_mass()},
                      softening_under(law, bodies), field.acceleration.data(), field.potential.data());
    model.evaluate_mutual(bodies, request, model.auditing_solver(bodies));
    if (error != nullptr) *error = error_of(request, kAuditedForces);
    Diagnostics found = measure(exec_, bodies, request.potential, DeviceTerms<Exec>(exec_, terms).sum(),
                                moment.value_or(clock_.time));
    found.frame_velocity = terms.count() > 0 ? terms.frame_velocity() : found.momentum / found.mass;
    return found;
  }

  std::array<double, 3> lagrangian_radii() override {
    exec_.activate();
    return orrery::lagrangian_radii(exec_, bodies_);
  }

  Forces forces() override {
    make_room();
    const FieldBuffers field(bodies_.size());
    dynamics_->forces.evaluate(bodies_, clock_.time, field.acceleration.data(), field.potential.data());
    return {bodies_.download(exec_, field.acceleration.data()),
            bodies_.download(exec_, field.potential.data())};
  }

  std::vector<CellBox> cell_boxes(size_t most) override { return solver().cell_boxes(most); }

  ForceError force_error(size_t samples) override {
    ForceSolver& tried = solver();
    const Buffer<Vec3d, Exec> acceleration(bodies_.size());
    const ForceRequest request = dynamics_->forces.request(bodies_, acceleration.data());
    dynamics_->forces.evaluate_mutual(bodies_, request, tried);
    return error_of(request, samples);
  }

  double time_forces(int64_t times) override {
    solver();
    const Buffer<Vec3d, Exec> acceleration(bodies_.size());
    const auto evaluate = [&] { dynamics_->forces.evaluate(bodies_, clock_.time, acceleration.data()); };
    const double start = wall_seconds();
    evaluate();
    dynamics_->forces.repeat(bodies_, times - 1, evaluate);
    exec_.synchronize();
    return (wall_seconds() - start) / static_cast<double>(times);
  }

  std::optional<KernelResources> main_kernel() override { return solver().main_kernel(); }

 private:
  static constexpr size_t kAuditedForces = 64;

  // What a change of settings replaces.
  struct Dynamics {
    Dynamics(Exec& exec, Plan chosen) : plan(std::move(chosen)), forces(exec, plan) {}

    Plan plan;
    ForceModel<Exec> forces;
    collisions::Merging<Exec> merging;
    std::unique_ptr<Integrator<Exec>> integrator;
  };

  struct FieldBuffers {
    explicit FieldBuffers(size_t count) : acceleration(count), potential(count) {}

    Buffer<Vec3d, Exec> acceleration;
    Buffer<double, Exec> potential;
  };

  System<Exec> system(Dynamics& dynamics) {
    return {exec_, dynamics.plan, dynamics.forces, bodies_, clock_, losses_};
  }

  std::unique_ptr<Dynamics> prepare(const Plan& plan, Archive& archive) {
    auto dynamics = std::make_unique<Dynamics>(exec_, plan);
    dynamics->integrator = make_integrator(system(*dynamics));
    dynamics->integrator->restore(archive);
    return dynamics;
  }

  // These two also make this GPU the calling thread's.
  Integrator<Exec>& integrator() {
    exec_.activate();
    return *dynamics_->integrator;
  }

  ForceSolver& solver() {
    exec_.activate();
    return dynamics_->forces.solver();
  }

  // Among the bodies that are sources, so that many tracers do not make it slow.
  ForceError error_of(ForceRequest request, size_t samples) {
    request.separate_targets = request.targets();
    request.sources.count = bodies_.massive_count();
    return sampled_error(exec_, request, samples, plan().solver_options.force_error);
  }

  // Only where memory counts for more than the time that it takes to allocate again.
  void make_room() {
    exec_.activate();
    if (bodies_.size() > size_t{1} << 24) integrator().release_scratch();
  }

  const Particles<Exec>& bodies_at(Moment moment, Particles<Exec>& copy, bool is_sketch = false) {
    exec_.activate();
    if (!moment || *moment == clock_.time) return bodies_;
    make_room();
    copy = bodies_.copy(exec_);
    is_sketch ? integrator().sketch_copy(copy, *moment) : integrator().advance_copy(copy, *moment);
    return copy;
  }

  Exec exec_;
  Particles<Exec> bodies_;
  Clock clock_;
  std::vector<Loss> losses_;
  Buffer<uint8_t, Exec> is_kept_;
  std::unique_ptr<Dynamics> dynamics_;
  FramePacker<Exec> packer_;
};

}  // namespace orrery
