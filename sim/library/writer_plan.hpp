// Checks a Writer's options, and turns them into the engine's terms.
#pragma once

#include "sim/engine/devices/memory_plan.hpp"
#include "slipstream/writer.hpp"

namespace slipstream::library {

struct WriterPlan {
  struct Slab {
    gpu::Box cells;
    int device = 0;
  };

  /// Throws std::invalid_argument.
  explicit WriterPlan(const Writer::Options& options);

  engine::RingPlan ring;
  int split_axis = 2;
  std::vector<Slab> slabs;
  gpu::Strides strides;  ///< Of the user's arrays.
  /// For each field, the place of its first array among those of a call; and then their number.
  std::vector<std::size_t> first_arrays{0};
};

}  // namespace slipstream::library
