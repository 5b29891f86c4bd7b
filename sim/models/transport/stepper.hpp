// The module's operation, which joins the flow's step, and the kernels' arguments for any state.
#pragma once

#include "sim/models/flow/stepper.hpp"
#include "sim/models/transport/grid/block_tables.hpp"
#include "sim/models/transport/scheme/covered_cells.hpp"

namespace slipstream::transport {

/// The declared functions keep copies of this object.
template <int Dimensions, class Real>
class Stepper {
 public:
  using State = engine::State;
  using Task = engine::Task;

  /// `values` is the field that has a component for each scalar.
  Stepper(const Transport& transport, const flow::Stepper<Dimensions, Real>& flow, engine::FieldId values,
          engine::Model& model)
      : transport_(&transport),
        flow_(flow),
        values_(values),
        first_watched_(static_cast<int>(model.watched.size())) {
    declare_tables(model);
    declare_parameters(model);
    std::vector writes{values};
    if (transport.problem.accelerates)
      writes.push_back(*(momentum_ = model.add_field(
                             {"momentum", engine::element_of<Real>, 1, engine::Buffering::in_place, 0})));
    model.operations.push_back(
        {.kind = engine::Operation::sparse,
         .reads = {flow.moments, values},
         .writes = writes,
         .queue = std::bind_front(&Stepper::advance, *this),
         .steps_per_pass = transport.leaps && flow::has_passes<Dimensions, Real> ? 2 : 1,
         .prepare = std::bind_front(&Stepper::prepare, *this)});
  }

  const Transport& transport() const { return *transport_; }
  const flow::Stepper<Dimensions, Real>& flow() const { return flow_; }
  engine::FieldId values() const { return values_; }
  const BlockTables<Real>& tables(const State& state) const { return state[tables_]; }

  template <class Value>
  gpu::View<Value> view(const State& state, std::size_t scalar) const {
    gpu::View<Value> all = state.view<Value>(values_);
    all.data += scalar * all.strides.component;
    return all;
  }

  /// Describes a scalar's step from a state, without its results.
  Listing<Dimensions, Real> read(const State& state, std::size_t scalar) const {
    const BlockTables<Real>& block = tables(state);
    const auto& own = block.scalars[scalar];
    const int level = state[flow_.kernels].level();
    Step<Dimensions, Real> step{
        .moments = state.view<const Real>(flow_.moments),
        .in = view<const Real>(state, scalar),
        .out = {},
        .kinds = block.kinds,
        .sources = own.sources,
        .added_viscosity = {block.added_viscosity.data, block.added_viscosity.first_plane,
                            block.added_viscosity.strides},
        .momentum = {},
        .walls = flow_.step_from(state).step.walls,
        .fluid = own.fluid,
        .fluid_part = own.fluid_part,
        .parts = own.parts,
        .signals = state[signals_],
        .clock = state[clock_],
        .level = level,
        .substep = static_cast<std::uint32_t>(state.step % (std::int64_t{1} << level)),
        .bounds = {},
        .zero = transport_->problem.scalars[scalar].zero};
    return {step, block.cells, block.plane_starts, block.slab, own.contacts, block.wall_flows, own.law};
  }

  /// Returns the flow's marks, if a body moves in the subgrid.
  gpu::View<const std::uint8_t> mover_marks(const State& state) const {
    return flow_.motion_in(state) != nullptr ? state[flow_.kernels].marks() : gpu::View<const std::uint8_t>{};
  }

  /// Lets a step write into `out`, and report to the guards of `reporting`.
  void direct(Step<Dimensions, Real>& step, std::size_t scalar, const State& out,
              const State& reporting) const {
    step.out = view<Real>(out, scalar);
    if (momentum_) step.momentum = out.view<Real>(*momentum_);
    step.bounds = reporting.bounds_of(first_watched_ + static_cast<int>(scalar));
    step.find_range();
  }

  /// Queues what every use of the walls' mixing needs first.
  void read_walls(const State& state, gpu::Stream& stream) const {
    const BlockTables<Real>& block = tables(state);
    if (block.wall_flows == nullptr) return;
    gpu::launch(stream, {{}, {state[flow_.kernels].boundary_cells(), 1, 1}},
                ReadWalls<Dimensions, Real>{flow_.step_from(state), block.scalars.front().fluid,
                                            block.added_viscosity, block.wall_flows});
  }

