#include "sim/models/flow/domain.hpp"

namespace slipstream::flow {
namespace {

using geometry::operator+, geometry::operator-, geometry::operator*;

std::vector<Index> upstream_directions(const Problem& problem) {
  std::vector<Index> directions(neighbours);
  for (int number = 0; number < neighbours; ++number) {
    if (in_lattice(problem.grid.dimensions, neighbour(number)))
      directions[number] = problem.layout.to_grid(neighbour(neighbours - 1 - number));
  }
  return directions;
}

}  // namespace

Domain::Domain(const Problem& problem, const LatticeUnits& lattice)
    : voxels(problem.bodies, problem.space()),
      links(geometry::cut_links(voxels, upstream_directions(problem))),
      static_forces(problem.bodies.size()),
      open_areas(problem.bodies.size()) {
  const engine::Grid& grid = problem.grid;
  for (const geometry::WallCell& wall : links.cells) {
    links.for_each_cut(wall, [&](int direction, const geometry::Cut& cut) {
      const Index& step = links.directions[direction];
      const Point along{1.0 * step[0], 1.0 * step[1], 1.0 * step[2]};
      const double pressure =
          lattice.units.zero_pressure +
          problem.hydrostatic_pressure(grid.centre(wall.cell) + cut.fraction * grid.spacing * along);
      const double exchanged = 2 * weight(grid.dimensions, step) * pressure / lattice.units.pressure;
      const int body = voxels.instance()[cut.instance].number;
      open_areas[body] = open_areas[body] + 6 * weight(grid.dimensions, step) * along;
      static_forces[body].add(ForceAndMoment::of(exchanged * along, arm(problem, wall.cell, step, cut)));
    });
  }
}

std::array<float, 3> Domain::arm(const Problem& problem, Index cell, const Index& step,
                                 const geometry::Cut& cut) const {
  // A link that crosses a periodic face meets the body at the opposite end of the box.
  for (int axis = 0; axis < problem.grid.dimensions; ++axis) {
    const int size = problem.grid.cells[axis];
    const bool leaves = cell[axis] + step[axis] < 0 || cell[axis] + step[axis] == size;
    if (leaves && cut.fraction >= 0.5 && problem.faces[2 * axis].is_periodic())
      cell[axis] -= step[axis] * size;
  }
  const geometry::BodyInstance& body = voxels.instance()[cut.instance];
  const Point arm = 1 / problem.grid.spacing *
                    (problem.grid.centre(cell) - body.shift - problem.references[body.number].centre);
  return {static_cast<float>(arm[0]), static_cast<float>(arm[1]), static_cast<float>(arm[2])};
}

}  // namespace slipstream::flow
