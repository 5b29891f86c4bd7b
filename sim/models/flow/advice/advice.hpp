// Warnings and figures that help a user to judge a flow case before it runs.
#pragma once

#include "sim/models/flow/overview.hpp"

namespace slipstream::flow {

/// Returns the Mach and cell Reynolds numbers and the relaxation time.
std::vector<engine::SetupReport::Metric> key_figures(const Problem& problem, const LatticeUnits& lattice);

/// Warns of likely divergence or ringing.
void warn_of_instability(const Problem& problem, const LatticeUnits& lattice, bool absorbs_sound,
                         engine::Warnings& warnings);
/// Warns where a sponge does more than damp eddies: it may slow the flow, or change a force or a probe.
void warn_of_sponges(const Domain& domain, const Overview& overview, engine::Warnings& warnings);
/// Warns of an inlet that blows on both sides of an open sheet.
void warn_of_sheets(const Domain& domain, engine::Warnings& warnings);

/// Warns of walls whose boundary layer is thinner than the grid can resolve, and of a wall model, a roughness
/// or inflowing eddies that do not suit the grid.
void warn_of_boundary_layers(const Problem& problem, const LatticeUnits& lattice, engine::Warnings& warnings);
/// Warns if a moving wall touches a fixed body, and returns whether one does. Also warns if it nearly touches
/// a spinning surface.
bool warn_of_moving_walls(const Domain& domain, engine::Warnings& warnings);
/// Warns of a thin zone that lies along a side of a refined box.
void warn_of_thin_zones(const Problem& problem, engine::Warnings& warnings);
/// Warns if a seepage can pass beside its image.
void warn_of_bypass(const Problem& problem, engine::Warnings& warnings);
/// Warns if much of the flow passes through gaps that are too narrow for the relaxation time.
void warn_of_narrow_gaps(const Domain& domain, const LatticeUnits& lattice, engine::Warnings& warnings);

}  // namespace slipstream::flow
