// The geometry of a flow on its grid. It is the same for every partition.
#pragma once

#include "sim/geometry/pressure_load.hpp"
#include "sim/models/flow/boundary/patch_schedule.hpp"
#include "sim/models/flow/diagnostics/facets.hpp"

namespace slipstream::flow {

/// The loads of the pressures that the state does not contain, in SI units.
struct StaticLoads {
  geometry::Load at_rest;  ///< That of the reference pressure and the hydrostatic pressure.
  /// What the true surface feels from 1 Pa, minus what the links feel. They differ where the grid closes a
  /// gap.
  geometry::Load missed;
  bool is_surrounded = true;  ///< Whether a uniform pressure exerts no force.
};

/// Its parts refer to each other, so it cannot be moved.
struct Domain {
  /// Throws InputError.
  Domain(const Problem& problem, const LatticeUnits& lattice, engine::Warnings& warnings);
  Domain(const Domain&) = delete;

  Surroundings around;
  engine::SetupReport report;
  std::vector<Opening> openings;  ///< There is one for each boundary.
  LinkTable table;
  PatchSchedule schedule;
  std::vector<FacetGroup> facets;  ///< FacetNumbers gives their order.
  std::vector<engine::ProbeStencil> probes;
  std::vector<StaticLoads> loads;  ///< There is one for each body.
  std::int64_t fluid_cells = 0;
};

}  // namespace slipstream::flow
