// Chooses the places and times at which a case's expressions are evaluated before the run.
#pragma once

#include <functional>

#include "sim/models/flow/input/problem.hpp"

namespace slipstream::flow {

/// Visits a regular sample of a box's fluid cells, or all in a small box. Set-up checks every cell later.
void for_each_sample(const Problem& problem, const gpu::Box& box,
                     const std::function<void(const gpu::Index&)>& visit);

/// Returns a boundary's signal at many times from 0 to `end`. Without a signal, all values are 1.
std::vector<double> sample_signal(const Boundary& boundary, double end);

}  // namespace slipstream::flow
