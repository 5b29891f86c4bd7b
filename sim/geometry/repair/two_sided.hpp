// Reduces a two-sided surface to one side. Some programs export every face twice, once for each side, and the
// two would cancel when rays count their way in and out.
#pragma once

#include "sim/geometry/repair/edges.hpp"

namespace slipstream::geometry {

/// Removes each connected part in which every face is repeated, and returns the side of it that comes first
/// in the file. The sides may be cut into triangles differently.
io::Mesh take_two_sided_parts(io::Mesh& mesh, const Edges& edges);

}  // namespace slipstream::geometry
