// Measures how evenly a scalar is spread over the fluid, and how long it takes to mix.
#pragma once

#include "sim/engine/contract/model.hpp"
#include "sim/models/transport/diagnostics/cell_kernels.hpp"
#include "sim/models/transport/input/problem.hpp"

namespace slipstream::transport {

/// Returns NAME_variation and NAME_mixing_time, which must follow it directly. `clock` must outlive them.
std::array<engine::Column, 2> mixing_columns(const Scalar& scalar, engine::Reduction<CellSums> cells,
                                             const engine::Clock& clock);

}  // namespace slipstream::transport
