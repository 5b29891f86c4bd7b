// Lists the cells that the moving bodies of a subgrid come near at any time in the run.
#pragma once

#include "sim/models/flow/boundary/surroundings.hpp"
#include "sim/models/flow/motion/moving_body.hpp"

namespace slipstream::flow {

struct Sweep {
  /// Throws InputError.
  Sweep(const Surroundings& around, std::vector<const MovingBody*> movers);

  std::span<const Index> in_plane(int z) const {
    return std::span(cells).subspan(plane_starts[z], plane_starts[z + 1] - plane_starts[z]);
  }
  /// Returns the position of a cell in the list.
  std::optional<std::size_t> find(const Index& stored) const;

  std::vector<const MovingBody*> bodies;
  std::vector<Index> cells;       ///< They are on the storage axes, and in their order. None is solid.
  std::vector<int> plane_starts;  ///< The first cell of each plane, and then their count.
};

}  // namespace slipstream::flow
