// The kernels that mark where the moving bodies are, and recompute the cells there. The first launch index
// selects a swept cell.
#pragma once

#include "sim/models/flow/boundary/recompute.hpp"
#include "sim/models/flow/motion/cuts.hpp"

namespace slipstream::flow {

/// Sets the marks for the step that starts from a state. They follow from that step's number alone.
template <int Dimensions, class Real>
struct PlaceMovers {
  Movers<Dimensions, Real> movers;
  const SweptCell* cells = nullptr;
  gpu::View<std::uint8_t> marks;
  int planes = 0;  ///< Those of the whole subgrid.

  SLIPSTREAM_PORTABLE_KERNEL void operator()(const Index& number) const {
    const Index cell = cells[number[0]].cell;
    // A ghost plane must get the very marks of the plane that it stands for.
    const auto nearest = movers.nearest({cell[0], cell[1], (cell[2] + planes) % planes});
    const int mark = nearest.covers()                                ? is_covered_cell
                     : nearest.distance < Real(movers.near_distance) ? is_near_mover_cell
                                                                     : 0;
    marks(cell, 0) = static_cast<std::uint8_t>((marks(cell, 0) & ~at_mover_marks) | mark);
  }
};

/// A cell's debt is the mass that the interpolation and the refilling have taken from it. Paying that back
/// at once would make the forces noisy. The sum of the masses and debts of all cells is constant.
template <int Dimensions, class Real>
struct StepSweptCells {
  MovingLinks<Dimensions, Real> links;
  const SweptCell* cells = nullptr;
  gpu::View<Real> debts;

  SLIPSTREAM_PORTABLE_KERNEL void operator()(const Index& number) const {
    const Step<Dimensions, Real>& step = links.rules.step;
    const SweptCell swept = cells[number[0]];
    const unsigned mark = step.stability.marks(swept.cell, 0);
    Real& debt = debts(swept.cell, 0);
    if ((mark & is_covered_cell) != 0) {
      keep_covered(links.boundary_of(swept), debt);
    } else if ((mark & is_near_mover_cell) != 0) {
      recompute(swept, debt);
    } else if (debt != 0) {
      step.out(swept.cell, mass) += repay(debt);
    }
  }

 private:
  SLIPSTREAM_PORTABLE static Real repay(Real& debt) {
    const Real payment = std::abs(debt) < Real(1e-20) ? debt : debt / 16;
    debt -= payment;
    return payment;
  }

  SLIPSTREAM_PORTABLE void recompute(const SweptCell& swept, Real& debt) const {
    const LinkRules<Dimensions, Real>& rules = links.rules;
    const BoundaryCell at = links.boundary_of(swept);
    MovingCuts<Real> cuts;
    links.cut(links.movers, at.cell, links.open_directions(at), links.from_covered(at.cell), cuts);
    const Neighbourhood<Dimensions, Real> around = rules.around(at);
    Arrivals<Real> arrivals{around.own(), around.stream(rules.reflections(at), rules.step.to_third_order())};
    debt += links.bounce(at, cuts, arrivals);
    const Real payment = repay(debt);
    const auto more = [&](const BoundaryCell& cell, const auto& sources, Arrivals<Real>& changed) {
      const ExtraRules<Dimensions, Real> extra{rules, static_cast<std::size_t>(swept.entry)};
      return swept.entry >= 0 ? payment + extra(cell, sources, changed) : payment;
    };
    rules.apply(at, around, more, arrivals);
    Moments<Real> result = collide_arrivals<true>(rules, at.cell, arrivals);
    if (rules.step.stability.suspect(result)) rules.step.stability.amend(result, arrivals.own, at.cell);
    store_moments<Dimensions>(result, rules.step.out, at.cell);
  }

  /// A covered cell moves with the body and keeps its mass. If the next step finds it uncovered, it gets its
  /// neighbours' mean density.
  SLIPSTREAM_PORTABLE void keep_covered(const BoundaryCell& at, Real& debt) const {
    const Step<Dimensions, Real>& step = links.rules.step;
    const Movers<Dimensions, Real> next = links.movers.next_step();
    const auto nearest = next.nearest(at.cell);
    const Vector3<Real> u = next.pose(nearest.body).velocity_at(next.arm(nearest.body, at.cell));
    const std::array<Real, 3>& force = step.collision.force;
    Moments<Real> m{{step.in(at.cell, mass), u.x + force[0] / 2, u.z + force[2] / 2, u.y + force[1] / 2}};
    if (!nearest.covers()) {
      const std::uint32_t open = links.open_directions(at) & ~links.from_covered(at.cell);
      MovingCuts<Real> cuts;
      links.cut(next, at.cell, open, 0, cuts);
      Real sum = 0;
      Real weights = 0;
      for_each_direction<Dimensions>([&](auto c) {
        if (((open & ~cuts.mask) >> c.number & 1) == 0) return;
        sum += Real(c.weight) * step.in(step.walls.upstream(at.cell, neighbour(c.number)), mass);
        weights += Real(c.weight);
      });
      const Real refill = weights > 0 ? sum / weights : m[mass];
      debt += m[mass] - refill;
      m[mass] = refill;
    }
    store_moments<Dimensions>(m, step.out, at.cell);
  }
};

}  // namespace slipstream::flow
