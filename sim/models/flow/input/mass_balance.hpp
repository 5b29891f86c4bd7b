// Checks that the fluid which the inlets bring in can leave again.
#pragma once

#include "sim/models/flow/domain.hpp"

namespace slipstream::flow {

/// Throws InputError for an inlet whose flow, at any time of the run, has nowhere to go.
void require_mass_balance(const Problem& problem, const LatticeUnits& lattice, const Domain& domain);

}  // namespace slipstream::flow
