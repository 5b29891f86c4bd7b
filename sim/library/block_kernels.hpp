// Runs a user's functors and kernels on one block.
#pragma once

#include "sim/library/declaration.hpp"
#include "sim/library/kernels.hpp"

namespace slipstream::library {

/// The user's arrays must be the model's only fields, and the user's signals its only step parameters.
class BlockKernels {
 public:
  /// `declaration` must outlive this object.
  BlockKernels(const detail::Declaration& declaration, gpu::Device& device, const gpu::Box& slab);

  /// The device memory in which columns and derived fields are computed.
  static std::size_t scratch_bytes(const detail::Declaration& declaration, const gpu::Box& slab);

  void initialise(const engine::State& state, const gpu::Box& planes, gpu::Span scratch) const;
  void run_stage(int number, const engine::Task& task) const;
  void apply_rule(std::size_t number, const engine::Task& task) const;
  /// Computes a functor's results for as many planes at a time as the scratch memory holds, and calls `use`
  /// with each group of planes.
  void evaluate(const detail::CellKernel& kernel, const engine::State& state, const gpu::Box& wanted,
                const std::function<void(const gpu::Box&, const FieldValues&)>& use) const;

 private:
  /// Describes the state's cells to the user's kernels, with no array to write yet.
  detail::Slab slab_of(const engine::State& state, const gpu::Box& cells) const;
  detail::Slab slab_of(const detail::Declaration::Stage& stage, const engine::Task& task) const;

  const detail::Declaration& model_;
  gpu::Buffer scratch_;
  std::vector<const char*> names_;
};

FieldValues values_of(const engine::State& state, engine::FieldId field);

}  // namespace slipstream::library
