// Reads the [refine] tables.
#pragma once

#include "sim/engine/grid/subgrid.hpp"
#include "sim/geometry/body.hpp"

namespace slipstream::flow {

/// `bodies` has the room that each takes. Throws InputError.
std::vector<engine::Refinement> read_refinements(const config::Value& table, const engine::Grid& grid,
                                                 const std::map<std::string, geometry::Bounds>& bodies);

}  // namespace slipstream::flow
