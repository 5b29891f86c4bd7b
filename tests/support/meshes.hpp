// Makes mesh files without using Slipstream's own writers.
#pragma once

#include <bit>
#include <string>

#include "io/mesh/mesh.hpp"

namespace slipstream::tests {

template <class Value>
void append_bytes(std::string& bytes, const Value& value) {
  const auto raw = std::bit_cast<std::array<char, sizeof value>>(value);
  bytes.append(raw.data(), raw.size());
}

/// Adds a box to `mesh`, with its triangles facing outwards.
io::Mesh box_mesh(const std::array<double, 3>& low, const std::array<double, 3>& high, io::Mesh mesh = {});

io::Mesh joined(io::Mesh mesh, const io::Mesh& more);

std::string ascii_stl(const io::Mesh& mesh);
/// Returns a binary STL file whose header starts with "solid", as some CAD programs write it.
std::string binary_stl(const io::Mesh& mesh);
std::string obj(const io::Mesh& mesh);
std::string ascii_ply(const io::Mesh& mesh);
std::string binary_ply(const io::Mesh& mesh);

}  // namespace slipstream::tests
