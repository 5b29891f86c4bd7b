#include "sim/geometry/repair/two_sided.hpp"

#include <algorithm>

namespace slipstream::geometry {
namespace {

/// A piece of surface that ends where other pieces meet it. In a two-sided surface it is one side of a face,
/// and the other side is a patch with the same rim.
struct Patch {
  std::uint32_t number = 0;
  std::uint32_t part = 0;
  std::vector<std::uint64_t> rim;       ///< Its outer edges, in ascending order.
  std::vector<std::uint32_t> vertices;  ///< In ascending order.
  double area = 0;
  Point moment{};  ///< The centroid times the area.
};

/// Whether two triangles lie on top of each other, as the two sides do at the border of an open surface.
bool is_fold(const io::Mesh& mesh, const HalfEdge& one, const HalfEdge& other) {
  const auto [from, to] = ends(mesh, one.number);
  const auto normal = [&, origin = mesh.points[from], end = mesh.points[to]](const HalfEdge& side) {
    return cross(end - origin, mesh.points[mesh.triangles[side.triangle()][(side.number + 2) % 3]] - origin);
  };
  const Point a = normal(one);
  const Point b = normal(other);
  return a == b || dot(a, b) > 0.9999 * length(a) * length(b);
}

std::vector<Patch> describe_patches(const io::Mesh& mesh, const Edges& edges, const Grouping& grouping,
                                    const Grouping& parts) {
  std::vector<Patch> patches(grouping.count);
  for (std::uint32_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
    Patch& patch = patches[grouping.group_of[triangle]];
    patch.number = grouping.group_of[triangle];
    patch.part = parts.group_of[triangle];
    patch.vertices.insert(patch.vertices.end(), mesh.triangles[triangle].begin(),
                          mesh.triangles[triangle].end());
    const std::array<Point, 3> corners = corners_of(mesh, triangle);
    const double area = length(normal_of(corners)) / 2;
    patch.area += area;
    patch.moment = patch.moment + area * centroid_of(corners);
  }
  for (Patch& patch : patches) {
    std::ranges::sort(patch.vertices);
    patch.vertices.erase(std::unique(patch.vertices.begin(), patch.vertices.end()), patch.vertices.end());
  }
  edges.for_each([&](std::span<const HalfEdge> edge) {
    for (const HalfEdge& half : edge) {
      std::vector<std::uint64_t>& rim = patches[grouping.group_of[half.triangle()]].rim;
      // An edge that a patch has twice lies inside it.
      if (!rim.empty() && rim.back() == half.edge) {
        rim.pop_back();
      } else {
        rim.push_back(half.edge);
      }
    }
  });
  return patches;
}

/// Whether patches with one rim are all the same piece of surface.
bool are_repeats(std::span<const Patch> patches) {
  if (patches.size() < 2 || patches[0].rim.empty()) return false;
  // More than two may also be thin bodies and the face between them, so they must agree more closely.
  const double tolerance = (patches.size() == 2 ? 0.05 : 1e-5) * std::sqrt(patches[0].area);
  const auto centroid = [](const Patch& patch) { return 1 / patch.area * patch.moment; };
  return std::ranges::all_of(patches, [&](const Patch& patch) {
    return patch.vertices == patches[0].vertices ||
           length(centroid(patch) - centroid(patches[0])) < tolerance;
  });
}

}  // namespace

io::Mesh take_two_sided_parts(io::Mesh& mesh, const Edges& edges) {
  bool may_repeat = false;
  edges.for_each([&](std::span<const HalfEdge> edge) {
    may_repeat = may_repeat || edge.size() > 2 || (edge.size() == 2 && is_fold(mesh, edge[0], edge[1]));
  });
  if (!may_repeat) return {};

  const Grouping parts = find_parts(mesh, edges);
  const Grouping grouping = group_triangles(mesh, edges, [&](std::span<const HalfEdge> edge) {
    return edge.size() == 2 && !is_fold(mesh, edge[0], edge[1]);
  });
  std::vector<Patch> patches = describe_patches(mesh, edges, grouping, parts);
  std::ranges::stable_sort(patches, {}, &Patch::rim);

  // Bodies that touch also repeat a face, the one between them. Both of its copies are needed.
  std::vector<bool> is_two_sided(parts.count, true);
  std::vector<bool> is_first_side(patches.size());
  for (auto first = patches.begin(), end = first; first != patches.end(); first = end) {
    while (end != patches.end() && end->rim == first->rim) ++end;
    is_first_side[first->number] = true;
    if (are_repeats({first, end})) continue;
    for (const Patch& patch : std::span(first, end)) is_two_sided[patch.part] = false;
  }

  std::vector<io::Mesh::Triangle> kept;
  io::Mesh taken{mesh.points, {}};
  for (std::size_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
    if (!is_two_sided[parts.group_of[triangle]]) {
      kept.push_back(mesh.triangles[triangle]);
    } else if (is_first_side[grouping.group_of[triangle]]) {
      taken.triangles.push_back(mesh.triangles[triangle]);
    }
  }
  mesh.triangles = std::move(kept);
  return taken;
}

}  // namespace slipstream::geometry
