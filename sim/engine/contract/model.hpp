// What the engine asks of a model. The engine owns the state, the threads and the files, and knows no
// physics.
#pragma once

#include <functional>
#include <memory>
#include <set>
#include <span>

#include "gpu/stream.hpp"
#include "io/sink.hpp"
#include "sim/engine/case/clock.hpp"
#include "sim/engine/case/setup_report.hpp"
#include "sim/engine/diagnostics/bounds_monitor.hpp"
#include "sim/engine/grid/layout.hpp"
#include "sim/engine/output/pack.hpp"

namespace slipstream::engine {

/// A partition's values at one step: its slab, and `halo` ghost planes on either side.
/// Ghost planes beyond a face that is not periodic stay zero.
struct State {
  gpu::Span memory;  ///< Of the first array, as are the strides.
  int first_plane = 0;
  gpu::Strides strides;
  int period = 0;
  std::int64_t step = 0;
  gpu::Span cue{};  ///< On the device: what `Solver::write_cue` gave for this step.
  std::span<const gpu::Span> arrays{};
  // For the kernels that write this state.
  BoundsMonitor bounds{};
  int stage = 0;
  /// Pinned, or null for edges. A long kernel may post a double there: the steps done, with a fraction.
  gpu::Word* progress = nullptr;

  template <class Value>
  gpu::View<Value> view(const gpu::Stream& stream) const {
    return {memory.on<Value>(stream.device()), first_plane, strides, period};
  }
};

/// One partition's kernels. Its functions only queue work, and allocate nothing.
class Solver {
 public:
  virtual ~Solver() = default;

  /// Fills some planes of the slab. `scratch` is pinned, and has `initial_bytes` for each of their cells.
  /// Throws InputError for an initial state that cannot be run.
  virtual void initialise(gpu::Stream& stream, const Box& planes, const State& state, gpu::Span scratch) = 0;

  /// Stores on the host whatever varies with time in the step that starts from state `step`.
  virtual void write_cue(std::int64_t /*step*/, gpu::Span /*cue*/) {}

  /// Runs a stage on some whole planes of the slab. Calls for one stage may run at the same time on several
  /// streams.
  virtual void step(gpu::Stream& stream, const Box& planes, const State& in, const State& out) = 0;

  /// Calls `deliver` with a reader of one of the model's fields.
  virtual void pack(gpu::Stream& stream, const State& state, int field, const PackTarget& destination) = 0;

  /// Stores this slab's part of the whole grid's tallies, which the model lays out. Bytes that no solver
  /// stores stay zero.
  virtual void partial(gpu::Stream& stream, const State& state, gpu::Span target) = 0;

  /// Stores a double for each plane of the slab: the most that the watched field of any cell differs from
  /// `reference`, in SI units. If it `renews`, it then copies that field there. It has `watched_components`
  /// for each cell.
  virtual void compare(gpu::Stream& /*stream*/, const State& /*state*/, const State& /*reference*/,
                       bool /*renews*/, gpu::Span /*target*/) {}
};

/// What the tallies of one step say.
struct Reading {
  std::vector<double> values;  ///< One for each monitor column.
  double min = 0;              ///< The range of the watched field.
  double max = 0;
  /// In that field's units and from any zero: values such as its mean, whose drift shows a slow mode.
  std::vector<double> levels{};
  std::string warning{};  ///< If not empty, why the result is less accurate than it should be.
};

/// A field that has a time average.
struct Averaged {
  int field = 0;
  bool has_rms = false;
};

/// One of the arrays that make up a model's state.
struct StateArray {
  enum Kind {
    swapped,   ///< One stage reads one copy, and writes all of the other.
    leapfrog,  ///< The same, but what the other held counts: both start alike, and checkpoints keep both.
    in_place,  ///< A stage that writes it reads no other cell's value of it.
    constant
  };

  std::string name = "state";  ///< In a checkpoint.
  int components = 1;
  std::size_t value_bytes = sizeof(float);
  Kind kind = swapped;

  int copies() const { return kind == swapped || kind == leapfrog ? 2 : 1; }
  std::size_t cell_bytes() const { return components * value_bytes; }
};

struct ModelTraits {
  std::vector<StateArray> arrays{StateArray{}};
  /// For each stage of a step, the arrays that it writes. Their halos are exchanged before the next stage.
  std::vector<std::vector<int>> stages{{0}};
  int halo = 1;                    ///< How many planes away a step reads.
  std::array<bool, 3> periodic{};  ///< Along the grid's axes.
  Clock clock;
  std::vector<io::Field> fields;
  config::Names default_fields;
  std::vector<Averaged> averaged{};
  config::Names columns;  ///< Of the monitor.
  std::size_t tally_bytes = 0;
  std::size_t initial_bytes = 0;
  std::size_t cue_bytes = 0;  ///< A multiple of 8.
  /// What guards limit, and the residual follows. If it is empty, there are neither.
  std::string watched_field{};
  int watched_components = 1;
  int watched_array = 0;        ///< It has this one's precision.
  Limit watched_range{};        ///< The values that it can take.
  config::Names amend_rules{};  ///< The model's own. They come first among the guards, and only count.
  bool has_stop_rule = false;
  bool runs_on_cpu = true;
  bool runs_on_gpu = true;
  /// Whether graphs may hold the solver's work. It then heeds a State's period, so a lone partition needs no
  /// halos; and from step 2 on, what `step` and `tally` queue does not depend on the step's number.
  bool replayable = false;
  std::set<std::int64_t>
      graph_break_steps{};  ///< Exceptions: from each of these states on, it queues other work.
};

class Model {
 public:
  virtual ~Model() = default;

  virtual const ModelTraits& traits() const = 0;
  /// The part of the set-up whose cost grows with the grid. It comes once, before any solver. Throws
  /// InputError.
  virtual SetupReport prepare(Detail /*detail*/, Warnings& /*warnings*/) { return {}; }
  /// The device memory that a solver takes for itself. Before `prepare`, it may be too little.
  virtual std::size_t solver_bytes(const Box& slab) const = 0;
  /// The solver must not outlive the model.
  virtual std::unique_ptr<Solver> make_solver(gpu::Device& device, const Box& slab) const = 0;
  virtual Reading read(std::span<const std::byte> measurements) const = 0;
  /// If it has a stop rule: whether that takes a row of its columns for a steady state.
  virtual bool is_done(const io::Row& /*row*/) const { return false; }
  /// What has happened to a cell that reports divergence, and what to do about it.
  virtual std::string explain_divergence() const { return "a value is no longer finite"; }
};

/// What the engine has read by the time a model reads its own part of the case.
struct ModelInput {
  config::Value root;
  Grid grid;
  Layout layout;
  std::uint64_t seed = 0;
};

/// The top level of a case, whatever its model.
inline constexpr std::array common_keys{"model", "parameters", "grid", "time",    "monitor",   "output",
                                        "guard", "io",         "run",  "average", "checkpoint"};

struct ModelType {
  std::string name;
  config::Names tables;  ///< The top-level keys that it reads.
  std::function<std::unique_ptr<Model>(const ModelInput&, Warnings&)> read;
  Order order = Order::fastest;
};

/// Reads "single" or "double" as a number of bytes.
inline std::size_t read_precision(const config::Value& value) {
  return value.choice({"single", "double"}) == 0 ? sizeof(float) : sizeof(double);
}

}  // namespace slipstream::engine
