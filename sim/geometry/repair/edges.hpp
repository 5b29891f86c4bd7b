// Finds which triangles of a welded mesh meet at each edge.
#pragma once

#include <functional>
#include <span>

#include "io/mesh/mesh.hpp"
#include "sim/geometry/vector.hpp"

namespace slipstream::geometry {

/// Half-edge 3 t + i runs from corner i of triangle t to its next corner.
struct HalfEdge {
  std::uint64_t edge;  ///< All half-edges between the same two vertices have the same value.
  std::uint32_t number;

  std::uint32_t triangle() const { return number / 3; }
};

/// Returns the vertices at the start and the end of a half-edge.
inline std::array<std::uint32_t, 2> ends(const io::Mesh& mesh, std::uint32_t half_edge) {
  const io::Mesh::Triangle& triangle = mesh.triangles[half_edge / 3];
  return {triangle[half_edge % 3], triangle[(half_edge + 1) % 3]};
}

inline std::array<Point, 3> corners_of(const io::Mesh& mesh, std::uint32_t triangle) {
  const auto& [a, b, c] = mesh.triangles[triangle];
  return {mesh.points[a], mesh.points[b], mesh.points[c]};
}

/// The result's length is twice the triangle's area.
inline Point normal_of(const std::array<Point, 3>& corners) {
  return cross(corners[1] - corners[0], corners[2] - corners[0]);
}

inline Point centroid_of(const std::array<Point, 3>& corners) {
  return 1.0 / 3 * (corners[0] + corners[1] + corners[2]);
}

class Edges {
 public:
  explicit Edges(const io::Mesh& mesh);

  /// Calls `visit` with the half-edges of each edge, in ascending order of HalfEdge::edge.
  template <class Visit>
  void for_each(const Visit& visit) const {
    for (auto first = half_edges_.begin(), end = first; first != half_edges_.end(); first = end) {
      while (end != half_edges_.end() && end->edge == first->edge) ++end;
      visit(std::span(first, end));
    }
  }

 private:
  std::vector<HalfEdge> half_edges_;
};

/// Groups of triangles. Each group is numbered from 0, in the order of its first triangle.
struct Grouping {
  std::vector<std::uint32_t> group_of;  ///< It has an entry for each triangle.
  std::uint32_t count = 0;
};

/// Groups the triangles that are connected through the edges for which `joins` is true.
Grouping group_triangles(const io::Mesh& mesh, const Edges& edges,
                         const std::function<bool(std::span<const HalfEdge>)>& joins);

/// Groups the triangles into parts, which are connected through any edges.
inline Grouping find_parts(const io::Mesh& mesh, const Edges& edges) {
  return group_triangles(mesh, edges, [](std::span<const HalfEdge> /*edge*/) { return true; });
}

}  // namespace slipstream::geometry
