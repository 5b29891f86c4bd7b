// The flow model on one partition.
#pragma once

#include "sim/models/flow/domain.hpp"

namespace slipstream::flow {

/// `problem`, `scaling` and `domain` must outlive the solver.
std::unique_ptr<engine::Solver> make_solver(const Problem& problem, const LatticeUnits& lattice,
                                            const Domain& domain, std::size_t value_bytes,
                                            gpu::Device& device, const Box& slab);

}  // namespace slipstream::flow
