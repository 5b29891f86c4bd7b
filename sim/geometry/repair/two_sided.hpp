// Reduces a two-sided surface to one side. Some programs export every face twice, once for each side, and the
// two would cancel when rays count their way in and out.
#pragma once

#include "sim/geometry/repair/edges.hpp"

namespace slipstream::geometry {

/// Where every face of a connected part is repeated, keeps only the side that comes first in the file. The
/// sides may be cut into triangles differently. Returns whether it dropped any triangle.
bool drop_second_sides(io::Mesh& mesh, const Edges& edges);

}  // namespace slipstream::geometry
