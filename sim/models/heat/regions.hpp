// Which part each cell belongs to.
#pragma once

#include "sim/models/heat/problem.hpp"

namespace slipstream::heat {

/// With no bodies it takes no memory.
struct RegionMap {
  /// Throws InputError for a body that gets no cell, or an overlap that no priority settles.
  RegionMap(const Problem& problem, engine::Warnings& warnings);

  int of(const engine::Index& cell) const { return owners.empty() ? 0 : owners[space.grid.number(cell)]; }

  geometry::Space space;
  std::vector<geometry::BodyInstance> instance;
  std::vector<std::uint16_t> owners;  ///< In a frame's order.
  std::vector<std::uint8_t> solid;    ///< Likewise: 1 in a body.
  std::vector<std::int64_t> cells;    ///< How many each part has.
  std::vector<engine::Box> boxes;     ///< For each part, a box round its cells.
};

}  // namespace slipstream::heat
