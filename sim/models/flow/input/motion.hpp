// Sorts a flow's bodies into fixed ones, spinning surfaces and bodies that really move.
#pragma once

#include "sim/models/flow/input/problem.hpp"

namespace slipstream::flow {

/// Puts each body into Problem::bodies or Problem::movers, and fills Problem::spins. Throws InputError.
void sort_bodies(Problem& problem, std::vector<geometry::Body> bodies, const Extension& extension,
                 engine::Warnings& warnings);

}  // namespace slipstream::flow
