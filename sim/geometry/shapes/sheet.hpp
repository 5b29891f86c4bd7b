// Turns an open sheet, such as terrain, into a solid.
#pragma once

#include "io/mesh/mesh.hpp"

namespace slipstream::geometry {

/// Closes a welded sheet by extruding it along `axis` to the coordinate `level`. The result faces outwards.
void extrude_sheet(io::Mesh& mesh, int axis, double level);

}  // namespace slipstream::geometry
