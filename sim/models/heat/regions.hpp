// Assigns each cell to a material region, which is an entry of Problem::parts.
#pragma once

#include "sim/models/heat/problem.hpp"

namespace slipstream::heat {

/// The arrays with an entry per cell are empty if there are no bodies.
struct RegionMap {
  /// Throws InputError for a body that gets no cell, or an overlap that no priority settles.
  RegionMap(const Problem& problem, engine::Warnings& warnings);

  int of(const engine::Index& cell) const { return owners.empty() ? 0 : owners[space.grid.number(cell)]; }

  geometry::Space space;
  std::vector<geometry::BodyInstance> instance;
  std::vector<std::uint16_t> owners;  ///< The region of each cell, indexed by Grid::number.
  std::vector<std::uint8_t> solid;    ///< This is 1 for each cell in a body, in the same order.
  std::vector<std::int64_t> cells;    ///< The number of cells in each region.
  std::vector<engine::Box> boxes;     ///< The bounding box of each region's cells.
};

}  // namespace slipstream::heat
