#include "sim/geometry/repair/hollows.hpp"

#include <algorithm>
#include <map>
#include <optional>

#include "sim/geometry/shapes/shape.hpp"

namespace slipstream::geometry {
namespace {

/// Triangles that are connected through their edges.
struct MeshPart {
  std::vector<std::uint32_t> triangles;
  Bounds bounds;
  double volume = 0;  ///< It is negative if the part faces inwards.
  bool is_closed = true;

  int sign() const { return volume < 0 ? -1 : 1; }
};

std::vector<MeshPart> measure_parts(const io::Mesh& mesh, const Edges& edges, const Grouping& grouping,
                                    const std::vector<int>& facing) {
  std::vector<MeshPart> parts(grouping.count);
  for (std::uint32_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
    MeshPart& part = parts[grouping.group_of[triangle]];
    part.triangles.push_back(triangle);
    for (const Point& corner : corners_of(mesh, triangle)) part.bounds.add(corner);
  }
  for (MeshPart& part : parts) {
    for (const std::uint32_t triangle : part.triangles) {
      const std::array<Point, 3> corners = corners_of(mesh, triangle);
      part.volume += facing[triangle] * dot(normal_of(corners), corners[0] - part.bounds.middle()) / 6;
    }
  }
  edges.for_each([&](std::span<const HalfEdge> edge) {
    if (edge.size() % 2 != 0) parts[grouping.group_of[edge[0].triangle()]].is_closed = false;
  });
  return parts;
}

/// Finds the part around another by casting rays through the whole mesh.
class Nesting {
 public:
  Nesting(const io::Mesh& mesh, const Grouping& grouping, const std::vector<MeshPart>& parts,
          const std::vector<int>& facing)
      : mesh_(mesh), grouping_(grouping), parts_(parts), facing_(facing), shape_(make_mesh_shape(mesh)) {}

  /// Returns the largest part that lies wholly around `inner`, or null.
  const MeshPart* outermost_around(const MeshPart& inner) const {
    std::vector<const MeshPart*> candidates =
        parts_around(centroid_of(inset_corners(inner, inner.triangles[0])));
    Bounds core;
    core.low = inner.bounds.low + margin_ * Point{1, 1, 1};
    core.high = inner.bounds.high - margin_ * Point{1, 1, 1};
    // A part of the same volume is the other side of the same surface.
    std::erase_if(candidates, [&](const MeshPart* outer) {
      return std::abs(outer->volume) <= 1.0001 * std::abs(inner.volume) || !outer->bounds.encloses(core);
    });
    for (const std::uint32_t triangle : inner.triangles) {
      if (candidates.empty()) break;
      const std::array<Point, 3> corners = inset_corners(inner, triangle);
      for (int side = 0; side < 3; ++side) {
        for (const Crossing& crossing :
             shape_->crossings({corners[side], corners[(side + 1) % 3] - corners[side], 0, 1}))
          std::erase(candidates, part_of(crossing));
      }
    }
    if (candidates.empty()) return nullptr;
    return std::ranges::max(candidates, {}, [](const MeshPart* outer) { return std::abs(outer->volume); });
  }

  /// Whether parts that face outwards hold all of `inner` between them, as two halves hold a pore in their
  /// joint.
  bool is_embedded(const MeshPart& inner) const {
    const auto is_in_solid = [&](const Point& point) {
      return std::ranges::any_of(parts_around(point), [](const MeshPart* part) { return part->sign() > 0; });
    };
    for (const std::uint32_t triangle : inner.triangles) {
      const std::array<Point, 3> corners = inset_corners(inner, triangle);
      for (int side = 0; side < 3; ++side) {
        const Point along = corners[(side + 1) % 3] - corners[side];
        Crossings ends = shape_->crossings({corners[side], along, 0, 1});
        ends.push_back({1});
        double start = 0;
        for (const Crossing& end : ends) {
          const bool is_long = (end.at - start) * length(along) > 10 * margin_;
          if (is_long && !is_in_solid(corners[side] + (start + end.at) / 2 * along)) return false;
          start = end.at;
        }
      }
    }
    return true;
  }

 private:
  const MeshPart* part_of(const Crossing& crossing) const {
    return &parts_[grouping_.group_of[crossing.triangle]];
  }

  /// Moves a triangle's corners a little into its part, so that a surface that it only touches is not
  /// crossed.
  std::array<Point, 3> inset_corners(const MeshPart& part, std::uint32_t triangle) const {
    std::array<Point, 3> corners = corners_of(mesh_, triangle);
    const Point centroid = centroid_of(corners);
    const Point outwards = part.sign() * facing_[triangle] * normal_of(corners);
    const Point sink = length(outwards) > 0 ? margin_ / length(outwards) * outwards : Point{};
    for (Point& corner : corners) {
      const double share = std::min(0.5, 20 * margin_ / length(centroid - corner));
      corner = corner + share * (centroid - corner) - sink;
    }
    return corners;
  }

  /// Returns the parts that wind round a point in two of three directions, since a ray may leave by a hole.
  std::vector<const MeshPart*> parts_around(const Point& point) const {
    std::map<const MeshPart*, int> votes;
    for (const Point& direction :
         {jitter_direction, Point{-jitter_direction[1], jitter_direction[2], -jitter_direction[0]},
          Point{-jitter_direction[2], -jitter_direction[0], jitter_direction[1]}}) {
      std::map<const MeshPart*, int> windings;
      for (const Crossing& crossing : shape_->crossings({point, direction, 0}))
        windings[part_of(crossing)] += crossing.sign * facing_[crossing.triangle];
      for (const auto& [part, winding] : windings) votes[part] += winding != 0 ? 1 : 0;
    }
    std::vector<const MeshPart*> around;
    for (const auto& [part, count] : votes) {
      if (count >= 2) around.push_back(part);
    }
    return around;
  }

  const io::Mesh& mesh_;
  const Grouping& grouping_;
  const std::vector<MeshPart>& parts_;
  const std::vector<int>& facing_;
  std::unique_ptr<Shape> shape_;
  /// This is well above the rounding of single precision, in which rays are cast.
  double margin_ = 1e-6 * length(shape_->bounds().size());
};

}  // namespace

void orient_closed_parts(const io::Mesh& mesh, const Edges& edges, std::vector<int>& facing) {
  const Grouping grouping = find_parts(mesh, edges);
  const std::vector<MeshPart> parts = measure_parts(mesh, edges, grouping, facing);
  const auto faces_inwards = [](const MeshPart& part) { return part.is_closed && part.sign() < 0; };
  if (std::ranges::none_of(parts, faces_inwards)) return;
  std::optional<Nesting> nesting;
  if (!std::ranges::all_of(parts, faces_inwards)) nesting.emplace(mesh, grouping, parts, facing);

  // A part that lies in another is turned if that one is, so that a hollow stays a hollow.
  std::vector<const MeshPart*> turned;
  for (const MeshPart& part : parts) {
    if (!part.is_closed) continue;
    const MeshPart* outer = nesting ? nesting->outermost_around(part) : nullptr;
    if (outer != nullptr ? faces_inwards(*outer)
                         : faces_inwards(part) && !(nesting && nesting->is_embedded(part)))
      turned.push_back(&part);
  }
  for (const MeshPart* part : turned) {
    for (const std::uint32_t triangle : part->triangles) facing[triangle] *= -1;
  }
}

}  // namespace slipstream::geometry
