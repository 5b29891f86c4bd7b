#include "sim/models/flow/boundary/wall_momentum.hpp"

#include <algorithm>

#include "config/error.hpp"

namespace slipstream::flow {

WallMomentum::WallMomentum(const Surroundings& around, const LatticeUnits& lattice)
    : around_(around), problem_(around.problem), lattice_(lattice) {
  for (const Boundary& boundary : problem_.boundaries) velocities_.emplace_back(boundary, problem_.seed);
}

Point WallMomentum::by_axis(const Boundary& boundary, const Index& cell, const Index& step) {
  const engine::Grid& grid = problem_.grid;
  Point position{};
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const double cells = cell[axis] + 0.5 + 0.5 * step[axis];
    // Both ends of a periodic axis are one point, and must get one velocity, or mass would leak.
    position[axis] =
        grid.origin[axis] +
        (cells == grid.cells[axis] && around_.voxels.space().periodic[axis] ? 0 : cells) * grid.spacing;
  }
  Point u{};
  try {
    u = velocities_[problem_.number(boundary)](position, grid.number(cell));
  } catch (const config::InputError&) {
    // A diagonal link may cross the face in or beyond a wall, where a profile need not be finite.
    if (length_squared(step) == 1) throw;
  }
  if (length(u) > lattice_speed::stable * lattice_.units.velocity)
    require_stable(problem_, lattice_, boundary.velocity_key(), length(u));
  for (int axis = 0; axis < 3; ++axis)
    u[axis] *= -6 * weight(grid.dimensions, step) * step[axis] / lattice_.units.velocity;
  return u;
}

double WallMomentum::of_wall(const Boundary& wall, const Index& cell, const Index& step) {
  Index along = step;
  along[wall.face / 2] = 0;
  const Crossed crossed = around_.crossed_by(cell, step);
  if (crossed.size() > 1) {
    // Otherwise a sliding lid would drive a cavity too hard.
    if (std::ranges::count(crossed, Boundary::outlet, &Boundary::kind) == 0) return 0;
  } else if (along != Index{}) {
    // The term moves mass from the neighbour along the wall, whose own link must then give that mass up.
    const Index partner = around_.voxels.wrap(moved(cell, along)).value_or(cell);
    const Index back = moved(step, {-2 * along[0], -2 * along[1], -2 * along[2]});
    if (around_.cut(cell, along) != nullptr || around_.cut(partner, back) != nullptr ||
        &around_.boundary_at(wall.face, partner) != &wall)
      return 0;
  }
  Point terms = by_axis(wall, cell, step);
  terms[wall.face / 2] = 0;
  return terms[0] + terms[1] + terms[2];
}

}  // namespace slipstream::flow
