// Lets a test change a model's state on the host after each step.
#pragma once

#include "tests/support/runs.hpp"

namespace slipstream::tests {

/// It gets each cell of a state in double precision, on the storage axes, and the step that made it.
using Meddling = std::function<void(const gpu::View<double>& state, const Index& cell, std::int64_t step)>;

void meddle(engine::RunSetup& setup, Meddling meddling);

}  // namespace slipstream::tests
