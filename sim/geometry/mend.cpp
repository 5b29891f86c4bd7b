#include "sim/geometry/mend.hpp"

#include <algorithm>

#include "sim/geometry/shape.hpp"

namespace slipstream::geometry {
namespace {

using Triangle = io::Mesh::Triangle;

void weld(io::Mesh& mesh) {
  std::vector<std::pair<Point, std::uint32_t>> corners;
  corners.reserve(3 * mesh.triangles.size());
  for (const Triangle& triangle : mesh.triangles) {
    for (const std::uint32_t point : triangle) corners.emplace_back(mesh.points[point], corners.size());
  }
  std::ranges::sort(corners);
  mesh.points.clear();
  for (const auto& [point, corner] : corners) {
    if (mesh.points.empty() || mesh.points.back() != point) mesh.points.push_back(point);
    mesh.triangles[corner / 3][corner % 3] = static_cast<std::uint32_t>(mesh.points.size() - 1);
  }
  std::erase_if(mesh.triangles,
                [](const Triangle& t) { return t[0] == t[1] || t[1] == t[2] || t[2] == t[0]; });
}

/// Some programs export every triangle twice, once for each side.
void drop_second_sides(io::Mesh& mesh) {
  std::vector<Triangle> corners = mesh.triangles;
  for (Triangle& triangle : corners) std::ranges::sort(triangle);
  std::ranges::sort(corners);
  corners.erase(std::unique(corners.begin(), corners.end()), corners.end());
  if (2 * corners.size() <= mesh.triangles.size()) mesh.triangles = std::move(corners);
}

/// Edge 3 t + i runs from corner i of triangle t to the next.
std::pair<std::uint32_t, std::uint32_t> ends(const io::Mesh& mesh, std::size_t edge) {
  return {mesh.triangles[edge / 3][edge % 3], mesh.triangles[edge / 3][(edge + 1) % 3]};
}

constexpr std::size_t no_twin = -1;

/// For each edge, the same edge of the one other triangle that has it.
std::vector<std::size_t> find_twins(const io::Mesh& mesh, Defects& defects) {
  std::vector<std::pair<std::uint64_t, std::size_t>> edges(3 * mesh.triangles.size());
  for (std::size_t edge = 0; edge < edges.size(); ++edge) {
    const auto [from, to] = ends(mesh, edge);
    edges[edge] = {std::uint64_t{std::min(from, to)} << 32U | std::max(from, to), edge};
  }
  std::ranges::sort(edges);
  std::vector<std::size_t> twins(edges.size(), no_twin);
  for (std::size_t first = 0, end = 0; first < edges.size(); first = end) {
    while (end < edges.size() && edges[end].first == edges[first].first) ++end;
    if (end - first == 1) ++defects.open_edges;
    if (end - first > 2) ++defects.shared_edges;
    if (end - first == 2) {
      twins[edges[first].second] = edges[first + 1].second;
      twins[edges[first + 1].second] = edges[first].second;
    }
  }
  return twins;
}

struct Shell {
  std::vector<std::size_t> triangles;
  Bounds bounds{};
  double volume = 0;  ///< Negative if it faces inwards.
  bool closed = true;
};

/// Collects the shell of a triangle. `facing` gets 1 for triangles that face as most of it does, and else -1.
Shell trace_shell(const io::Mesh& mesh, const std::vector<std::size_t>& twins, std::size_t start,
                  std::vector<int>& facing) {
  Shell shell{{start}};
  const Point apex = mesh.points[mesh.triangles[start][0]];
  double agreeing_area = 0;
  facing[start] = 1;
  for (std::size_t next = 0; next < shell.triangles.size(); ++next) {
    const std::size_t triangle = shell.triangles[next];
    const auto corner = [&](int index) { return mesh.points[mesh.triangles[triangle][index]]; };
    const Point normal = facing[triangle] * cross(corner(1) - corner(0), corner(2) - corner(0));
    agreeing_area += facing[triangle] * length(normal);
    shell.volume += dot(normal, corner(0) - apex) / 6;
    for (int side = 0; side < 3; ++side) {
      shell.bounds.add(corner(side));
      const std::size_t twin = twins[3 * triangle + side];
      shell.closed = shell.closed && twin != no_twin;
      if (twin == no_twin || facing[twin / 3] != 0) continue;
      // Neighbours that agree run along their edge in opposite directions.
      facing[twin / 3] =
          ends(mesh, twin) == ends(mesh, 3 * triangle + side) ? -facing[triangle] : facing[triangle];
      shell.triangles.push_back(twin / 3);
    }
  }
  if (agreeing_area < 0) {
    for (const std::size_t triangle : shell.triangles) facing[triangle] *= -1;
    shell.volume *= -1;
  }
  return shell;
}

std::unique_ptr<Shape> shape_of(const io::Mesh& mesh, const Shell& shell) {
  io::Mesh part{mesh.points, {}};
  for (const std::size_t triangle : shell.triangles) part.triangles.push_back(mesh.triangles[triangle]);
  return make_mesh_shape(std::move(part));
}

/// Whether none of a shell's edges crosses the closed surface `outer`, and it starts inside that.
bool lies_within(const io::Mesh& mesh, const Shell& shell, const Shape& outer) {
  const Point start = mesh.points[mesh.triangles[shell.triangles[0]][0]];
  if (outer.crossings({start, askew, 0}).size() % 2 == 0) return false;
  return std::ranges::all_of(shell.triangles, [&](std::size_t triangle) {
    return std::ranges::all_of(std::array{0U, 1U, 2U}, [&](std::size_t side) {
      const auto [from, to] = ends(mesh, 3 * triangle + side);
      return outer.crossings({mesh.points[from], mesh.points[to] - mesh.points[from], 0, 1}).empty();
    });
  });
}

}  // namespace

Defects mend(io::Mesh& mesh) {
  weld(mesh);
  drop_second_sides(mesh);
  Defects defects;
  const std::vector<std::size_t> twins = find_twins(mesh, defects);
  std::vector<int> facing(mesh.triangles.size());
  std::vector<Shell> closed;
  for (std::size_t triangle = 0; triangle < facing.size(); ++triangle) {
    if (facing[triangle] != 0) continue;
    if (Shell shell = trace_shell(mesh, twins, triangle, facing); shell.closed)
      closed.push_back(std::move(shell));
  }

  // A hollow lies wholly in the largest shell around it, and faces the other way.
  std::ranges::stable_sort(closed, std::greater(), [](const Shell& shell) { return std::abs(shell.volume); });
  std::vector<std::unique_ptr<Shape>> shapes(closed.size());
  for (auto shell = closed.begin(); shell != closed.end(); ++shell) {
    const auto outer = std::find_if(closed.begin(), shell,
                                    [&](const Shell& other) { return other.bounds.encloses(shell->bounds); });
    bool is_hollow = (outer->volume < 0) != (shell->volume < 0);
    if (is_hollow) {
      std::unique_ptr<Shape>& shape = shapes[outer - closed.begin()];
      if (!shape) shape = shape_of(mesh, *outer);
      is_hollow = lies_within(mesh, *shell, *shape);
    }
    if (is_hollow == (shell->volume < 0)) continue;
    for (const std::size_t triangle : shell->triangles) facing[triangle] *= -1;
  }
  for (std::size_t triangle = 0; triangle < facing.size(); ++triangle) {
    if (facing[triangle] > 0) continue;
    std::swap(mesh.triangles[triangle][0], mesh.triangles[triangle][1]);
    ++defects.flipped_triangles;
  }
  return defects;
}

}  // namespace slipstream::geometry
