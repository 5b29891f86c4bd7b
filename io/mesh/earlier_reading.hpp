// Lets a run resume from a checkpoint of version 0.1.0, which read mesh files in another way.
#pragma once

#include <optional>

#include "io/mesh/mesh.hpp"

namespace slipstream::io {

/// Returns the mesh as version 0.1.0 read it, or nothing for a format where `read_mesh` gives the same bits.
/// Call it only for a file that `read_mesh` has accepted. Throws BadMesh.
std::optional<Mesh> read_mesh_as_earlier(const Path& path);

}  // namespace slipstream::io
