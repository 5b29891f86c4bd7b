// Decides which closed parts of a mesh are solids and which are hollows, and turns each to face that way.
#pragma once

#include "sim/geometry/repair/edges.hpp"

namespace slipstream::geometry {

/// `facing` is 1 for each triangle that keeps its orientation and -1 for each that is to be turned round. It
/// must already make neighbours agree. A closed part is a hollow if it lies wholly within a larger part and
/// faces the other way; it may touch that part. It is also one if it faces inwards and several parts hold it.
void orient_closed_parts(const io::Mesh& mesh, const Edges& edges, std::vector<int>& facing);

}  // namespace slipstream::geometry
