// Incompressible flow by the lattice Boltzmann method. docs/flow.md describes it.
#pragma once

#include "sim/engine/contract/model.hpp"

namespace slipstream::flow {

engine::ModelType model_type();

}  // namespace slipstream::flow
