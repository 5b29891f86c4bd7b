// Joins the vertices of a mesh that are in the same place. Triangles that shrink to a line are dropped.
#pragma once

#include "sim/geometry/repair/edges.hpp"

namespace slipstream::geometry {

/// Also drops the vertices that no triangle has.
void weld_equal_vertices(io::Mesh& mesh);

/// Joins the vertices of open edges that differ only by rounding, and returns whether there were any. All
/// other vertices stay where they are, so a closed mesh keeps even its smallest features.
bool weld_seams(io::Mesh& mesh, const Edges& edges);

}  // namespace slipstream::geometry
