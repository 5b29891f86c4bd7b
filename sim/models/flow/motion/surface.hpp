// Turns the loads in the swept cells into fields on a moving body's surface.
#pragma once

#include "sim/models/flow/flow.hpp"

namespace slipstream::flow {

/// Returns a function that makes the map for a step of level 0. It has the outputs of `surface_fields`.
std::function<io::SurfaceMap(std::int64_t)> map_moving_surface(const Flow& flow, const MovingBody& body);

}  // namespace slipstream::flow
