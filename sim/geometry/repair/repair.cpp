#include "sim/geometry/repair/repair.hpp"

#include "sim/geometry/repair/hollows.hpp"
#include "sim/geometry/repair/two_sided.hpp"
#include "sim/geometry/repair/weld.hpp"

namespace slipstream::geometry {
namespace {

constexpr std::uint32_t no_twin = -1;

/// For each half-edge, finds the other one of its edge, if the edge has exactly two.
std::vector<std::uint32_t> find_twins(const io::Mesh& mesh, const Edges& edges, Defects& defects) {
  std::vector<std::uint32_t> twins(3 * mesh.triangles.size(), no_twin);
  edges.for_each([&](std::span<const HalfEdge> edge) {
    if (edge.size() == 1) ++defects.open_edges;
    if (edge.size() > 2) ++defects.shared_edges;
    if (edge.size() != 2) return;
    twins[edge[0].number] = edge[1].number;
    twins[edge[1].number] = edge[0].number;
  });
  return twins;
}

/// Visits the triangles that twins connect to `start`. Their `facing` becomes 1 if they face as the majority
/// of that area does, and -1 if they do not.
void orient_shell(const io::Mesh& mesh, const std::vector<std::uint32_t>& twins, std::uint32_t start,
                  std::vector<int>& facing) {
  std::vector<std::uint32_t> shell{start};
  double agreeing_area = 0;
  facing[start] = 1;
  for (std::size_t next = 0; next < shell.size(); ++next) {
    const std::uint32_t triangle = shell[next];
    agreeing_area += facing[triangle] * length(normal_of(corners_of(mesh, triangle)));
    for (std::uint32_t side = 3 * triangle; side < 3 * triangle + 3; ++side) {
      const std::uint32_t twin = twins[side];
      if (twin == no_twin || facing[twin / 3] != 0) continue;
      // Neighbours that agree run along their edge in opposite directions.
      facing[twin / 3] = ends(mesh, twin) == ends(mesh, side) ? -facing[triangle] : facing[triangle];
      shell.push_back(twin / 3);
    }
  }
  if (agreeing_area >= 0) return;
  for (const std::uint32_t triangle : shell) facing[triangle] *= -1;
}

Edges weld(io::Mesh& mesh) {
  weld_equal_vertices(mesh);
  Edges edges(mesh);
  if (weld_seams(mesh, edges)) edges = Edges(mesh);
  return edges;
}

void orient(io::Mesh& mesh, const Edges& edges, Defects& defects) {
  const std::vector<std::uint32_t> twins = find_twins(mesh, edges, defects);
  std::vector<int> facing(mesh.triangles.size());
  for (std::uint32_t triangle = 0; triangle < facing.size(); ++triangle) {
    if (facing[triangle] == 0) orient_shell(mesh, twins, triangle, facing);
  }
  orient_closed_parts(mesh, edges, facing);
  for (std::size_t triangle = 0; triangle < facing.size(); ++triangle) {
    if (facing[triangle] > 0) continue;
    std::swap(mesh.triangles[triangle][0], mesh.triangles[triangle][1]);
    ++defects.flipped_triangles;
  }
}

}  // namespace

Defects repair(io::Mesh& mesh) {
  Defects defects;
  const Edges edges = weld(mesh);
  io::Mesh two_sided = take_two_sided_parts(mesh, edges);
  if (two_sided.triangles.empty()) {
    orient(mesh, edges, defects);
    return defects;
  }
  // The two kinds are oriented apart, since a two-sided surface inside a one-sided solid is not a hollow: it
  // is a cavity and a part that fills it exactly. A seam that both sides had shows only now as open edges.
  for (io::Mesh* half : {&mesh, &two_sided}) orient(*half, weld(*half), defects);
  const auto offset = static_cast<std::uint32_t>(mesh.points.size());
  mesh.points.insert(mesh.points.end(), two_sided.points.begin(), two_sided.points.end());
  for (const auto& [a, b, c] : two_sided.triangles)
    mesh.triangles.push_back({a + offset, b + offset, c + offset});
  return defects;
}

}  // namespace slipstream::geometry
