// Lets a test change a model's state on the host after each step.
#pragma once

#include "tests/support/runs.hpp"

namespace slipstream::tests {

/// The callback is called for each cell with the state and the number of the step that produced it. The state
/// is in double precision, and the cell's index is in storage axis order.
using Meddling = std::function<void(const gpu::View<double>& state, const Index& cell, std::int64_t step)>;

void meddle(engine::RunSetup& setup, Meddling meddling);

}  // namespace slipstream::tests
