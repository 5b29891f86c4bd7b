// The contract between the engine and the physics. Modules declare fields, operations and diagnostics in a
// Model. The engine derives memory, halos, checkpoints, guards, the residual and the monitor from those
// declarations.
#pragma once

#include <set>

#include "config/expression.hpp"
#include "io/sink.hpp"
#include "sim/engine/case/clock.hpp"
#include "sim/engine/contract/coupling.hpp"
#include "sim/engine/contract/diagnostics.hpp"
#include "sim/engine/contract/module.hpp"
#include "sim/engine/contract/operation.hpp"
#include "sim/engine/contract/surface.hpp"
#include "sim/engine/diagnostics/probes.hpp"
#include "sim/engine/grid/subgrid.hpp"
#include "sim/engine/output/pack.hpp"

namespace slipstream::engine {

enum class Averages { none, mean, mean_and_rms };

/// Something that an output stream can write, such as the velocity in SI units.
struct Quantity {
  io::Field description;
  bool is_default = false;  ///< A stream that lists no fields takes it.
  Averages averages = Averages::none;
  std::function<void(const State&, const PackTarget&)> pack;  ///< It calls `pack_field` with a reader.
};

/// Expressions of time, which the engine evaluates on the host for every step.
struct Signals {
  std::vector<config::Expression> expressions{};
  std::vector<double> step_fractions{
      0};  ///< Each expression is evaluated at each of these points of the step.
};

/// A set of step parameters, with its type erased.
struct ParameterSource {
  std::size_t offset = 0;
  Signals signals;
  std::function<void(std::int64_t step, std::span<const double> signals, gpu::Span target)> fill;
};

/// A module's tables for a block, with their type erased.
struct BlockDataSource {
  std::function<std::size_t(const Block&)> device_bytes;  ///< Before `prepare`, it may return too little.
  std::function<std::shared_ptr<void>(gpu::Device&, const Block&)> make;
};

/// All that the modules of a case have declared. The declared functions may refer to their module.
class Model {
 public:
  /// Lets each module of `type` read its keys and make its declarations. Throws InputError.
  Model(const ModelType& type, const ModuleInput& input, Warnings& warnings);

  Model(const Model&) = delete;

  // Modules fill in the following members.
  Clock clock;
  std::array<bool, 3> periodic{};  ///< Whether each of the grid's axes is periodic.
  /// The first is the case's grid. A module that adds refined boxes must do so before it declares
  /// diagnostics. Such a model has one stage, and a pass of one or two steps.
  Subgrids subgrids;
  std::vector<Coupling> couplings;
  std::vector<Field> fields;
  std::vector<Initialiser> initialisers;
  std::vector<Operation> operations;
  std::vector<Quantity> quantities;
  std::vector<Surface> surfaces;
  std::vector<Column> columns;
  std::vector<MainResult> main_results;
  config::Names main_metrics;  ///< These metrics of the set-up report count among a run's results.
  /// Without any, a case has neither guards nor a residual. A guard that names no field limits the first.
  std::vector<WatchedQuantity> watched;
  /// These rules come first among the guards. The engine only counts the cells that they change.
  config::Names amend_rules;
  std::vector<AccuracyCheck> accuracy_checks;
  std::function<bool(const io::Row&)> stop_rule;  ///< If set, it says whether a row shows a steady state.
  std::string divergence_advice = "a value is no longer finite";
  bool can_accelerate = false;  ///< Whether a module reads the key time.accelerate.
  bool runs_on_cpu = true;
  bool runs_on_gpu = true;
  /// Whether CUDA graphs may replay the operations. If so, kernels must respect a view's period, and from
  /// step 2 on the queued work must be the same in every cycle, except that it may change at `break_steps`.
  bool replayable = true;
  std::set<std::int64_t> break_steps;  ///< A pass also ends at each of these.
  /// The operations repeat after this many steps, and a pass of several steps starts only at a multiple of
  /// it.
  int cycle = 1;
  int min_ghost_depth = 1;  ///< See Block::ghost_depth.
  /// Whether passes of several steps are faster than single steps on a GPU that has this block.
  std::function<bool(const gpu::Device&, const Block&)> passes_pay;

  FieldId add_field(Field field);
  /// Finds a field that an earlier module has declared.
  FieldId field_named(const std::string& name) const;

  /// `make(device, block)` returns a `std::shared_ptr<Data>`. The engine calls it once for each block.
  template <class Data, class Make>
  BlockData<Data> add_block_data(std::function<std::size_t(const Block&)> device_bytes, Make make) {
    block_data_.push_back({std::move(device_bytes), std::move(make)});
    return {block_data_.size() - 1};
  }

