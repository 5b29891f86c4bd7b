// Measures how evenly a scalar is spread over the fluid, and how long it takes to mix.
#pragma once

#include "sim/engine/contract/model.hpp"
#include "sim/models/transport/diagnostics/cell_kernels.hpp"
#include "sim/models/transport/input/problem.hpp"

namespace slipstream::transport {

/// Adds the columns NAME_variation and NAME_mixing_time for a scalar that has `mixed_within`.
void declare_mixing(const Scalar& scalar, engine::Reduction<CellSums> cells, engine::Model& model);

}  // namespace slipstream::transport
