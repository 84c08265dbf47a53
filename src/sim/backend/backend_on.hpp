#pragma once

#include <chrono>

#include "sim/backend/backend.hpp"
#include "sim/backend/frame_packer.hpp"
#include "sim/collisions/contact_search.hpp"
#include "sim/diagnostics/measure.hpp"
#include "sim/forces/sampled_error.hpp"
#include "sim/integrators/integrator.hpp"

namespace orrery {

template <class Exec>
class BackendOn final : public Backend {
 public:
  BackendOn(int exec_argument, const Plan& plan, const Snapshot& state, Clock clock)
      : exec_(exec_argument), clock_(clock) {
    bodies_.upload(exec_, state);
    start(plan, state.restart);
  }

  const Plan& plan() const override { return dynamics_->plan; }
  const Clock& clock() const override { return clock_; }
  void set_control(WorkControl* control) override { exec_.set_control(control); }

  void replan(const Plan& plan) override {
    RestartState state;
    save_integrator(state);
    start(plan, state);
  }

  void replace_bodies(const Snapshot& state, const Plan& plan) override {
    exec_.activate();
    bodies_.upload(exec_, state);
    start(plan, {});
  }

  std::vector<uint32_t> find_contacts(const Snapshot& labels) override {
    exec_.activate();
    const double horizon = dynamics_->integrator->adapted_step().value_or(plan().dt);
    return dynamics_->contacts.find(exec_, bodies_, labels, plan(), horizon);
  }

