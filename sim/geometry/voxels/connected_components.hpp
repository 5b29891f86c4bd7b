// Finds the connected regions of fluid cells.
#pragma once

#include "sim/geometry/voxels/links.hpp"

namespace slipstream::geometry {

/// Two neighbours along an axis are connected if the link between them is not cut.
class ConnectedComponents {
 public:
  /// The directions of `links` must include the positive direction of each axis.
  ConnectedComponents(const Voxels& voxels, const Links& links);

  /// Returns a label that all cells of one region share. The cell must be fluid.
  std::size_t of(const Index& cell);

 private:
  /// A run of connected cells in a row along x.
  struct Run {
    int first;
    int end;
  };

  std::size_t run_at(const Index& cell) const;
  std::size_t root(std::size_t run);

  Grid grid_;
  std::vector<Run> runs_;
  std::vector<std::size_t> row_starts_;  ///< Each row's first index in `runs_`; empty if there are no bodies.
  std::vector<std::size_t> parents_;
};

}  // namespace slipstream::geometry
