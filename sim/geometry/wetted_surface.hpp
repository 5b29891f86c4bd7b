// Cuts the part of a body's surface that touches the fluid into pieces about one cell across.
#pragma once

#include "sim/geometry/voxels/voxels.hpp"

namespace slipstream::geometry {

struct WettedSurface {
  io::Mesh mesh;  ///< A vertex on a sharp edge has a copy for each side. In 2D there are no triangles,
  std::vector<std::array<std::uint32_t, 2>> lines;  ///< but the lines of the body's outline.
  std::vector<Point> normals;  ///< Each vertex has a unit normal, which points into the fluid.
};

WettedSurface find_wetted_surface(const Voxels& voxels, const Body& body);

}  // namespace slipstream::geometry
