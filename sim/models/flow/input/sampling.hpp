// Places and times at which a case's expressions are looked at before the run.
#pragma once

#include <functional>

#include "sim/models/flow/input/problem.hpp"

namespace slipstream::flow {

/// Visits a regular sample of a box's fluid cells: all of a small one. Set-up checks every cell later.
void for_each_sample(const Problem& problem, const gpu::Box& box,
                     const std::function<void(const gpu::Index&)>& visit);

/// A boundary's signal at many times from 0 to `end`; ones if it has none.
std::vector<double> sample_signal(const Boundary& boundary, double end);

}  // namespace slipstream::flow
