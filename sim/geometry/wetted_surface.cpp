#include "sim/geometry/wetted_surface.hpp"

#include <algorithm>
#include <map>

#include "sim/geometry/repair/edges.hpp"

namespace slipstream::geometry {
namespace {

class Subdivision {
 public:
  explicit Subdivision(const Voxels& voxels)
      : voxels_(voxels), grid_(voxels.space().grid), box_(bounds_of(grid_)) {}

  /// Bisects the longest edge until all are short. Neighbours split a shared edge alike, so no cracks open.
  void add_triangle(std::array<Point, 3> corners, const Point& normal) {
    if (!reaches_box(corners)) return;
    const auto edge = [&](int first) { return length(corners[(first + 1) % 3] - corners[first]); };
    const int longest = std::max({0, 1, 2}, [&](int one, int other) { return edge(one) < edge(other); });
    if (edge(longest) > 1.5 * grid_.spacing) {
      std::rotate(corners.begin(), corners.begin() + longest, corners.end());
      const Point middle = 0.5 * (corners[0] + corners[1]);
      add_triangle({corners[0], middle, corners[2]}, normal);
      add_triangle({middle, corners[1], corners[2]}, normal);
    } else if (is_wet(centroid_of(corners), normal)) {
      const double area = length(normal_of(corners));
      surface_.mesh.triangles.push_back({vertex(corners[0], normal, area), vertex(corners[1], normal, area),
                                         vertex(corners[2], normal, area)});
    }
  }

  /// Adds the line along which a triangle crosses the plane of a 2D grid.
  void add_outline(const std::array<Point, 3>& corners, Point normal) {
    const double level = 1e-6 * grid_.spacing;  // Vertices often lie exactly at z = 0.
    std::vector<Point> ends;
    for (int corner = 0; corner < 3; ++corner) {
      Point low = corners[corner];
      Point high = corners[(corner + 1) % 3];
      if (high[2] < low[2]) std::swap(low, high);
      if (low[2] < level && high[2] >= level)
        ends.emplace_back(low + (level - low[2]) / (high[2] - low[2]) * (high - low))[2] = 0;
    }
    normal[2] = 0;
    if (ends.size() != 2 || length(ends[1] - ends[0]) == 0) return;
    if (cross(normal, ends[1] - ends[0])[2] < 0) std::swap(ends[0], ends[1]);
    add_line({ends[0], ends[1]}, 1 / length(normal) * normal);
  }

  WettedSurface finish() {
    for (Point& normal : surface_.normals) normal = 1 / length(normal) * normal;
    return std::move(surface_);
  }

 private:
  void add_line(const std::array<Point, 2>& ends, const Point& normal) {
    if (!reaches_box(ends)) return;
    const Point middle = 0.5 * (ends[0] + ends[1]);
    const double size = length(ends[1] - ends[0]);
    if (size > grid_.spacing) {
      add_line({ends[0], middle}, normal);
      add_line({middle, ends[1]}, normal);
    } else if (is_wet(middle, normal)) {
      surface_.lines.push_back({vertex(ends[0], normal, size), vertex(ends[1], normal, size)});
    }
  }

  bool reaches_box(std::span<const Point> points) const {
    Bounds bounds;
    for (const Point& point : points) bounds.add(point);
    return bounds.overlaps(box_);
  }

  bool is_wet(const Point& point, const Point& normal) const {
    const Point beside = point + 0.05 * grid_.spacing * normal;
    return box_.encloses({beside, beside}) && voxels_.is_fluid(beside);
  }

  /// Pieces share a vertex if their normals are within about 40 degrees.
  std::uint32_t vertex(const Point& point, const Point& normal, double weight) {
    auto [found, end] = vertices_.equal_range(point);
    for (; found != end; ++found) {
      Point& sum = surface_.normals[found->second];
      if (dot(sum, normal) < 0.77 * length(sum)) continue;
      sum = sum + weight * normal;
      return found->second;
    }
    surface_.mesh.points.push_back(point);
    surface_.normals.push_back(std::max(weight, 1e-100) * normal);
    return vertices_.emplace(point, surface_.normals.size() - 1)->second;
  }

  const Voxels& voxels_;
  const Grid& grid_;
  Bounds box_;
  std::multimap<Point, std::uint32_t> vertices_;
  WettedSurface surface_;
};

}  // namespace

WettedSurface find_wetted_surface(const Voxels& voxels, const Body& body) {
  const io::Mesh mesh = body.shape->surface();
  Subdivision subdivision(voxels);
  for (const BodyInstance& instance : voxels.instances()) {
    for (std::uint32_t triangle = 0; triangle < mesh.triangles.size() && instance.body == &body; ++triangle) {
      std::array<Point, 3> corners = corners_of(mesh, triangle);
      for (Point& corner : corners) corner = corner + instance.shift;
      if (body.is_duct) std::swap(corners[0], corners[1]);
      const Point normal = normal_of(corners);
      if (!(length(normal) > 0)) continue;
      voxels.space().grid.dimensions == 3 ? subdivision.add_triangle(corners, 1 / length(normal) * normal)
                                          : subdivision.add_outline(corners, normal);
    }
  }
  return subdivision.finish();
}

}  // namespace slipstream::geometry
