// Rays along the lines of nodes find the surface. A node near it takes its distance from the tangent plane at
// the nearest crossing, and two sweeps then carry the distances outwards.
#include "sim/geometry/motion/distance_field.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "gpu/cpu/parallel.hpp"
#include "sim/geometry/repair/edges.hpp"
#include "sim/geometry/voxels/body_instance.hpp"

namespace slipstream::geometry {
namespace {

constexpr std::int8_t far_node = DistanceView::far;
constexpr double units_a_node = 1.0 * DistanceView::units_a_cell / DistanceView::nodes_a_cell;

std::int8_t in_units(double nodes) {
  return static_cast<std::int8_t>(std::lround(std::clamp<double>(nodes * units_a_node, -far_node, far_node)));
}

/// Returns the cosine of the angle between a crossing's normal and an axis, within the grid's dimensions.
double facing(Crossing crossing, int axis, int dimensions) {
  if (dimensions == 2) crossing.normal[2] = 0;
  return std::abs(crossing.normal[axis]) / std::max(length(crossing.normal), 1e-300);
}

Grid nodes_around(const Body& body, const Grid& cells) {
  constexpr double margin = 2.5;
  const Bounds bounds = body.shape->bounds();
  Grid nodes{cells.dimensions, {1, 1, 1}, cells.spacing / DistanceView::nodes_a_cell};
  double count = 1;
  for (int axis = 0; axis < cells.dimensions; ++axis) {
    const double along = std::ceil((bounds.size()[axis] + 2 * margin * cells.spacing) / nodes.spacing);
    if ((count *= along) > std::numeric_limits<int>::max()) {
      body.table.fail(fmt::format(
          "is too large to move: its bounding box may hold {:.2g} cells at most; split it into parts",
          std::numeric_limits<int>::max() / std::pow(DistanceView::nodes_a_cell, cells.dimensions)));
    }
    nodes.cells[axis] = static_cast<int>(along);
    nodes.origin[axis] = bounds.middle()[axis] - along / 2 * nodes.spacing;
  }
  return nodes;
}

/// Visits points along a triangle's medians, which follow a thin rod. In 2D, they are those in the grid's
/// plane.
template <class Visit>
void for_each_sample_of(const std::array<Point, 3>& corners, const Grid& nodes, const Visit& visit) {
  for (int corner = 0; corner < 3; ++corner) {
    const Point& from = corners[corner];
    const Point median = 0.5 * (corners[(corner + 1) % 3] + corners[(corner + 2) % 3]) - from;
    if (nodes.dimensions == 2) {
      const double share = (nodes.centre({})[2] - from[2]) / median[2];
      if (share >= 0 && share <= 1) visit(from + share * median);
      continue;
    }
    const int count = 1 + static_cast<int>(2 * length(median) / nodes.spacing);
    for (int sample = 0; sample < count; ++sample) visit(from + (sample + 0.5) / count * median);
  }
}

}  // namespace

DistanceField::DistanceField(const Body& body, const Grid& cells)
    : nodes_(nodes_around(body, cells)), beyond_(body.is_duct ? -far_node : far_node) {
  std::vector<std::uint8_t> solid = BodyInstance{&body}.contains(nodes_, nodes_.box());
  values_.resize(solid.size());
  for (std::size_t node = 0; node < solid.size(); ++node) {
    if (body.is_duct) solid[node] ^= 1U;
    values_[node] = solid[node] != 0 ? in_units(-1.5) : far_node;
  }
  std::vector<std::uint8_t> gaps(solid.size(), std::numeric_limits<std::uint8_t>::max());
  std::vector<std::int8_t> thin(solid.size(), far_node);
  for (int axis = 0; axis < nodes_.dimensions; ++axis) {
    gpu::cpu::for_each_share(nodes_.box().with_range(axis, 0, 1), [&](const Box& starts) {
      gpu::for_each_cell(starts,
                         [&](const Index& start) { measure_line(body, start, axis, solid, gaps, thin); });
    });
  }
  for (std::size_t node = 0; node < solid.size(); ++node) {
    has_thin_parts_ = has_thin_parts_ || thin[node] < 0;
    values_[node] = std::min(values_[node], thin[node]);
  }
  spread();
  const std::vector<Point> missed = find_missed_parts(body);
  has_thin_rods_ = !missed.empty();
  for (const Point& point : missed) add_ball(point);
  if (has_thin_rods_) spread();
}

/// Returns points in the middle of the parts whose surface is far from all solid nodes.
std::vector<Point> DistanceField::find_missed_parts(const Body& body) const {
  constexpr double far_cells = 0.75;  // The corner of a part that the nodes do show is nearer than this.
  const double cell = nodes_.spacing * DistanceView::nodes_a_cell;
  const io::Mesh mesh = body.shape->surface();
  std::vector<Point> missed;
  for (std::uint32_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
    const std::array<Point, 3> corners = corners_of(mesh, triangle);
    Point normal = normal_of(corners);
    if (nodes_.dimensions == 2) normal[2] = 0;
    if (!(length(normal) > 0)) continue;
    for_each_sample_of(corners, nodes_, [&](const Point& sample) {
      if ((*this)(sample) < far_cells) return;
      // The triangles of an exact shape only approximate it, so a ray finds the true surface.
      const Crossings found = BodyInstance{&body}.crossings({sample, cell / length(normal) * normal, -1, 1});
      if (found.empty() || (found.size() == 1 && body.defects.open_edges == 0)) return;
      const Point middle = sample + (found.front().at + found.back().at) / 2 * cell / length(normal) * normal;
      if ((*this)(middle) >= far_cells) missed.push_back(middle);
    });
  }
  return missed;
}

void DistanceField::add_ball(const Point& centre) {
  constexpr int reach = 3;
  Box near{{}, {1, 1, 1}};
  for (int axis = 0; axis < nodes_.dimensions; ++axis) {
    const auto own = static_cast<int>((centre[axis] - nodes_.origin[axis]) / nodes_.spacing);
    near = near.with_range(axis, own - reach, own + reach + 1);
  }
  gpu::for_each_cell(near.intersection(nodes_.box()), [&](const Index& node) {
    const double distance = length(nodes_.centre(node) - centre) / nodes_.spacing;
    std::int8_t& value = values_[nodes_.number(node)];
    value = std::min(value, in_units(distance - rod_thickness * DistanceView::nodes_a_cell / 2));
  });
}

/// `gaps` has each node's distance from the nearest crossing so far, and `thin` that from a thickened part.
void DistanceField::measure_line(const Body& body, const Index& start, int axis,
                                 std::span<const std::uint8_t> solid, std::span<std::uint8_t> gaps,
                                 std::span<std::int8_t> thin) {
  constexpr int reach = 3;
  const int count = nodes_.cells[axis];
  const auto number = [&](int along) {
    Index node = start;
    node[axis] = std::clamp(along, 0, count - 1);
    return nodes_.number(node);
  };
  const auto is_solid = [&](int along) { return solid[number(along)] != 0; };
  const Crossings crossings =
      BodyInstance{&body}.crossings({nodes_.centre(start), nodes_.spacing * unit(axis)});
  for (auto crossing = crossings.begin(); crossing != crossings.end(); ++crossing) {
    const auto below = static_cast<int>(std::floor(crossing->at));
    const double cosine = facing(*crossing, axis, nodes_.dimensions);
    for (const int way : {-1, 1}) {
      const int first = way < 0 ? below : below + 1;
      // A crossing between two solid nodes lies within the body.
      if (is_solid(below) == is_solid(below + 1)) break;
      for (int along = first; std::abs(along - first) < reach && is_solid(along) == is_solid(first);
           along += way) {
        const double gap = std::abs(along - crossing->at);
        if (along < 0 || along >= count || 64 * gap >= gaps[number(along)]) continue;
        gaps[number(along)] = static_cast<std::uint8_t>(64 * gap);
        values_[number(along)] = in_units(is_solid(along) ? -gap * cosine : gap * cosine);
      }
    }

    // A thin part has two crossings with parallel normals, or only one if it is an open sheet.
    if (cosine < 0.5 || is_solid(below)) continue;
    constexpr double thickness = min_thickness * DistanceView::nodes_a_cell;
    const auto next = std::next(crossing);
    const bool is_pair =
        next != crossings.end() && (crossing->sign > 0) != body.is_duct && next->sign != crossing->sign &&
        (next->at - crossing->at) * cosine < thickness &&
        std::abs(dot(crossing->normal, next->normal)) > 0.7 * length(crossing->normal) * length(next->normal);
    const double last = is_pair ? next->at : crossing->at;
    if ((!is_pair && body.defects.open_edges == 0) || is_solid(static_cast<int>(std::floor(last)) + 1))
      continue;
    const double middle = (crossing->at + last) / 2;
    for (int along = below - reach; along <= below + 2 * reach; ++along) {
      const double distance = std::abs(along - middle) * cosine - thickness / 2;
      if (distance < 1.5) thin[number(along)] = std::min(thin[number(along)], in_units(distance));
    }
  }
}

void DistanceField::spread() {
  struct Neighbour {
    std::int64_t offset;
    int distance;
  };
  std::vector<Neighbour> earlier;
  const int depth = nodes_.dimensions == 3 ? 1 : 0;
  gpu::for_each_cell({{-1, -1, -depth}, {2, 2, 1}}, [&](const Index& step) {
    if (const std::int64_t offset = nodes_.box().linear_index(step); offset < 0)
      earlier.push_back({offset, in_units(std::hypot(step[0], step[1], step[2]))});
  });
  // The nodes at the two ends of a row are far from the surface, so they may count as neighbours.
  const std::int64_t margin = -earlier.front().offset;
  for (const int way : {1, -1}) {
    for (std::int64_t count = margin; count < std::ssize(values_); ++count) {
      const std::int64_t node = way > 0 ? count : std::ssize(values_) - 1 - count;
      if (values_[node] <= units_a_node) continue;
      int value = static_cast<std::uint8_t>(values_[node]);
      for (const auto& [offset, distance] : earlier)
        value = std::min(value, std::max<std::int8_t>(values_[node + way * offset], 0) + distance);
      values_[node] = static_cast<std::int8_t>(value);
    }
  }
}

double DistanceField::operator()(const Point& point) const {
  const auto [x, y, z] = 1 / nodes_.spacing * (point - nodes_.centre({}));
  return nodes_.dimensions == 3 ? view().at<3>(x, y, z) : view().at<2>(x, y, z);
}

std::vector<Point> DistanceField::surface_points(std::size_t count) const {
  const auto is_shallow = [](std::int8_t value) { return value <= 0 && value > -units_a_node; };
  const std::size_t stride = std::ranges::count_if(values_, is_shallow) / count | 1U;
  std::vector<Point> points;
  std::size_t found = 0;
  gpu::for_each_cell(nodes_.box(), [&](const Index& node) {
    if (is_shallow(values_[nodes_.number(node)]) && found++ % stride == 0)
      points.push_back(nodes_.centre(node));
  });
  return points;
}

double DistanceField::volume(const Bounds& bounds) const {
  double nodes = 0;
  gpu::for_each_cell(nodes_.box(), [&](const Index& node) {
    const double inwards = (beyond_ > 0 ? -1 : 1) * values_[nodes_.number(node)] / units_a_node;
    if (inwards > -0.5 && bounds.overlaps({nodes_.centre(node), nodes_.centre(node)}))
      nodes += std::min(0.5 + inwards, 1.0);
  });
  return nodes / std::pow(DistanceView::nodes_a_cell, nodes_.dimensions);
}

}  // namespace slipstream::geometry
