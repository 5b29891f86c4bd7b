// Refuses bodies that would run into each other, or into a face of the box.
#pragma once

#include "sim/models/flow/motion/sweep.hpp"

namespace slipstream::flow {

/// Throws InputError. An overlap that never changes, such as a shaft's with its bearing, is no collision.
void refuse_collisions(const Surroundings& around, const Sweep& sweep);

}  // namespace slipstream::flow
