// Triangle meshes, and the files that hold them.
#pragma once

#include <array>
#include <cstdint>
#include <stdexcept>
#include <vector>

#include "io/files/atomic_file.hpp"

namespace slipstream::io {

struct Mesh {
  using Triangle = std::array<std::uint32_t, 3>;

  std::vector<std::array<double, 3>> points;
  std::vector<Triangle> triangles;
};

/// Its message completes a sentence about the file, such as "is empty".
struct BadMesh : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Reads the format that the name's ending gives, gzipped or not. The result has at least one triangle, and
/// its points are finite. Throws BadMesh.
Mesh read_mesh(const Path& path);

/// As VTK's XML polygon data, .vtp.
void publish_mesh(const Path& path, const Mesh& mesh);

/// In the binary form.
void write_stl(const Path& path, const Mesh& mesh);

}  // namespace slipstream::io
