// Evaluates the momentum that inlets and moving walls give to the populations that bounce off them.
#pragma once

#include "sim/models/flow/boundary/surroundings.hpp"
#include "sim/models/flow/input/lattice_units.hpp"

namespace slipstream::flow {

/// A link leads from `cell` to the neighbour at `step`, on the grid's axes. Both functions throw InputError
/// for a velocity that is too high for a stable step. Each thread needs its own object.
class WallMomentum {
 public:
  WallMomentum(const Surroundings& around, const LatticeUnits& lattice);

  /// Returns the terms of 6 w c.u, one for each axis, with the velocity where the link crosses the boundary.
  Point by_axis(const Boundary& boundary, const Index& cell, const Index& step);
  /// Returns 6 w c.u for a moving wall, or 0 where that would not conserve mass.
  double of_wall(const Boundary& wall, const Index& cell, const Index& step);

 private:
  const Surroundings& around_;
  const Problem& problem_;
  const LatticeUnits& lattice_;
  std::vector<BoundaryVelocity> velocities_;
};

}  // namespace slipstream::flow
