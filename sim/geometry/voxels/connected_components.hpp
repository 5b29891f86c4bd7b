// Which fluid cells are connected to each other.
#pragma once

#include "sim/geometry/voxels/links.hpp"

namespace slipstream::geometry {

/// Cells are connected by links along the axes that are not cut.
class ConnectedComponents {
 public:
  /// `links` must have the axes among its directions.
  ConnectedComponents(const Voxels& voxels, const Links& links);

  /// A number that the cells of one region share. The cell must be fluid.
  std::size_t of(const Index& cell);

 private:
  /// Connected cells in a row along x.
  struct Run {
    int first;
    int end;
  };

  std::size_t run_at(const Index& cell) const;
  std::size_t root(std::size_t run);

  Grid grid_;
  std::vector<Run> runs_;
  std::vector<std::size_t> row_starts_;  ///< In `runs_`; empty if all cells are one region.
  std::vector<std::size_t> parents_;
};

}  // namespace slipstream::geometry
