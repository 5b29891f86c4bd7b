// A mesh as a file holds it, with faces of any number of corners, and its conversion to triangles.
#pragma once

#include "io/mesh/mesh.hpp"

namespace slipstream::io {

struct Polygons {
  std::vector<std::array<double, 3>> points;
  std::vector<std::uint32_t> corners;  ///< The indices of the points of all faces, one face after another.
  std::vector<std::uint32_t> sizes;    ///< The number of corners of each face.
};

/// Throws BadMesh if a mesh may not have so many triangles.
void require_few_triangles(std::uintmax_t count);

/// Cuts the faces, which may be concave, into triangles. Checkpoints hold a checksum of the result, so the
/// order of the triangles must not change. Throws BadMesh unless the result is as `read_mesh` promises.
Mesh triangulate(Polygons polygons);

}  // namespace slipstream::io
