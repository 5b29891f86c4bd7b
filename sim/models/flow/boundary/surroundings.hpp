// Tells what surrounds a cell: solids, cut links and the faces of the box. All indices are on the grid's
// axes.
#pragma once

#include "sim/models/flow/boundary/image_marks.hpp"
#include "sim/models/flow/lbm/lattice.hpp"

namespace slipstream::flow {

inline Index moved(const Index& cell, const Index& step) {
  return {cell[0] + step[0], cell[1] + step[1], cell[2] + step[2]};
}

inline Index axis_step(int axis, int sign) {
  Index step{};
  step[axis] = sign;
  return step;
}

inline Point to_point(const Index& step) {
  return {1.0 * step[0], 1.0 * step[1], 1.0 * step[2]};
}

inline constexpr int samples_a_side = 610;

/// Returns one of the evenly spread points of a square around `middle`, which is normal to `axis` and as
/// large as a cell's side. They form a Fibonacci lattice.
inline Point sample_of_side(const engine::Grid& grid, Point middle, int axis, int number) {
  constexpr int stride = 377;
  middle[(axis + 1) % grid.dimensions] += ((number + 0.5) / samples_a_side - 0.5) * grid.spacing;
  if (grid.dimensions == 3)
    middle[(axis + 2) % 3] +=
        ((number * stride % samples_a_side + 0.5) / samples_a_side - 0.5) * grid.spacing;
  return middle;
}

/// The boundaries that a link crosses. It crosses two on an edge of the box.
using Crossed = boost::container::small_vector<const Boundary*, 2>;

struct Surroundings {
  explicit Surroundings(const Problem& given)
      : problem(given),
        voxels(given.bodies, given.space(), given.whole().space()),
        cuts(given.has_lone_image()
                 ? geometry::cut_image_links(voxels, upstream_steps(given), tabulated_layers(given))
                 : geometry::cut_links(voxels, upstream_steps(given))) {}

  /// Returns the number of the lattice direction whose population arrives from the neighbour at `step`.
  int direction_from(const Index& step) const {
    const Index stored = problem.layout.to_storage(step);
    return (1 - stored[0]) + 3 * (1 - stored[1]) + 9 * (1 - stored[2]);
  }
  /// Returns null unless a body cuts the link to the neighbour at `step`.
  const geometry::Cut* cut(const Index& cell, const Index& step) const {
    return cuts.cut_of(cuts.find(cell), direction_from(step));
  }
  const Boundary& boundary_at(int face, const Index& cell) const {
    return problem.boundary_at(face, problem.grid.centre(cell));
  }
  /// Returns the boundary that a step along one axis meets, or null if it stays inside or is periodic.
  const Boundary* boundary_beyond(const Index& cell, int axis, int sign) const {
    const int next = cell[axis] + sign;
    if ((next >= 0 && next < problem.grid.cells[axis]) || voxels.space().periodic[axis]) return nullptr;
    return &boundary_at(2 * axis + (sign > 0 ? 1 : 0), cell);
  }
  /// Returns the area between a cell's side across `axis` and the modelled bodies beside it. It is negative
  /// where they cut into the cell. With it, a passage has its true area wherever its walls lie within the
  /// cells.
  double overhang(const Index& cell, int axis) const {
    double area = 0;
    for (int face = 0; face < 2 * problem.grid.dimensions; ++face) {
      const geometry::Cut* wall =
          face / 2 == axis ? nullptr : cut(cell, axis_step(face / 2, face % 2 * 2 - 1));
      if (wall == nullptr || !problem.treatments[body_of(*wall)].is_modelled) continue;
      // The links along either of the two other axes would cover the area by themselves.
      const double share =
          std::pow(wall->normal[face / 2], 2) / std::max(1 - std::pow(wall->normal[axis], 2), 0.1);
      area += share * (wall->fraction - 0.5);
    }
    return area;
  }
  Crossed crossed_by(const Index& cell, const Index& step) const {
    Crossed crossed;
    for (int axis = 0; axis < 3; ++axis) {
      if (const Boundary* boundary = boundary_beyond(cell, axis, step[axis])) crossed.push_back(boundary);
    }
    return crossed;
  }
  int body_of(const geometry::Cut& link) const { return voxels.instances()[link.instance].number; }
  /// A link that crosses a periodic face meets the body at the opposite end of the box. Returns the index
  /// that its cell has when seen from there.
  Index image_of(Index cell, const Index& step, const geometry::Cut& link) const {
    const Index& cells = problem.grid.cells;
    for (int axis = 0; axis < problem.grid.dimensions; ++axis) {
      const bool leaves = cell[axis] + step[axis] < 0 || cell[axis] + step[axis] == cells[axis];
      if (leaves && link.fraction >= 0.5 && voxels.space().periodic[axis])
        cell[axis] -= step[axis] * cells[axis];
    }
    return cell;
  }
  /// Returns the velocity of a surface that spins in place and cuts a link, before its signal scales it. It
  /// is that at `offset` cells from the centre of the link's cell.
  Point spin_velocity(const Index& cell, const Index& step, const geometry::Cut& link,
                      const Point& offset = {}) const {
    const Point point = problem.grid.centre(image_of(cell, step, link)) + problem.grid.spacing * offset;
    return problem.spins[body_of(link)].value().movement.spin_velocity(
        point - voxels.instances()[link.instance].shift);
  }

  const Problem& problem;
  geometry::Voxels voxels;
  /// Its direction n is the step to the cell from which the lattice's population n arrives.
  geometry::Links cuts;

 private:
  static std::vector<Index> upstream_steps(const Problem& problem) {
    std::vector<Index> steps(neighbours);
    for (int number = 0; number < neighbours; ++number) {
      if (in_lattice(problem.grid.dimensions, neighbour(number)))
        steps[number] = problem.layout.to_grid(neighbour(neighbours - 1 - number));
    }
    return steps;
  }
};

}  // namespace slipstream::flow
