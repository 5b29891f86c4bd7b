// Turns the values at a body's facets into smooth fields on its true surface.
#pragma once

#include "io/surface_map.hpp"
#include "sim/models/flow/flow.hpp"

namespace slipstream::flow {

std::vector<io::Field> surface_fields();

/// The map has an output for each of `surface_fields`.
io::SurfaceMap map_surface(const Flow& flow, std::size_t body);

}  // namespace slipstream::flow
