// What to tell a user about a flow before it runs.
#pragma once

#include "sim/models/flow/domain.hpp"

namespace slipstream::flow {

/// Warns of what will make the run diverge or ring, and returns the dimensionless numbers of the grid and the
/// step.
std::vector<engine::SetupReport::Metric> advise(const Problem& problem, const LatticeUnits& lattice,
                                                engine::Warnings& warnings);

/// Of what a sponge changes beside the eddies that it is there for.
void warn_of_sponges(const Problem& problem, const Domain& domain, engine::Warnings& warnings);

}  // namespace slipstream::flow