  /// `fill(step, signals, values)` turns the signals' values into `count` parameters for the kernels.
  template <class Value, class Fill>
  StepParameters<Value> add_step_parameters(std::size_t count, Signals signals, Fill fill) {
    const std::size_t offset = reserve(parameter_bytes_, count * sizeof(Value));
    parameters_.push_back({offset, std::move(signals),
                           [fill](std::int64_t step, std::span<const double> values, gpu::Span target) {
                             fill(step, values, target.on_host<Value>());
                           }});
    return {offset};
  }

  /// `queue(state, reducer)` passes the block's cells and a functor to a PlaneReducer. If it skips planes,
  /// and zero bytes are not a neutral `Partial`, `extent` must return a box around the cells of all blocks.
  template <class Partial, class Queue>
  Reduction<Partial> add_reduction(Queue queue, std::function<Box()> extent = {}) {
    const Box all{{}, {1, 1, count_planes(subgrids)}};
    const auto combine = [all, extent = std::move(extent)](std::span<const std::byte> stored,
                                                           std::byte* total) {
      const Box box = extent ? extent() : all;
      const auto sum = gpu::sum_planes<Partial>(stored, box.low[2] * sizeof(Partial), box.extent(2));
      std::memcpy(total, &sum, sizeof sum);
    };
    const auto store = [this, queue](const State& state, gpu::Span target) {
      const int first_plane = subgrids[state.block->subgrid].first_plane;
      queue(state, PlaneReducer<Partial>{state.stream, target.from(first_plane * sizeof(Partial))});
    };
    return {add_diagnostic(all.extent(2) * sizeof(Partial), sizeof(Partial), store, combine)};
  }

  /// `stencils()` returns `count` stencils once modules are prepared. `make_reader(state)` returns a Reader.
  template <class Reader, class MakeReader>
  Probes<typename Reader::Values> add_probes(std::size_t count,
                                             std::function<std::vector<ProbeStencil>()> stencils,
                                             MakeReader make_reader) {
    using Values = typename Reader::Values;
    const auto table = add_block_data<ProbeTable>(
        [](const Block&) { return std::size_t{0}; },
        [this, stencils = std::move(stencils)](gpu::Device& device, const Block& block) {
          return std::make_shared<ProbeTable>(stencils(), subgrids[block.subgrid].layout, device, block);
        });
    const auto store = [table, make_reader](const State& state, gpu::Span target) {
      gpu::launch(*state.stream, {{}, {state[table].count, 1, 1}},
                  ReadProbes<Reader>{make_reader(state), state[table].stencils,
                                     target.on<Values>(state.stream->device())});
    };
    const std::size_t bytes = count * sizeof(Values);
    const auto copy = [bytes](std::span<const std::byte> stored, std::byte* total) {
      std::copy_n(stored.data(), bytes, total);
    };
    return {add_diagnostic(bytes, bytes, store, copy)};
  }

  /// Appends an operation that applies the case's guards to the first watched field, which must have one
  /// component. A module whose step kernel calls `State::bounds` itself needs none.
  void add_guard_operation();

  // The engine calls the remaining functions.

  /// Does the modules' set-up whose cost grows with the grid. Call it once, before a run. Throws InputError.
  SetupReport prepare(Detail detail, Warnings& warnings);
  std::vector<Stage> stages() const;
  int max_ghost_width() const;
  /// The bytes of one copy of all fields in one cell.
  std::size_t cell_bytes() const;
  /// Returns the number of steps that all operations can make in one pass.
  int steps_per_pass() const;
  bool is_refined() const { return subgrids.size() > 1; }
  const std::vector<BlockDataSource>& block_data() const { return block_data_; }
  const std::vector<ParameterSource>& parameters() const { return parameters_; }
  std::size_t parameter_bytes() const { return parameter_bytes_; }
  /// The bytes that `measure` stores for the whole grid.
  std::size_t measurement_bytes() const { return stored_bytes_; }
  /// Queues all reductions and probes of a block.
  void measure(const State& state, gpu::Span target) const;
  Totals combine(std::span<const std::byte> stored) const;

 private:
  /// Adds `bytes`, rounded up to whole doubles, to `end`, and returns where they start.
  static std::size_t reserve(std::size_t& end, std::size_t bytes);
  std::size_t add_diagnostic(std::size_t stored_bytes, std::size_t total_bytes,
                             decltype(Diagnostic::queue) queue, decltype(Diagnostic::combine) combine);

  std::vector<BlockDataSource> block_data_;
  std::vector<ParameterSource> parameters_;
  std::vector<Diagnostic> diagnostics_;
  std::size_t parameter_bytes_ = 0;
  std::size_t stored_bytes_ = 0;
  std::size_t total_bytes_ = 0;
  std::vector<std::unique_ptr<Module>> modules_;
};

}  // namespace slipstream::engine
