// The arrays that a slab's kernels read, worked out on the host. All are in storage order, with no padding.
#pragma once

#include "sim/models/heat/domain.hpp"

namespace slipstream::heat {

/// Returns the weights of each stencil. Sources that vary from place to place are left out.
std::vector<Weights<double>> weight_table(const Problem& problem, const Domain& domain);

std::vector<StencilId> stencil_id_table(const Problem& problem, const Domain& domain, const Box& slab);

/// Returns the temperature rise per step that the varying sources cause in each cell. Throws InputError.
std::vector<double> source_table(const Problem& problem, const Domain& domain, const Box& slab);

/// Returns an entry for each of `face_cells`, or none for an insulated or periodic face. Throws InputError.
std::vector<Exchange> face_table(const Problem& problem, const Domain& domain, const Box& slab, int face);

/// Calls `store(linear index in the box, state)` for each cell, from all threads. Throws InputError.
void evaluate_initial_state(const Problem& problem, const Domain& domain, const Box& box,
                            const std::function<void(std::int64_t, double)>& store);

/// Evaluates the expressions that vary from place to place, as a solver will: on every face, and in a sample
/// of the cells. Throws InputError for a value that a solver would refuse.
void try_expressions(const Problem& problem, const Domain& domain);

}  // namespace slipstream::heat
