// What a case needs of each device's memory and of the host's, worked out before anything is allocated.
#pragma once

#include "config/error.hpp"
#include "sim/engine/case/run_setup.hpp"

namespace slipstream::engine {

/// Left free on a GPU for the driver, which loads kernels when they are first launched.
inline constexpr std::size_t gpu_reserve = std::size_t{256} << 20;

struct RingPlan {
  Output output;  ///< This rank's share.
  int slots = 1;
  int layers = 1;  ///< In each part of a frame: all, unless memory is short.

  int parts() const { return output.parts(layers); }
  std::size_t pinned_slot_bytes() const { return layers * output.series.layer_bytes(); }
  /// For the most points that a slab, on the grid's axes, has in any one part.
  std::size_t staging_slot_bytes(const Box& cells) const;
};

struct MemoryPlan {
  /// For each output, and then for the checkpoints if some are taken while stepping.
  std::vector<RingPlan> rings;
  int frame_parts = 1;           ///< The most of any ring.
  std::size_t state_bytes = 0;   ///< On all devices together, staging aside.
  std::size_t pinned_bytes = 0;  ///< Of the rings.
};

struct GridTooLarge : config::InputError {
  using InputError::InputError;
};

/// Throws GridTooLarge, or InputError if `io.memory` is too small. All ranks call it.
MemoryPlan plan_memory(const RunSetup& setup, const gpu::Devices& devices);

/// The parts in which frames would go out if the run started now, or nothing if there is no room for it.
std::optional<int> frame_parts_if_fits(const RunSetup& setup, const gpu::Devices& devices);

/// The most that any device needs, with whole frames, when there is one for each of `count` partitions.
std::size_t bytes_per_device(const RunSetup& setup, int count);

/// "12.3 GiB"
std::string in_units(std::size_t bytes);

}  // namespace slipstream::engine
