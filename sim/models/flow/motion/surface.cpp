#include "sim/models/flow/motion/surface.hpp"

#include <cstring>
#include <mutex>

#include "gpu/cpu/parallel.hpp"
#include "sim/geometry/wetted_surface.hpp"
#include "sim/models/flow/diagnostics/surface_fields.hpp"
#include "sim/models/flow/motion/load_kernels.hpp"

namespace slipstream::flow {
namespace {

/// Returns all of the body's surface in its given place. What lies outside the box may turn into it.
geometry::WettedSurface whole_surface(const MovingBody& body) {
  engine::Grid grid = body.field().nodes();
  grid.spacing *= geometry::DistanceView::nodes_a_cell;
  for (int axis = 0; axis < grid.dimensions; ++axis) grid.cells[axis] /= geometry::DistanceView::nodes_a_cell;
  const std::vector alone{body.mover.body};
  return geometry::find_wetted_surface(geometry::Voxels(alone, {grid}), alone.front());
}

/// Takes the mean over the nearby cells whose links meet the same side of the surface.
SurfaceStress stress_at(const Domain& domain, const Point& point, const Point& normal,
                        std::span<const double> measured) {
  constexpr double radius = 3;
  const Problem& problem = domain.around.problem;
  const Point place = 1 / problem.grid.spacing * (point - problem.grid.centre({}));
  Box near{{}, {1, 1, 1}};
  for (int axis = 0; axis < problem.grid.dimensions; ++axis)
    near = near.with_range(axis, static_cast<int>(std::ceil(place[axis] - radius)),
                           static_cast<int>(std::ceil(place[axis] + radius)));
  double wetted = 0;
  double masses = 0;
  Point friction{};
  gpu::for_each_cell(near, [&](const Index& index) {
    const Point way = to_point(index) - place;
    const std::optional<Index> cell = domain.around.voxels.wrap(index);
    if (!cell || length(way) >= radius || dot(way, normal) < -0.3) return;
    const std::optional<std::size_t> number = domain.sweep.find(problem.layout.to_storage(*cell));
    if (!number) return;
    WettedCell load;
    std::memcpy(static_cast<void*>(&load), &measured[*number * (sizeof load / sizeof(double))], sizeof load);
    const double weight = 1 - dot(way, way) / (radius * radius);
    if (dot(load.area, normal) <= 0) return;
    wetted += weight * dot(load.area, normal);
    masses += weight * dot(load.area, normal) * load.mass;
    friction = friction + weight * (load.force + load.mass / 3 * load.area);
  });
  constexpr double none = std::numeric_limits<double>::quiet_NaN();
  if (wetted == 0) return {none, {none, none, none}};
  return {masses / wetted / 3, 1 / wetted * (friction - dot(friction, normal) * normal)};
}

io::SurfaceMap map_at(const Flow& flow, const MovingBody& body, geometry::WettedSurface surface,
                      std::int64_t step) {
  const geometry::Motion motion = body.motion_at(step);
  for (Point& point : surface.mesh.points) point = motion(point);
  for (Point& normal : surface.normals) normal = motion.turned(normal);
  const auto stresses = [domain = flow.domain_of(body.subgrid), points = surface.mesh.points,
                         normals = surface.normals](std::span<const double> measured) {
    std::vector<SurfaceStress> all(points.size());
    gpu::cpu::Ranges(all.size()).for_each([&](int /*range*/, std::size_t first, std::size_t end) {
      for (std::size_t vertex = first; vertex < end; ++vertex)
        all[vertex] = stress_at(*domain, points[vertex], normals[vertex], measured);
    });
    return all;
  };
  return map_stresses(flow, body.mover.reference, std::move(surface), stresses,
                      [spacing = body.problem().grid.spacing](std::size_t /*vertex*/) { return spacing; });
}

}  // namespace

std::function<io::SurfaceMap(std::int64_t)> map_moving_surface(const Flow& flow, const MovingBody& body) {
  struct Cache {
    std::once_flag is_made;
    geometry::WettedSurface surface;
  };
  return [&flow, &body, cache = std::make_shared<Cache>()](std::int64_t step) {
    std::call_once(cache->is_made, [&] { cache->surface = whole_surface(body); });
    return map_at(flow, body, cache->surface, step);
  };
}

}  // namespace slipstream::flow
