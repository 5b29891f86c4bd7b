// Evaluates the initial state and the faces on the host, in lattice units and on the storage axes.
#pragma once

#include <span>

#include "sim/models/flow/domain.hpp"
#include "sim/models/flow/kernels.hpp"

namespace slipstream::flow {

/// Fills `cells`, which cover `box`. Throws InputError for values that cannot be run.
void evaluate_initial_state(const Problem& problem, const LatticeUnits& lattice, const Domain& domain,
                            const Box& box, std::span<Conserved> cells);

/// Returns the length of Walls::wall_momentum[face]. It is 0 unless the face is a moving wall or an inlet
/// that touches the slab.
std::size_t wall_momentum_count(const Problem& problem, const Box& slab, int face);

/// Returns Walls::wall_momentum[face]. Throws InputError if the velocity is too high for a stable step.
std::vector<double> evaluate_wall_momentum(const Problem& problem, const LatticeUnits& lattice,
                                           const Domain& domain, const Box& slab, int face);

/// Evaluates the faces and a sample of the initial state, as a solver will. Throws InputError for a value
/// that a solver would refuse.
void try_expressions(const Problem& problem, const LatticeUnits& lattice, const Domain& domain);

/// Returns a bit for each wall or inlet that a cell lies beside. The cell and the bits use the storage axes.
unsigned walls_beside(const Problem& problem, const Index& cell);

/// Returns the table Relaxation::along for a storage axis at the given step.
std::vector<double> relaxation_table(const Problem& problem, const LatticeUnits& lattice, int axis,
                                     std::int64_t step);

/// Returns the outlet's entry in Walls::stiffness.
double outlet_stiffness(const Problem& problem, const Boundary& outlet);

/// Returns Walls::values: each outlet's pressure, and the factor on each other face's velocity. `signals`
/// holds the value of each signal, in the order of the faces. If it is empty, all signals count as 1.
std::vector<double> face_values(const Problem& problem, const LatticeUnits& lattice,
                                std::span<const double> signals = {});

}  // namespace slipstream::flow
