// Measures the load on one moving body, for the step that starts from a state.
#pragma once

#include "sim/models/flow/diagnostics/facet_kernels.hpp"
#include "sim/models/flow/motion/cuts.hpp"

namespace slipstream::flow {

/// What one cell's links do to the body, in lattice units and on the grid's axes.
struct CellLoad {
  Vector force{};
  Vector moment{};  ///< It is about the pose's centre.
  Vector area{};    ///< See Facet::area.
  double mass = 0;
};

template <int Dimensions, class Real>
struct MoverLoads {
  MovingLinks<Dimensions, Real> links;
  const SweptCell* cells = nullptr;
  int body = 0;
  Index storage_axes{};  ///< The storage axis for each of the grid's axes.
  Vector buoyancy{};     ///< The hydrostatic pressure's force on a cell of the body.

  /// The momentum exchange is that of Wen and others (2014), which does not depend on the observer.
  SLIPSTREAM_PORTABLE_CALL CellLoad of(int number) const {
    const LinkRules<Dimensions, Real>& rules = links.rules;
    const BoundaryCell at = links.boundary_of(cells[number]);
    const unsigned mark = rules.step.stability.marks(at.cell, 0);
    CellLoad load;
    if ((mark & at_mover_marks) == 0) return load;
    const Vector3<Real> arm = links.movers.arm(body, at.cell);
    const auto push = [&](const Vector& f, const Vector3<Real>& place) {
      const Vector r = on_grid(place);
      for (int axis = 0; axis < 3; ++axis) {
        load.force[axis] += f[axis];
        load.moment[axis] += r[(axis + 1) % 3] * f[(axis + 2) % 3] - r[(axis + 2) % 3] * f[(axis + 1) % 3];
      }
    };
    const double filled = std::fmin(std::fmax(0.5 - links.movers.distance(body, arm), 0.0), 1.0);
    push({filled * buoyancy[0], filled * buoyancy[1], filled * buoyancy[2]}, arm);
    if ((mark & is_covered_cell) != 0) return load;

    MovingCuts<Real> cuts;
    links.cut(links.movers, at.cell, links.open_directions(at), links.from_covered(at.cell), cuts);
    if (cuts.mask == 0) return load;
    const Neighbourhood<Dimensions, Real> around = rules.around(at);
    Arrivals<Real> arrivals{around.own(), around.stream(rules.reflections(at), rules.step.to_third_order())};
    links.bounce(at, cuts, arrivals);
    Populations<Real> leaving{};
    for_each_direction<Dimensions>([&](auto c) {
      leaving[c.number] = rules.population(typename decltype(c)::Opposite{}, arrivals.own);
    });
    for (int direction = 0; direction < neighbours; ++direction) {
      if ((cuts.mask >> direction & 1) == 0 || cuts.bodies[direction] != body) continue;
      const Vector3<Real> way = links.way_back(at.cell, direction);
      const Vector3<Real> place = arm + way * cuts.fractions[direction];
      const Real arriving = arrivals.populations[direction];
      push(on_grid(way * (arriving + leaving[direction]) +
                   links.movers.pose(body).velocity_at(place) * (arriving - leaving[direction])),
           place);
      for (int axis = 0; axis < 3; ++axis)
        load.area[axis] -= 6 * weight(Dimensions, neighbour(direction)) * on_grid(way)[axis];
    }
    load.mass = arrivals.own[mass];
    return load;
  }

 private:
  SLIPSTREAM_PORTABLE Vector on_grid(const Vector3<Real>& stored) const {
    const auto pick = [&](int axis) { return axis == 0 ? stored.x : axis == 1 ? stored.y : stored.z; };
    return {pick(storage_axes[0]), pick(storage_axes[1]), pick(storage_axes[2])};
  }
};

/// It visits whole planes. The list of swept cells grows with the run's length, so a sum in that order would
/// round differently when a run is extended. The sums are in the subgrid's own units.
template <int Dimensions, class Real>
struct SumMoverLoads {
  using Partial = BodySums;
  static constexpr bool is_large = true;

  MoverLoads<Dimensions, Real> loads;
  const int* plane_starts = nullptr;
  int first_plane = 0;

  SLIPSTREAM_PORTABLE BodySums operator()(const Index& cell) const {
    const gpu::View<const std::uint8_t>& marks = loads.links.rules.step.stability.marks;
    if ((marks(cell, 0) & at_mover_marks) == 0) return {};
    int low = plane_starts[cell[2] - first_plane];
    int high = plane_starts[cell[2] - first_plane + 1];
    while (high - low > 1) {
      const int middle = low + (high - low) / 2;
      (marks.offset(loads.cells[middle].cell) <= marks.offset(cell) ? low : high) = middle;
    }
    const CellLoad load = loads.of(low);
    return {load.force, load.moment, {0, 0, 0}, 0};
  }
};

/// What a surface stream takes from each swept cell.
struct WettedCell {
  Vector force{};
  Vector area{};
  double mass = 0;
};

/// The first launch index selects a swept cell.
template <int Dimensions, class Real>
struct StoreMoverLoads {
  MoverLoads<Dimensions, Real> loads;
  WettedCell* values = nullptr;
  int first = 0;  ///< The cell that `values` starts with.

  SLIPSTREAM_PORTABLE void operator()(const Index& number) const {
    const CellLoad load = loads.of(number[0]);
    values[number[0] - first] = {load.force, load.area, load.mass};
  }
};

}  // namespace slipstream::flow
