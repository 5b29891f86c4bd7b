// Checks the length of a mesh file before VTK reads it. One that has been cut short, VTK reads as a smaller
// mesh without a word, or it crashes.
#pragma once

#include "io/files.hpp"

namespace slipstream::io {

inline constexpr std::uintmax_t most_triangles = 100'000'000;

/// Throws BadMesh.
void require_few_faces(std::uintmax_t faces);

/// Both throw BadMesh.
void require_whole_stl(const Path& path);
void require_whole_ply(const Path& path);

}  // namespace slipstream::io
