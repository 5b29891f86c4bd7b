#include "sim/models/flow/domain.hpp"

namespace slipstream::flow {

Domain::Domain(Surroundings&& surroundings, const LatticeUnits& lattice, const Domain* parent,
               std::vector<const MovingBody*> movers)
    : around(std::move(surroundings)),
      openings(find_openings(around)),
      table(around, lattice, openings, parent != nullptr ? &parent->table : nullptr),
      walls(find_wall_cells(around, lattice, table)),
      inlets(find_inlet_cells(around, table)),
      schedule(parent != nullptr ? parent->schedule
                                 : std::make_shared<PatchSchedule>(around, lattice, openings, table)),
      eddies(parent != nullptr ? parent->eddies : std::make_shared<InletEddies>(around.problem)),
      section_planes(parent != nullptr ? parent->section_planes
                                       : std::vector<SectionPlane>(around.problem.sections.size())),
      facets(list_facets(around, table, section_planes)),
      sweep(around, std::move(movers)) {
  eddies->add(around.problem, table, inlets);
}

}  // namespace slipstream::flow
