// Makes a mesh's triangles agree on which side is outside, and counts what is wrong with it.
#pragma once

#include "io/mesh/mesh.hpp"

namespace slipstream::geometry {

struct Defects {
  std::int64_t open_edges = 0;
  std::int64_t shared_edges = 0;       ///< Between more than two triangles.
  std::int64_t flipped_triangles = 0;  ///< These have been turned.
};

/// Welds vertices, and drops the second side of two-sided surfaces. Each closed part then faces outwards,
/// unless it lies in another and faces the other way, which marks a hollow. An open surface takes the
/// orientation of the majority of its area.
Defects repair(io::Mesh& mesh);

}  // namespace slipstream::geometry
