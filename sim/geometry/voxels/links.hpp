// Where the links from each fluid cell to its neighbours meet a body.
#pragma once

#include <bit>

#include "sim/geometry/voxels/voxels.hpp"

namespace slipstream::geometry {

struct Cut {
  float fraction = 0;  ///< Of the link's length, from the cell.
  int instance = 0;    ///< In Voxels::placed.
};

struct WallCell {
  Index cell{};
  std::uint32_t cut = 0;  ///< A bit for each direction whose link is cut.
  std::size_t first = 0;  ///< Of its cuts, which are in the order of the directions.
};

struct Links {
  std::vector<Index> directions;
  std::vector<WallCell> cells;  ///< In a frame's order.
  std::vector<Cut> cuts;

  /// Calls `visit(direction, cut)`, where the direction is an index into `directions`.
  template <class Visit>
  void for_each_cut(const WallCell& wall, Visit visit) const {
    std::size_t next = wall.first;
    for (std::uint32_t rest = wall.cut; rest != 0; rest &= rest - 1)
      visit(std::countr_zero(rest), cuts[next++]);
  }
};

/// Takes up to 32 directions to a cell's 26 neighbours, and ignores those that are zero. A link between two
/// fluid cells is cut too if a thin wall parts them.
Links cut_links(const Voxels& voxels, std::vector<Index> directions);

}  // namespace slipstream::geometry
