// The geometry of a flow on one subgrid. It is the same for every partition.
#pragma once

#include "sim/models/flow/boundary/patch_schedule.hpp"
#include "sim/models/flow/diagnostics/facets.hpp"
#include "sim/models/flow/inflow/eddies.hpp"
#include "sim/models/flow/motion/sweep.hpp"
#include "sim/models/flow/walls/wall_cells.hpp"

namespace slipstream::flow {

/// Its parts refer to each other, so it cannot be moved.
struct Domain {
  /// `parent` is null on level 0. Throws InputError.
  Domain(Surroundings&& surroundings, const LatticeUnits& lattice, const Domain* parent,
         std::vector<const MovingBody*> movers);
  Domain(const Domain&) = delete;

  Surroundings around;
  std::vector<Opening> openings;  ///< There is one for each boundary.
  LinkTable table;
  // These two are empty, or have an entry for each of the table's stepped cells.
  std::vector<NearWall> walls;
  std::vector<InletCell> inlets;
  // All levels share these two.
  std::shared_ptr<const PatchSchedule> schedule;
  std::shared_ptr<InletEddies> eddies;
  std::vector<SectionPlane> section_planes;
  /// FacetNumbers gives their order. They belong to the cells that the subgrid owns.
  std::vector<FacetGroup> facets;
  Sweep sweep;
};

}  // namespace slipstream::flow
