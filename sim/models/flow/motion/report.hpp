// Tells `check`, the pictures and ParaView about the moving bodies.
#pragma once

#include "sim/models/flow/flow.hpp"

namespace slipstream::flow {

/// With full `detail`, the bodies' surfaces must have been sampled. Throws InputError for one that has no
/// effect.
engine::SetupReport report_on_movers(const Flow& flow, engine::Detail detail, engine::Warnings& warnings);

/// Warns of a surface that spins in place, but is not round about its axis or lies in two levels.
void warn_of_spinning_surfaces(const Flow& flow, engine::Warnings& warnings);

}  // namespace slipstream::flow
