// Evaluates the signals for each step of a batch, and sends the modules' step parameters to a device. Kernels
// read them from fixed places there, so that a CUDA graph can replay those kernels.
#pragma once

#include "sim/engine/batch.hpp"

namespace slipstream::engine {

class ParameterBuffer {
 public:
  ParameterBuffer(const Case& input, gpu::Device& device);

  /// Queues the copy of the parameters for all states from the one before the batch to its last.
  void send(gpu::Stream& stream, const Batch& batch);
  /// Gives a state the parameters of `step`, which must be among those that were sent last.
  void attach(State& state, std::int64_t step) const;

 private:
  void fill(std::int64_t step, gpu::Span target);

  const Model* model_;
  gpu::Buffer on_device_;
  gpu::Buffer on_host_;  ///< It has a slot for each batch in flight.
  gpu::Span slot_;
  std::int64_t first_step_ = -1;
  std::vector<std::vector<config::Evaluator>> signals_;
  std::vector<double> values_;
};

}  // namespace slipstream::engine
