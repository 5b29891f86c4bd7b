#include "sim/geometry/shapes/sheet.hpp"

#include "sim/geometry/repair/edges.hpp"

namespace slipstream::geometry {

void extrude_sheet(io::Mesh& mesh, int axis, double level) {
  // Each piece of the sheet is turned to face away from the level.
  const Grouping parts = find_parts(mesh, Edges(mesh));
  const auto triangles = static_cast<std::uint32_t>(mesh.triangles.size());
  std::vector<double> volumes(parts.count);
  for (std::uint32_t triangle = 0; triangle < triangles; ++triangle) {
    const std::array<Point, 3> corners = corners_of(mesh, triangle);
    volumes[parts.group_of[triangle]] += normal_of(corners)[axis] * (centroid_of(corners)[axis] - level);
  }
  for (std::uint32_t triangle = 0; triangle < triangles; ++triangle) {
    if (volumes[parts.group_of[triangle]] < 0)
      std::swap(mesh.triangles[triangle][0], mesh.triangles[triangle][1]);
  }

  const auto copy = static_cast<std::uint32_t>(mesh.points.size());
  for (std::uint32_t point = 0; point < copy; ++point)
    mesh.points.emplace_back(Point(mesh.points[point]))[axis] = level;
  Edges(mesh).for_each([&](std::span<const HalfEdge> edge) {
    if (edge.size() != 1) return;
    const auto [from, to] = ends(mesh, edge[0].number);
    mesh.triangles.insert(mesh.triangles.end(), {{to, from, from + copy}, {to, from + copy, to + copy}});
  });
  for (std::uint32_t triangle = 0; triangle < triangles; ++triangle) {
    const auto [a, b, c] = mesh.triangles[triangle];
    mesh.triangles.push_back({b + copy, a + copy, c + copy});
  }
}

}  // namespace slipstream::geometry
