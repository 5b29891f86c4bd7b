// Reads a mesh through Assimp, and flattens its scene into one list of faces.
#pragma once

#include <string_view>

#include "io/mesh/polygons.hpp"

namespace slipstream::io {

/// Adds the faces of a file's `bytes` to `polygons`. `format` is the usual ending, such as "stl". The bytes
/// must have been checked, since Assimp trusts them. Throws BadMesh.
void import_checked(std::string_view bytes, const char* format, Polygons& polygons);

/// Reads bytes that could make Assimp crash or hang, in a child process. Any other files that they name are
/// looked for in `folder`. `total_bytes` counts those files too, and bounds the time and memory. Throws
/// BadMesh.
Polygons import_unchecked(std::string_view bytes, const char* format, const Path& folder,
                          std::uintmax_t total_bytes);

}  // namespace slipstream::io
