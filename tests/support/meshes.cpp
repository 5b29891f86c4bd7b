// Builds test meshes and encodes them as STL, OBJ and PLY.
#include "tests/support/meshes.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

namespace slipstream::tests {
namespace {

void append_point(std::string& bytes, const std::array<double, 3>& point) {
  for (const double coordinate : point) append_bytes(bytes, static_cast<float>(coordinate));
}

std::string ply_header(const io::Mesh& mesh, std::string_view format) {
  return fmt::format(
      "ply\nformat {} 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float z\n"
      "element face {}\nproperty list uchar int vertex_indices\nend_header\n",
      format, mesh.points.size(), mesh.triangles.size());
}

}  // namespace

io::Mesh box_mesh(const std::array<double, 3>& low, const std::array<double, 3>& high, io::Mesh mesh) {
  const auto first = static_cast<std::uint32_t>(mesh.points.size());
  for (const double z : {low[2], high[2]}) {
    for (const double y : {low[1], high[1]}) {
      for (const double x : {low[0], high[0]}) mesh.points.push_back({x, y, z});
    }
  }
  constexpr std::array<std::array<std::uint32_t, 4>, 6> sides{
      {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}}};
  for (const auto& [a, b, c, d] : sides) {
    mesh.triangles.push_back({first + a, first + b, first + c});
    mesh.triangles.push_back({first + a, first + c, first + d});
  }
  return mesh;
}

io::Mesh joined(io::Mesh mesh, const io::Mesh& more) {
  const auto first = static_cast<std::uint32_t>(mesh.points.size());
  mesh.points.insert(mesh.points.end(), more.points.begin(), more.points.end());
  for (const auto& [a, b, c] : more.triangles) mesh.triangles.push_back({first + a, first + b, first + c});
  return mesh;
}

std::string ascii_stl(const io::Mesh& mesh) {
  std::string text = "solid part\n";
  for (const io::Mesh::Triangle& triangle : mesh.triangles) {
    text += "facet normal 0 0 0\n outer loop\n";
    for (const std::uint32_t corner : triangle)
      text += fmt::format("  vertex {}\n", fmt::join(mesh.points[corner], " "));
    text += " endloop\nendfacet\n";
  }
  return text + "endsolid part\n";
}

std::string binary_stl(const io::Mesh& mesh) {
  std::string bytes = fmt::format("{:<80}", "solid part");
  append_bytes(bytes, static_cast<std::uint32_t>(mesh.triangles.size()));
  for (const io::Mesh::Triangle& triangle : mesh.triangles) {
    append_point(bytes, {});
    for (const std::uint32_t corner : triangle) append_point(bytes, mesh.points[corner]);
    append_bytes(bytes, std::uint16_t{});
  }
  return bytes;
}

std::string obj(const io::Mesh& mesh) {
  std::string text;
  for (const auto& point : mesh.points) text += fmt::format("v {}\n", fmt::join(point, " "));
  for (const auto& [a, b, c] : mesh.triangles) text += fmt::format("f {} {} {}\n", a + 1, b + 1, c + 1);
  return text;
}

std::string ascii_ply(const io::Mesh& mesh) {
  std::string text = ply_header(mesh, "ascii");
  for (const auto& point : mesh.points) text += fmt::format("{}\n", fmt::join(point, " "));
  for (const io::Mesh::Triangle& triangle : mesh.triangles)
    text += fmt::format("3 {}\n", fmt::join(triangle, " "));
  return text;
}

std::string binary_ply(const io::Mesh& mesh) {
  std::string bytes = ply_header(mesh, "binary_little_endian");
  for (const auto& point : mesh.points) append_point(bytes, point);
  for (const io::Mesh::Triangle& triangle : mesh.triangles) {
    append_bytes(bytes, std::uint8_t{3});
    append_bytes(bytes, triangle);
  }
  return bytes;
}

}  // namespace slipstream::tests
