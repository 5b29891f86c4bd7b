// The bodies and probes of a flow, on its grid. It is the same for every partition.
#pragma once

#include "sim/geometry/voxels/links.hpp"
#include "sim/models/flow/boundary/bounce_back.hpp"
#include "sim/models/flow/input/lattice_units.hpp"

namespace slipstream::flow {

struct Domain {
  Domain(const Problem& problem, const LatticeUnits& lattice);

  /// From the centre of a body's moments to a cell whose link along `step` it cuts, in cells.
  std::array<float, 3> arm(const Problem& problem, Index cell, const Index& step,
                           const geometry::Cut& cut) const;

  geometry::Voxels voxels;
  /// Direction n leads to where the population with the lattice's number n comes from.
  geometry::Links links;
  std::vector<engine::ProbeStencil> probes;  ///< The module finds them once it has checked the bodies.
  /// For each body, what the pressure that is kept out of the lattice adds to its load.
  std::vector<ForceAndMoment> static_forces;
  /// For each body, the area that a uniform pressure pushes on along each axis, in cells. 0 with fluid all
  /// round it.
  std::vector<Point> open_areas;
};

}  // namespace slipstream::flow
