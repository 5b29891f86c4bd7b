// Advice on walls: moving walls and narrow gaps.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>
#include <numbers>

#include "gpu/cpu/parallel.hpp"
#include "sim/models/flow/advice/advice.hpp"

namespace slipstream::flow {
namespace {

constexpr double max_gap = 8;

/// Returns the distance in cells from a point on a wall to the next no-slip wall along `normal`, up to
/// `max_gap`.
double gap_at(const Surroundings& around, const Point& start, const Point& normal) {
  const engine::Grid& grid = around.problem.grid;
  constexpr double stride = 0.25;
  for (int steps = 0; steps < max_gap / stride; ++steps) {
    Point point = start + (steps + 0.5) * stride * normal;
    for (int axis = 0; axis < grid.dimensions; ++axis) {
      const double turns = std::floor(point[axis] / grid.cells[axis]);
      const Boundary& face = around.problem.boundaries[2 * axis + (turns > 0 ? 1 : 0)];
      if (turns != 0 && !face.is_periodic()) return face.kind == Boundary::wall ? steps * stride : max_gap;
      point[axis] -= turns * grid.cells[axis];
    }
    Point position = grid.origin + grid.spacing * point;
    if (grid.dimensions == 2) position[2] = 0;
    if (steps > 0 && !around.voxels.is_fluid(position)) return steps * stride;
  }
  return max_gap;
}

/// Returns points on an image's walls, in cells, with their normals. Each is the next wall after an even
/// spread of places along the rows of cells.
std::vector<std::pair<FloatVector, FloatVector>> sample_image_walls(const geometry::Voxels& voxels,
                                                                    std::size_t count) {
  const engine::Grid& grid = voxels.space().grid;
  std::vector<std::pair<FloatVector, FloatVector>> samples;
  for (std::size_t number = 0; number < 20 * count && samples.size() < count; ++number) {
    const int axis = static_cast<int>(number) % grid.dimensions;
    Index cell{};
    for (int along = 0; along < 3; ++along)
      cell[along] = static_cast<int>(
          std::fmod(static_cast<double>(number) * geometry::jitter_direction[along], 1) * grid.cells[along]);
    for (; cell[axis] + 1 < grid.cells[axis]; ++cell[axis]) {
      if (!voxels.is_solid(cell) || voxels.is_solid(moved(cell, axis_step(axis, 1)))) continue;
      samples.emplace_back(to_floats(to_point(cell) + Point{0.5, 0.5, 0.5} + 0.5 * geometry::unit(axis)),
                           to_floats(geometry::unit(axis)));
      break;
    }
  }
  return samples;
}

/// Returns the width, in cells, that a third of the walls' area stays below.
double typical_gap(const Domain& domain) {
  constexpr std::size_t max_samples = 300;
  const Problem& problem = domain.around.problem;
  const std::span<const FacetGroup> bodies = std::span(domain.facets).first(problem.bodies.size());
  std::size_t count = 0;
  for (const FacetGroup& body : bodies) count += body.facets.size();
  const std::size_t stride = count / max_samples | 1;
  std::vector<std::pair<FloatVector, FloatVector>> samples;
  for (const FacetGroup& body : bodies) {
    for (std::size_t facet = 0; facet < body.facets.size(); ++facet) {
      if (--count % stride == 0) samples.emplace_back(body.points[facet], body.facets[facet].normal);
    }
  }
  if (problem.has_lone_image()) samples = sample_image_walls(domain.around.voxels, max_samples);
  std::vector<double> gaps(samples.size());
  gpu::cpu::parallel_for(static_cast<int>(samples.size()), [&](int index) {
    const auto& [point, normal] = samples[index];
    gaps[index] = gap_at(domain.around, to_point(point), to_point(normal));
  });
  std::ranges::sort(gaps);
  return gaps.empty() ? max_gap : gaps[gaps.size() / 3];
}

/// Returns the width in cells of the narrowest throat that all the flow between opposite faces must pass, if
/// any.
double narrowest_throat(const Domain& domain) {
  const Problem& problem = domain.around.problem;
  const engine::Grid& grid = problem.grid;
  std::map<int, double> open_cells;
  for (const Boundary& boundary : problem.boundaries) {
    const auto cells = static_cast<double>(domain.openings[problem.number(boundary)].cells.size());
    if (boundary.is_open() && cells > 0) open_cells[boundary.face] += cells;
  }
  if (problem.bodies.empty() || open_cells.size() != 2 ||
      (open_cells.begin()->first ^ 1) != open_cells.rbegin()->first)
    return max_gap;
  const int axis = open_cells.begin()->first / 2;

  // These count the uncut links from each layer to the next, and the cut links within it.
  std::vector<std::int64_t> areas = domain.around.voxels.fluid_cells_by_layer(axis);
  std::vector<double> perimeters(grid.cells[axis]);
  for (const geometry::WallCell& wall : domain.around.cuts.cells) {
    domain.around.cuts.for_each_cut(wall, [&](int direction, const geometry::Cut&) {
      const Index& step = domain.around.cuts.directions[direction];
      if (length_squared(step) == 1 && step[axis] > 0) --areas[wall.cell[axis]];
      if (length_squared(step) == 1 && step[axis] == 0) ++perimeters[wall.cell[axis]];
    });
  }
  const std::size_t layer = std::ranges::min_element(areas) - areas.begin();
  const auto is_refined = [&](int child) {
    const Box& covered = problem.subgrids[child].covered;
    return std::cmp_greater_equal(layer, covered.low[axis]) && std::cmp_less(layer, covered.high[axis]);
  };
  if (std::ranges::any_of(problem.subgrid().children, is_refined)) return max_gap;
  const auto area = static_cast<double>(areas[layer]);
  if (area == 0 || area > 0.5 * std::max(open_cells.begin()->second, open_cells.rbegin()->second))
    return max_gap;
  const double by_perimeter = (grid.dimensions == 3 ? 4 : 2) * area / perimeters[layer];
  return std::min({std::pow(area, 1.0 / (grid.dimensions - 1)), by_perimeter, max_gap});
}

/// `speed` is the wall's, and is negative if the wheel's surface moves against it.
std::string describe_rolling(const geometry::Movement& wheel, const Boundary& wall, double speed) {
  const double own = std::abs(wheel.rate) * wheel.radius;
  if (!wheel.signal && std::abs(speed - own) > 0.1 * own) {
    return wheel.key["rpm"].message(fmt::format(
        "makes the body skid on the moving wall {}, so its force is meaningless; it rolls at {:.4g}",
        wall.name, speed / wheel.radius * (wheel.rate < 0 ? -30 : 30) / std::numbers::pi));
  }
  return wheel.key.message(fmt::format(
      "rolls the body on {}. The pressure in the wedges at the contact has no limit, so the body's drag, "
      "lift and torque depend on the spacing and the time step; compare them with a gap of two cells",
      wall.name));
}

void warn_of_hovering(const Problem& problem, const std::map<int, const Boundary*>& near,
                      const std::set<int>& touching, engine::Warnings& warnings) {
  for (const auto& [body, wall] : near) {
    if (touching.contains(body)) continue;
    warnings.push_back(problem.bodies[body].table.message(
        fmt::format("spins with only one cell between it and the moving wall {}, so the run may diverge "
                    "there; let it touch the wall, or leave a gap of two cells ({:.2g} m)",
                    wall->name, 2 * problem.grid.spacing)));
  }
}

}  // namespace

bool warn_of_moving_walls(const Domain& domain, engine::Warnings& warnings) {
  const Surroundings& around = domain.around;
  const Problem& problem = around.problem;
  std::set<int> touching;
  std::map<int, const Boundary*> spinning_near;
  for (const Boundary& wall : problem.boundaries) {
    if (wall.kind != Boundary::wall || !wall.moves()) continue;
    BoundaryVelocity velocity(wall, problem.seed);
    for (const geometry::WallCell& beside : around.cuts.cells) {
      if (around.boundary_beyond(beside.cell, wall.face / 2, -static_cast<int>(wall.inwards())) != &wall)
        continue;
      const Point u = velocity(problem.grid.side(beside.cell, wall.face), problem.grid.number(beside.cell));
      around.cuts.for_each_cut(beside, [&](int direction, const geometry::Cut& cut) {
        const Index& step = around.cuts.directions[direction];
        if (length_squared(step) == 1 && step[wall.face / 2] != 0 && problem.spins[around.body_of(cut)])
          spinning_near.emplace(around.body_of(cut), &wall);
        // A wall that slides along a body's side squeezes no fluid against it.
        const bool runs_into = length_squared(step) == 1 && step[wall.face / 2] == 0 &&
                               std::abs(dot(u, to_point(cut.normal))) > 0.01 * length(u);
        if (!runs_into || !touching.insert(around.body_of(cut)).second) return;
        if (const std::optional<Spin>& spin = problem.spins[around.body_of(cut)]) {
          const Point own = around.spin_velocity(beside.cell, step, cut,
                                                 -0.5 * wall.inwards() * geometry::unit(wall.face / 2));
          return warnings.push_back(
              describe_rolling(spin->movement, wall, (dot(own, u) > 0 ? 1 : -1) * length(u)));
        }
        warnings.push_back(problem.bodies[around.body_of(cut)].table.message(
            fmt::format("is fixed, but touches the moving wall {}. The pressure at such a contact has no "
                        "limit, so its force is meaningless; leave a gap of at least three cells ({:.2g} m), "
                        "or make that wall fixed or slip",
                        wall.name, 3 * problem.grid.spacing)));
      });
    }
  }
  warn_of_hovering(problem, spinning_near, touching, warnings);
  return !touching.empty();
}

void warn_of_bypass(const Problem& problem, engine::Warnings& warnings) {
  const std::optional<geometry::Bounds> images = bounds_of_images(problem);
  if (!problem.seepage || !images) return;
  const auto duct = std::ranges::find(problem.bodies, true, &geometry::Body::is_duct);
  const geometry::Bounds box = geometry::bounds_of(problem.grid);
  const geometry::Bounds passage = duct == problem.bodies.end() ? box : duct->shape->bounds();
  for (int axis = 0; axis < problem.grid.dimensions; ++axis) {
    const double low = std::max(box.low[axis], passage.low[axis]);
    const double high = std::min(box.high[axis], passage.high[axis]);
    if (axis == problem.seepage->axis ||
        std::max(images->low[axis] - low, high - images->high[axis]) < problem.grid.spacing / 2)
      continue;
    return warnings.push_back(
        std::ranges::find(problem.bodies, false, &geometry::Body::is_duct)
            ->table.message(fmt::format("spans {} only from {:g} to {:g} m, so the fluid can pass beside it, "
                                        "and the porosity and the permeability "
                                        "are not its own; fit the {} to the image",
                                        engine::axis_names[axis], images->low[axis], images->high[axis],
                                        duct == problem.bodies.end() ? "box" : "duct")));
  }
}

void warn_of_narrow_gaps(const Domain& domain, const LatticeUnits& lattice, engine::Warnings& warnings) {
  constexpr double tolerance = 0.04;
  const Problem& problem = domain.around.problem;
  if (const double throat = narrowest_throat(domain); throat < max_gap) {
    warnings.push_back(engine::resolution_key(problem.root["grid"])
                           .message(fmt::format(
                               "leaves a narrow gap of about {:.2g} cells that all the flow must pass, so "
                               "the pressure drop may be far too high; a spacing of {:.2g} gives it 16 cells",
                               throat, problem.grid.spacing * throat / 16)));
    return;
  }
  double gap = typical_gap(domain);
  // These errors of the flow through a slit, times its width squared, are fitted to runs.
  const double excess = lattice.relaxation_time - 0.5;
  double error = std::max(std::abs(7.6 * excess - 1.8), 1.0);
  for (int axis = 0; axis < problem.grid.dimensions; ++axis) {
    const double width = problem.grid.cells[axis];
    const double between_faces = std::abs(8 * excess - 3);
    const bool is_slit = problem.boundaries[2 * axis].kind == Boundary::wall &&
                         problem.boundaries[2 * axis + 1].kind == Boundary::wall;
    if (is_slit && problem.subgrids.size() == 1 && width < max_gap &&
        between_faces / (width * width) > error / (gap * gap))
      std::tie(gap, error) = std::pair(width, between_faces);
  }
  gap = std::max(gap, 1.0);
  if (gap >= max_gap || error / (gap * gap) <= tolerance) return;
  warnings.push_back(
      engine::resolution_key(problem.root["grid"])
          .message(fmt::format(
              "leaves narrow gaps of about {:.2g} cells. At a relaxation time of {:.3g}, the flow through "
              "them may be off by {:.0f}% or more; a spacing of {:.2g} gives them 10 cells",
              gap, lattice.relaxation_time, std::min(100 * error / (gap * gap), 50.0),
              problem.grid.spacing * gap / 10)));
}

}  // namespace slipstream::flow
