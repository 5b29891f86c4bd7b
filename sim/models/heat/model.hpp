// Transient conduction by explicit finite volumes. docs/heat.md describes it.
#pragma once

#include "sim/engine/contract/model.hpp"

namespace slipstream::heat {

engine::ModelType model_type();

}  // namespace slipstream::heat