  /// Queues the measurement of a scalar's contacts into BlockTables::measured.
  void measure_contacts(const State& state, std::size_t scalar) const {
    const BlockTables<Real>& block = tables(state);
    if (block.measured == nullptr) return;  // The block has no contacts.
    gpu::launch(*state.stream, block.listed_in(block.slab),
                AdvanceListed<Dimensions, Real>{read(state, scalar), flow_.step_from(state), nullptr,
                                                block.measured});
  }

 private:
  void declare_tables(engine::Model& model) {
    tables_ = model.add_block_data<BlockTables<Real>>(
        [transport = transport_](const engine::Block& block) {
          return table_bytes(*transport, block, sizeof(Real));
        },
        [transport = transport_](gpu::Device& device, const engine::Block& block) {
          return std::make_shared<BlockTables<Real>>(*transport, device, block);
        });
  }

  void declare_parameters(engine::Model& model) {
    const std::vector<Signal>& all = transport_->problem.signals;
    engine::Signals signals{{}, {transport_->duration(0) / 2.0}};
    for (const Signal& signal : all) signals.expressions.push_back(signal.expression);
    signals_ = model.add_step_parameters<Real>(
        1 + all.size(), signals, [&all](std::int64_t /*step*/, std::span<const double> given, Real* values) {
          values[0] = 0;
          for (std::size_t number = 0; number < all.size(); ++number)
            values[number + 1] = static_cast<Real>(given[number] - all[number].zero);
        });
    clock_ = model.add_step_parameters<std::uint32_t>(
        1, {}, [](std::int64_t step, std::span<const double> /*signals*/, std::uint32_t* clock) {
          *clock = static_cast<std::uint32_t>(step);
        });
  }

  /// An odd step keeps what the step before it has made for both.
  bool rests(const Task& task) const {
    return task.in.step % transport_->duration(task.in.block->subgrid) != 0;
  }

  void prepare(const Task& task) const {
    if (!rests(task)) read_walls(task.in, task.stream());
  }

  void advance(const Task& task) const {
    gpu::Stream& stream = task.stream();
    if (rests(task)) {
      const auto planes = [&](const State& state) {
        return state.fields[values_].planes(task.cells.low[2], task.cells.extent(2));
      };
      return stream.copy(planes(task.out), planes(task.in), gpu::Copier::kernel);
    }
    const BlockTables<Real>& block = tables(task.in);
    for (std::size_t scalar = 0; scalar < block.scalars.size(); ++scalar) {
      Listing<Dimensions, Real> listing = read(task.in, scalar);
      direct(listing.step, scalar, task.out, task.between.empty() ? task.out : task.between.front());
      listing.step.first_plane = task.cells.low[2];
      listing.step.end_plane = task.cells.high[2];
      advance_bulk(stream, listing.step);
      gpu::launch(stream, block.listed_in(task.cells),
                  AdvanceListed<Dimensions, Real>{listing, flow_.step_from(task.in),
                                                  block.scalars[scalar].handovers});
      if (const auto* motion = flow_.motion_in(task.in)) {
        gpu::launch(stream, motion->cells_in(task.cells),
                    FillCovered<Dimensions, Real>{flow_.moving_links(task.in, flow_.step_from(task.in)),
                                                  motion->cells(), listing.step.in, listing.step.out});
      }
    }
  }

  static void advance_bulk(gpu::Stream& stream, const Step<Dimensions, Real>& step) {
    if constexpr (gpu::with_cuda) {
      if (stream.device().is_gpu()) return step_on_gpu(stream, step);
    }
    step_on_cpu(stream, step);
  }

  const Transport* transport_;
  flow::Stepper<Dimensions, Real> flow_;
  engine::FieldId values_;
  int first_watched_;
  std::optional<engine::FieldId> momentum_;
  engine::BlockData<BlockTables<Real>> tables_;
  engine::StepParameters<Real> signals_;
  engine::StepParameters<std::uint32_t> clock_;
};

}  // namespace slipstream::transport
