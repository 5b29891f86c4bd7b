// Transient conduction by explicit finite volumes. docs/theory/heat-method.md gives the equations.
#pragma once

#include "sim/engine/contract/model.hpp"

namespace slipstream::heat {

engine::ModelType model_type();

}  // namespace slipstream::heat
