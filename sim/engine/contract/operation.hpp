// A time step is an ordered list of operations. From the fields that each reads and writes, the engine works
// out which copies it sees and which halos follow it.
#pragma once

#include <functional>

#include "sim/engine/contract/state.hpp"

namespace slipstream::engine {

/// One call of an operation. Calls for different cells of a block may run at the same time on several
/// streams.
struct Task {
  State in;   ///< The newest values of the fields that the operation reads.
  State out;  ///< The fields that it writes.
  Box cells;  ///< Whole planes of `out`'s block, or for a restriction the cells that the finer block covers.
  /// A long kernel may post the number of steps done here, as a double. It is pinned memory, or null.
  gpu::Word* progress = nullptr;
  /// An interpolation also gets the coarse block after its step, and the share of that step that has passed.
  const State* coarse_after = nullptr;
  double fraction = 0;

  gpu::Stream& stream() const { return *out.stream; }
};

struct Operation {
  enum Kind {
    /// It starts a stage: it sees all that earlier stages of the step have written, ghost cells included.
    bulk,
    /// It joins the stage before it, and corrects some cells of that stage's result before halos are sent.
    sparse,
    /// It fills a fine block's ghost cells from the coarser block, before each step of the fine one.
    interpolation,
    /// It copies a fine block's result to the coarser block, after both steps of the fine one.
    restriction
  };

  Kind kind = bulk;
  std::vector<FieldId> reads;
  std::vector<FieldId> writes;
  std::function<void(const Task&)> queue;  ///< It only queues work, and allocates nothing on the device.
};

/// The operations between two halo exchanges.
struct Stage {
  std::vector<int> operations;
  std::vector<FieldId> writes;
};

/// Sets some planes of the fields at step 0. Throws InputError for an initial state that cannot be run.
struct Initialiser {
  std::size_t scratch_bytes = 0;  ///< The pinned memory that it needs for each cell.
  std::function<void(const State&, const Box& planes, gpu::Span scratch)> queue;
};

}  // namespace slipstream::engine
