#include "sim/geometry/voxels/staircase.hpp"

namespace slipstream::geometry {

double area_share(const BodyInstance& body, const Grid& grid, const Index& cell, int face) {
  constexpr double offset = 0.02;  // This many cells is far below a curve's radius, and above mesh rounding.
  const Point outwards = (face % 2 == 0 ? -grid.spacing : grid.spacing) * unit(face / 2);
  const auto exit_near = [&](const Point& aside, double near) {
    double best = endless;
    for (const Crossing& crossing : body.crossings({grid.centre(cell) + aside, outwards, -1, 2})) {
      if (crossing.sign < 0 && std::abs(crossing.at - near) < std::abs(best - near)) best = crossing.at;
    }
    return best;
  };
  const double exit = exit_near({}, 0.5);
  if (exit == endless) return 1;
  double squared = 1;
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    if (axis == face / 2) continue;
    // At an edge, only the side with the smaller slope belongs to this part of the surface.
    const auto rise = [&](double side) {
      return std::abs(exit_near(side * offset * grid.spacing * unit(axis), exit) - exit);
    };
    if (const double min = std::min(rise(-1), rise(1)); min != endless) squared += std::pow(min / offset, 2);
  }
  return 1 / std::sqrt(squared);
}

double volume_along(const BodyInstance& body, const Grid& grid, int axis) {
  const Box box = body.cells(grid, 0);
  double volume = 0;
  gpu::for_each_cell(box.with_range(axis, 0, 1), [&](const Index& cell) {
    int winding = 0;
    double last = 0;
    for (const Crossing& crossing : body.crossings({grid.centre(cell), grid.spacing * unit(axis)})) {
      const double at = std::clamp(crossing.at, -0.5, grid.cells[axis] - 0.5);
      if (winding != 0) volume += at - last;
      winding += crossing.sign;
      last = at;
    }
  });
  return volume;
}

}  // namespace slipstream::geometry
