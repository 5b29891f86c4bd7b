// Makes mesh files, without the product's own writers.
#pragma once

#include <string>

#include "io/mesh/mesh.hpp"

namespace slipstream::tests {

/// Adds a box to `mesh`, facing outwards.
io::Mesh box_mesh(const std::array<double, 3>& low, const std::array<double, 3>& high, io::Mesh mesh = {});

std::string ascii_stl(const io::Mesh& mesh);
/// Its header starts with "solid", as that of some CAD programs does.
std::string binary_stl(const io::Mesh& mesh);
std::string obj(const io::Mesh& mesh);
std::string ascii_ply(const io::Mesh& mesh);
std::string binary_ply(const io::Mesh& mesh);

}  // namespace slipstream::tests
