// The flow's operations: which kernels make a single step, and which make a pass of two.
#pragma once

#include "sim/engine/contract/model.hpp"
#include "sim/models/flow/block_kernels.hpp"
#include "sim/models/flow/lift.hpp"

namespace slipstream::flow {

/// What a flow with moving bodies has declared for them.
template <class Real>
struct MotionState {
  engine::FieldId debts = 0;
  engine::StepParameters<Pose<Real>> poses;
};

template <int Dimensions, class Real>
struct Stepper {
  using Rules = LinkRules<Dimensions, Real>;
  using Task = engine::Task;

  engine::FieldId moments = 0;
  engine::BlockData<BlockKernels<Dimensions, Real>> kernels;
  /// These exist only if a boundary has a signal, and only if an inlet is turbulent.
  std::optional<engine::StepParameters<PatchValues<Real>>> patches;
  std::optional<engine::StepParameters<EddyPhases>> eddies;
  bool has_links = false;
  std::optional<Lift> lift;
  std::optional<MotionState<Real>> motion;

  /// The operations keep copies of this object.
  void declare(engine::Model& model, bool allows_passes) const {
    const int steps = has_passes<Dimensions, Real> && allows_passes ? 2 : 1;
    std::vector fields{moments};
    if (lift) fields.push_back(lift->field);  // Listing it among the writes gives access to its older copy.
    model.operations.push_back({engine::Operation::bulk, fields, fields,
                                std::bind_front(&Stepper::collide_and_stream, *this), steps});
    if (!has_links) return;
    engine::Operation& sparse = model.operations.emplace_back(engine::Operation{
        engine::Operation::sparse, fields, fields, std::bind_front(&Stepper::apply_boundaries, *this), steps,
        std::bind_front(&Stepper::begin_pass, *this)});
    if (motion) {
      sparse.writes.push_back(motion->debts);
      sparse.prepare = [self = *this](const Task& task) { self.place_movers(task.in); };
    }
    model.break_steps.insert(1);  // The first step is halved, so it cannot be part of a pass.
  }

  /// Whether the step that starts from a state is halved. Those within the first step of level 0 may be.
  bool is_halved(const engine::State& state) const {
    return has_links && state.step >> state[kernels].level() == 0;
  }

  /// Describes the step that starts from a state. One within a pass has no moments to read.
  Rules step_from(const engine::State& state) const {
    Rules rules = state[kernels].step_from(
        state.fields.empty() ? gpu::View<const Real>{} : state.view<const Real>(moments), state.step,
        patches ? state[*patches] : nullptr);
    if (eddies) rules.eddy_phases = state[*eddies];
    return rules;
  }

  const BlockMotion<Dimensions, Real>* motion_in(const engine::State& state) const {
    return state[kernels].motion();
  }

  /// Takes the rules of the step that starts from a state, in a subgrid with a moving body.
  MovingLinks<Dimensions, Real> moving_links(const engine::State& state, const Rules& rules) const {
    return {rules, motion_in(state)->movers(state[motion->poses], state.step)};
  }

  /// Brings the marks up to date. Any kernel that reads those of the moving bodies must follow this.
  void place_movers(const engine::State& state) const {
    if (const auto* block = motion_in(state))
      block->place(*state.stream, block->movers(state[motion->poses], state.step));
  }

  Buoyancy<Real> buoyancy_in(const engine::State& state) const {
    return lift ? lift->in<Real>(state, state[kernels].level()) : Buoyancy<Real>{};
  }

  /// Does what `step_from` does, for a state that has all fields.
  Step<Dimensions, Real> step_with_buoyancy(const engine::State& state) const {
    Step<Dimensions, Real> step = step_from(state).step;
    step.buoyancy = buoyancy_in(state);
    return step;
  }

 private:
  /// Describes one of a task's steps, which count from 0.
  Rules step_of(const Task& task, std::size_t number = 0) const {
    const bool is_last = number == task.between.size();
    Rules rules = step_from(number == 0 ? task.in : task.between[number - 1]);
    Step<Dimensions, Real>& step = rules.step;
    if (is_last) step.out = task.out.view<Real>(moments);
    // An odd step must feel the temperature from before the leap, as it does within a pass.
    const bool has_leapt = lift && lift->leaps[task.in.block->subgrid] && task.in.step % 2 != 0;
    step.buoyancy = buoyancy_in(has_leapt ? task.out : task.in);
    step.first_plane = task.cells.low[2];
    step.end_plane = task.cells.high[2];
    step.stability.bounds = (is_last ? task.out : task.between[number]).bounds;
    step.stability.find_range();
    if (number > 0) step.stability.skip_repaired_cells(step.walls.size);
    return rules;
  }

  /// Of a step that is halved, only the halved state is checked.
  void collide_and_stream(const Task& task) const {
    Step<Dimensions, Real> step = step_of(task).step;
    if (is_halved(task.in)) step.stability.bounds = {};
    if constexpr (has_passes<Dimensions, Real>) {
      if (!task.between.empty()) return make_pass(task.stream(), {step, step_of(task, 1).step});
    }
    if constexpr (gpu::with_cuda) {
      if (task.stream().device().is_gpu()) return step_on_gpu(task.stream(), step);
    }
    step_on_cpu(task.stream(), step);
  }

  static void make_pass(gpu::Stream& stream, const Pass& pass) {
    if constexpr (gpu::with_cuda) {
      if (stream.device().is_gpu()) return pass_on_gpu(stream, pass);
    }
    pass_on_cpu(stream, pass);
  }

  static void launch(const Task& task, const RecomputedCells<Dimensions, Real>& cells) {
    cells.rules.have_extras()
        ? gpu::launch(task.stream(), cells.range(), RecomputeCells<Dimensions, Real, true>{cells})
        : gpu::launch(task.stream(), cells.range(), RecomputeCells<Dimensions, Real, false>{cells});
  }

  void begin_pass(const Task& task) const {
    if constexpr (has_passes<Dimensions, Real>)
      launch(task, task.in[kernels].repair().first_step(step_of(task)));
  }

  void apply_boundaries(const Task& task) const {
    const BlockKernels<Dimensions, Real>& block = task.out[kernels];
    Rules rules = step_of(task, task.between.size());
    if constexpr (has_passes<Dimensions, Real>) {
      if (!task.between.empty()) return launch(task, block.repair().second_step(block.recompute(rules)));
    }
    const HalveStep<Dimensions, Real> halve{rules.step};
    if (is_halved(task.in)) rules.step.stability.bounds = {};
    launch(task, block.recompute(rules));
    if (const auto bounce = block.bounce_from_image(rules)) gpu::launch(task.stream(), task.cells, *bounce);
    if (const auto* movers = block.motion()) {
      gpu::launch(task.stream(), movers->cells_in(task.cells),
                  StepSweptCells<Dimensions, Real>{moving_links(task.in, rules), movers->cells(),
                                                   task.out.view<Real>(motion->debts)});
    }
    if (is_halved(task.in)) gpu::launch(task.stream(), task.cells, halve);
  }
};

}  // namespace slipstream::flow
