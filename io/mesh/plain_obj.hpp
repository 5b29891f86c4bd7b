// Reduces an OBJ file to what VTK's reader gets right.
#pragma once

#include "io/files.hpp"

namespace slipstream::io {

/// Its vertices and faces alone. VTK silently drops faces that lack the normals or the texture of others, and
/// reads a coordinate that it cannot parse as 0. Throws BadMesh for such a coordinate.
std::string plain_obj(const Path& path);

}  // namespace slipstream::io
