// The bodies and probes of a flow, on its grid. It is the same for every partition.
#pragma once

#include "sim/geometry/voxels/links.hpp"
#include "sim/models/flow/boundary/bounce_back.hpp"
#include "sim/models/flow/input/lattice_units.hpp"

namespace slipstream::flow {

struct Domain {
  Domain(const Problem& problem, const LatticeUnits& lattice);

  /// Returns the lever arm, in cells, from the reference centre of the body that makes `cut` to `cell`.
  std::array<float, 3> arm(const Problem& problem, Index cell, const Index& step,
                           const geometry::Cut& cut) const;

  geometry::Voxels voxels;
  /// Link direction n points upstream, to the cell from which the lattice's population n arrives.
  geometry::Links links;
  std::vector<engine::ProbeStencil> probes;  ///< Flow::prepare fills these after it has checked the bodies.
  /// The load on each body from the reference and hydrostatic pressures, which the state does not contain.
  std::vector<ForceAndMoment> static_forces;
  /// The net area vector on which a uniform pressure acts, for each body, in cells. It is 0 if fluid
  /// surrounds the body.
  std::vector<Point> open_areas;
};

}  // namespace slipstream::flow
