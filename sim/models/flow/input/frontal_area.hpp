// The area that a body shows to the main stream.
#pragma once

#include "sim/models/flow/input/problem.hpp"

namespace slipstream::flow {

engine::SetupReport::Front measure_front(const Problem& problem, const geometry::Body& body);

/// Warns of a body with force coefficients that fills much of a tunnel whose slip walls stand for free air.
void warn_of_blockage(const Problem& problem, engine::Warnings& warnings);

}  // namespace slipstream::flow
