// Incompressible flow by the lattice Boltzmann method. docs/theory/flow-method.md gives the equations.
#pragma once

#include "sim/engine/contract/model.hpp"

namespace slipstream::flow {

engine::ModelType model_type();

}  // namespace slipstream::flow
