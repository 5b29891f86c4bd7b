// A problem on its grid: the kind of each cell, and the probes' cells. It is the same for every partition.
#pragma once

#include "sim/models/heat/kernels.hpp"
#include "sim/models/heat/regions.hpp"

namespace slipstream::heat {

struct Domain {
  /// Throws InputError.
  Domain(const Problem& problem, engine::Warnings& warnings);

  RegionMap parts;
  double zero = 0;                            ///< The temperature at which the state is 0.
  std::vector<StencilId> stencil_ids;         ///< In a frame's order; empty with no bodies.
  std::vector<StencilCoefficients> stencils;  ///< For each kind. The first are the insides of the parts.
  std::vector<engine::ProbeStencil> probes;
};

}  // namespace slipstream::heat
