// Chooses the cells at which a model tries its expressions before a run, so that `check` finds their faults.
#pragma once

#include <algorithm>
#include <vector>

#include "sim/engine/grid/layout.hpp"

namespace slipstream::geometry {

/// Returns boxes of whole planes on the storage axes. They cover all of a grid of up to 4 million cells. A
/// larger grid gives about that many cells, in evenly spaced planes that include the first and the last.
inline std::vector<gpu::Box> sample_planes(const engine::Layout& layout) {
  constexpr std::int64_t max_cells = 1 << 22;
  const gpu::Box all{{}, layout.size};
  std::vector<gpu::Box> planes;
  if (all.cells() <= max_cells || all.extent(2) == 1) {
    // The planes are divided into several blocks, so that one block's values take little memory.
    const auto blocks =
        static_cast<int>(std::min<std::int64_t>(1 + 16 * all.cells() / max_cells, all.extent(2)));
    for (int block = 0; block < blocks; ++block) planes.push_back(layout.slab(block, blocks));
    return planes;
  }
  const std::int64_t gaps = std::max<std::int64_t>(max_cells * all.extent(2) / all.cells() - 1, 1);
  for (std::int64_t sample = 0; sample <= gaps; ++sample) {
    const auto plane = static_cast<int>(sample * (all.extent(2) - 1) / gaps);
    planes.push_back(all.with_range(2, plane, plane + 1));
  }
  return planes;
}

}  // namespace slipstream::geometry
