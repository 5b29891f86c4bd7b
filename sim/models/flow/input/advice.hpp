// Warnings and figures that help a user to judge a flow case before it runs.
#pragma once

#include "sim/models/flow/domain.hpp"

namespace slipstream::flow {

/// Warns of likely divergence or ringing. Returns the Mach and cell Reynolds numbers and the relaxation time.
std::vector<engine::SetupReport::Metric> advise(const Problem& problem, const LatticeUnits& lattice,
                                                engine::Warnings& warnings);

/// Warns where a sponge does more than damp eddies: it may slow the flow, or change a force or a probe.
void warn_of_sponges(const Problem& problem, const Domain& domain, engine::Warnings& warnings);

}  // namespace slipstream::flow
