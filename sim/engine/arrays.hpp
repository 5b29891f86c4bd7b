// The arrays over a slab, all of which a checkpoint holds: the averages, the residual's reference, and the
// state.
#pragma once

#include "sim/engine/case/case.hpp"

namespace slipstream::engine {

/// Those of a case, as a stream of the whole grid.
Output checkpoint_output(const Case& setup);

/// Of an array in a checkpoint.
bool is_average(const std::string& name);

/// The device memory of them all.
std::size_t array_bytes(const Case& setup, const Box& slab);

/// Of some planes of one copy of an array.
std::size_t plane_bytes(const Case& setup, const StateArray& array, int planes);

/// One partition's. Its functions only queue work.
class Arrays {
 public:
  enum Direction { save, restore };

  /// They start as zeros. `stream` must outlive them.
  Arrays(const Case& setup, gpu::Stream& stream, const Box& slab);

  /// With no cue or watch, and of another array than the first if `array` says so.
  State state(std::int64_t step, int array = 0) const;
  /// Once the state of step 0 is set.
  void fill_other_copies() const;
  /// The watched field at the last comparison.
  State reference() const;
  /// For the model's field, when this is sample number `samples`.
  Accumulate accumulator(const Averaged& averaged, std::int64_t samples) const;
  /// Delivers a mean or an rms.
  void pack(const Source& source, std::int64_t samples, const PackTarget& destination) const;
  /// Copies the slab's share of `block`, on the grid's axes, to or from `values`, which hold all of the block
  /// in a frame's order.
  void transfer(Direction direction, const io::Field& array, std::int64_t step, const Box& block,
                gpu::Span values) const;

 private:
  /// By its name in a checkpoint. The memory is empty if there is no such array.
  State find(const std::string& name, int components, std::int64_t step = 0) const;
  gpu::View<double> view(const std::string& lead, int field) const;

  const Case* setup_;
  gpu::Stream* stream_;
  Box slab_;
  std::vector<gpu::Buffer> buffers_;
  std::array<std::vector<gpu::Span>, 2> states_;  ///< The state's arrays, by the step's parity.
  std::map<std::string, gpu::Span> others_;
};

}  // namespace slipstream::engine
