// The arrays over a slab that a checkpoint holds: the averages, the residual's reference, and the state.
#pragma once

#include "sim/engine/case.hpp"

namespace slipstream::engine {

/// Those of a case, as a stream of the whole grid. The state comes last.
Output checkpoint_output(const Case& setup);

/// The device memory of all but the state.
std::size_t array_bytes(const Case& setup, const Box& slab);

/// One partition's. Its functions only queue work.
class Arrays {
 public:
  enum Direction { save, restore };

  /// They start as zeros. `stream` must outlive them.
  Arrays(const Case& setup, gpu::Stream& stream, const Box& slab);

  /// The watched field at the last comparison.
  State reference() const;
  /// For the model's field, when this is sample number `samples`.
  Accumulate accumulator(const Averaged& averaged, std::int64_t samples) const;
  /// Delivers a mean or an rms.
  void pack(const Source& source, std::int64_t samples, const Destination& destination) const;
  /// Copies the slab's share of `block`, on the grid's axes, to or from `values`, which hold all of the block
  /// in a frame's order.
  void transfer(Direction direction, const io::Field& array, const State& state, const Box& block,
                gpu::Span values) const;

 private:
  /// Empty if there is no such array.
  gpu::Span span(const std::string& name) const;
  gpu::Strides strides(int components) const;
  gpu::View<double> view(const std::string& lead, int field) const;

  const Case* setup_;
  gpu::Stream* stream_;
  Box slab_;
  std::map<std::string, gpu::Buffer> buffers_;
};

}  // namespace slipstream::engine
