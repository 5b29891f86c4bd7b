// Evaluates the initial state and the faces on the host, in lattice units and on the storage axes.
#pragma once

#include <span>

#include "sim/models/flow/domain.hpp"
#include "sim/models/flow/kernels.hpp"

namespace slipstream::flow {

/// Fills `cells`, which cover `box`. Throws InputError for values that cannot be run.
void evaluate_initial_state(const Problem& problem, const LatticeUnits& lattice, const Domain& domain,
                            const Box& box, std::span<Conserved> cells);

/// The length of a face's table in Walls::pushes; 0 unless it is a moving wall or an inlet that touches the
/// slab.
std::size_t wall_momentum_count(const Problem& problem, const Box& slab, int face);

/// That table. Throws InputError if it is too fast.
std::vector<double> evaluate_wall_momentum(const Problem& problem, const LatticeUnits& lattice,
                                           const Domain& domain, const Box& slab, int face);

/// Evaluates the faces and a sample of the initial state, as a solver will. Throws InputError for a value
/// that a solver would refuse.
void try_expressions(const Problem& problem, const LatticeUnits& lattice, const Domain& domain);

/// A bit for each wall or inlet that a cell lies beside, all on the storage axes.
unsigned walls_beside(const Problem& problem, const Index& cell);

/// Relaxation::along for a storage axis.
std::vector<double> relaxation_table(const Problem& problem, const LatticeUnits& lattice, int axis,
                                     std::int64_t step);

/// Walls::stiffness
double outlet_stiffness(const Problem& problem, const Boundary& outlet);

/// For each face, an outlet's pressure or the factor on any other face's velocity. `signals` holds the value
/// of each face's signal in the order of the faces; if it is empty, all are 1.
std::vector<double> face_values(const Problem& problem, const LatticeUnits& lattice,
                                std::span<const double> signals = {});

}  // namespace slipstream::flow
