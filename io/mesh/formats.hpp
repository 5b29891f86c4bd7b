// The reader of each mesh format. Each takes a file that may be gzipped, and throws BadMesh.
#pragma once

#include "io/mesh/polygons.hpp"

namespace slipstream::io {

Polygons read_stl(const Path& path);
Polygons read_obj(const Path& path);
Polygons read_ply(const Path& path);
Polygons read_3mf(const Path& path);
/// Reads both the text form of glTF and the binary one.
Polygons read_gltf(const Path& path);

/// Reads an OBJ file through VTK, which numbers and rounds the vertices differently from `read_obj`.
Polygons read_obj_with_vtk(const Path& path);

}  // namespace slipstream::io
