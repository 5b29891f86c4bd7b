#include "sim/models/flow/input/frontal_area.hpp"

#include <fmt/format.h>

#include "sim/geometry/measures.hpp"
#include "sim/models/flow/input/sampling.hpp"

namespace slipstream::flow {
namespace {

/// Takes the axis with the most inflow. Without inlets it takes that of the outlets, of the acceleration or
/// of the initial velocity.
int find_stream_axis(const Problem& problem) {
  const engine::Grid& grid = problem.grid;
  Point inflows{};
  Point outlets{};
  for (const Boundary& boundary : problem.boundaries) {
    const int axis = boundary.face / 2;
    if (boundary.kind == Boundary::outlet) outlets[axis] += boundary.sampled_area;
    if (boundary.kind != Boundary::inlet) continue;
    BoundaryVelocity velocity(boundary, problem.seed);
    double sum = 0;
    const int stride = for_each_sample(problem, boundary, [&](const gpu::Index& cell) {
      sum += velocity(grid.side(cell, boundary.face), grid.number(cell))[axis];
    });
    inflows[axis] += std::abs(sum) * std::pow(stride, grid.dimensions - 1);
  }
  const Point initial =
      problem.initial_velocity.varies() ? Point{} : VectorEvaluator(problem.initial_velocity, 0)({}, 0);
  for (const Point& weights : {inflows, problem.acceleration, outlets, initial}) {
    if (weights != Point{})
      return static_cast<int>(
          std::ranges::max_element(weights, {}, [](double weight) { return std::abs(weight); }) -
          weights.begin());
  }
  return 0;
}

}  // namespace

engine::SetupReport::Front measure_front(const Problem& problem, const geometry::Body& body) {
  const engine::Grid& grid = problem.grid;
  const int axis = find_stream_axis(problem);
  geometry::Bounds region = geometry::bounds_of(grid);
  const geometry::Bounds own = body.shape->bounds();
  for (int along = 0; along < grid.dimensions; ++along) {
    // What crosses one periodic face comes back in at the other.
    if (problem.space().periodic[along] && own.size()[along] <= region.size()[along])
      std::tie(region.low[along], region.high[along]) = std::pair(own.low[along], own.high[along]);
  }
  const double area = geometry::projected_area(*body.shape, region, axis, grid.dimensions);
  return {axis, area,
          area / static_cast<double>(grid.box().with_range(axis, 0, 1).cells()) /
              std::pow(grid.spacing, grid.dimensions - 1)};
}

void warn_of_blockage(const Problem& problem, engine::Warnings& warnings) {
  constexpr std::size_t max_bodies = 10;  // Measuring an area takes a while.
  const auto faces = [&](Boundary::Kind kind) {
    return std::ranges::count(problem.faces(), kind, &Boundary::kind);
  };
  if (problem.bodies.size() > max_bodies || faces(Boundary::inlet) == 0 || faces(Boundary::slip) == 0 ||
      faces(Boundary::wall) > 1)
    return;
  for (std::size_t body = 0; body < problem.bodies.size(); ++body) {
    if (!problem.references[body].force || problem.bodies[body].is_duct) continue;
    if (const double share = measure_front(problem, problem.bodies[body]).blockage; share > 0.15)
      warnings.push_back(problem.bodies[body].table.message(fmt::format(
          "blocks {:.0f}% of the tunnel, so its coefficients are far above those in a free stream; "
          "widen the box until it blocks 5% or less",
          100 * share)));
  }
}

}  // namespace slipstream::flow