  void advance(int64_t max_steps, double until) override {
    exec_.activate();
    dynamics_->integrator->advance(max_steps, until);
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

  void download(Snapshot& snapshot, Moment moment) override {
    Bodies<Exec> copy;
    bodies_at(moment, copy).download(exec_, snapshot);
  }

  void save_integrator(RestartState& state) override {
    exec_.activate();
    dynamics_->integrator->save(state);
  }

  BodyState body(size_t index) override {
    exec_.activate();
    return {exec_.read(bodies_.mass.data() + index), exec_.read(bodies_.position.data() + index),
            exec_.read(bodies_.velocity.data() + index)};
  }

  void copy_bodies(const BodyArrays& to, Moment moment) override {
    Bodies<Exec> copy;
    const Bodies<Exec>& bodies = bodies_at(moment, copy);
    if (to.mass != nullptr) exec_.copy(to.mass, bodies.mass.data(), bodies.size());
    if (to.position != nullptr) exec_.copy(to.position, bodies.position.data(), bodies.size());
    if (to.velocity != nullptr) exec_.copy(to.velocity, bodies.velocity.data(), bodies.size());
    exec_.synchronize();
  }

  void move_bodies(const Vec3d* position, const Vec3d* velocity, Moment moment) override {
    Bodies<Exec> copy;
    if (&bodies_at(moment, copy) == &copy) bodies_.copy_from(exec_, copy);
    clock_.time = moment.value_or(clock_.time);
    if (position != nullptr) exec_.copy(bodies_.position.data(), position, bodies_.size());
    if (velocity != nullptr) exec_.copy(bodies_.velocity.data(), velocity, bodies_.size());
    exec_.synchronize();
    start(plan(), {});
  }

  void pack(const Snapshot& labels, Frame& frame, Moment moment) override {
    Bodies<Exec> copy;
    packer_.pack(exec_, bodies_at(moment, copy), labels, frame);
  }

  Diagnostics diagnostics(Moment moment, const ForceLaw& law) override {
    Bodies<Exec> copy;
    const Bodies<Exec>& bodies = bodies_at(moment, copy);
    make_room();
    const FieldBuffers field(bodies.size());
    ForceRequest request =
        dynamics_->gravity.request(bodies, field.acceleration.data(), field.potential.data());
    request.softening = law.softening;
    auditing_gravity().evaluate_mutual(bodies, request);
    return measure(exec_, bodies, request.potential, law.fixed);
  }

  std::array<double, 3> lagrangian_radii() override {
    exec_.activate();
    return orrery::lagrangian_radii(exec_, bodies_);
  }

  Forces forces() override {
    exec_.activate();
    make_room();
    const FieldBuffers field(bodies_.size());
    dynamics_->gravity.evaluate(bodies_, field.acceleration.data(), field.potential.data());
    return {field.acceleration.download(exec_), field.potential.download(exec_)};
  }

  std::vector<CellBox> cell_boxes(size_t most) override {
    exec_.activate();
    return dynamics_->gravity.solver().cell_boxes(most);
  }

  ForceError force_error(size_t samples) override {
    exec_.activate();
    const Buffer<Vec3d, Exec> acceleration(bodies_.size());
    const ForceRequest request = dynamics_->gravity.request(bodies_, acceleration.data());
    dynamics_->gravity.evaluate_mutual(bodies_, request);
    return sampled_error(exec_, request, samples);
  }

  double time_forces(int64_t times) override {
    exec_.activate();
    const Buffer<Vec3d, Exec> acceleration(bodies_.size());
    const auto evaluate = [&] { dynamics_->gravity.evaluate(bodies_, acceleration.data()); };
    const auto start = std::chrono::steady_clock::now();
    evaluate();
    dynamics_->gravity.repeat(bodies_, times - 1, evaluate);
    exec_.synchronize();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() /
           static_cast<double>(times);
  }

  std::optional<KernelResources> main_kernel() override {
    exec_.activate();
    return dynamics_->gravity.solver().main_kernel();
  }

 private:
  // What a change of settings replaces.
  struct Dynamics {
    Dynamics(Exec& exec, Plan chosen) : plan(std::move(chosen)), gravity(exec, plan) {}

    Plan plan;
    Gravity<Exec> gravity;
    Plan exact_plan;
    std::optional<Gravity<Exec>> exact_gravity;
    ContactFinder<Exec> contacts;
    std::unique_ptr<Integrator<Exec>> integrator;
  };

  struct FieldBuffers {
    explicit FieldBuffers(size_t count) : acceleration(count), potential(count) {}

    Buffer<Vec3d, Exec> acceleration;
    Buffer<double, Exec> potential;
  };

  void start(const Plan& plan, const RestartState& state) {
    auto dynamics = std::make_unique<Dynamics>(exec_, plan);
    dynamics->integrator =
        make_integrator(System<Exec>{exec_, dynamics->plan, dynamics->gravity, bodies_, clock_});
    dynamics->integrator->restore(state);
    dynamics_ = std::move(dynamics);
  }

  // An integrator that sums its own forces resolves binaries whose energy a coarser solver would misjudge.
  Gravity<Exec>& auditing_gravity() {
    Dynamics& now = *dynamics_;
    const bool is_exact =
        now.plan.solver->all_pairs && now.plan.solver_options.precision == Precision::Double;
    if (is_exact || !now.plan.integrator->adapts) return now.gravity;
    if (!now.exact_gravity) {
      now.exact_plan = now.plan;
      now.exact_plan.solver_options.precision = Precision::Double;
      now.exact_plan.solver = &fastest_all_pairs(now.plan.device, Precision::Double, bodies_.massive_count);
      now.exact_gravity.emplace(exec_, now.exact_plan);
    }
    return *now.exact_gravity;
  }

  // Only where memory counts for more than the time that it takes to allocate again.
  void make_room() {
    if (bodies_.size() > size_t{1} << 24) dynamics_->integrator->release_scratch();
  }

  const Bodies<Exec>& bodies_at(Moment moment, Bodies<Exec>& copy) {
    exec_.activate();
    if (!moment || *moment == clock_.time) return bodies_;
    make_room();
    copy.copy_from(exec_, bodies_);
    dynamics_->integrator->advance_copy(copy, *moment);
    return copy;
  }

  Exec exec_;
  Bodies<Exec> bodies_;
  Clock clock_;
  std::unique_ptr<Dynamics> dynamics_;
  FramePacker<Exec> packer_;
};

}  // namespace orrery
