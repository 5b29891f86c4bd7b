// The sparse kernel, which recomputes the cells that the bulk kernel gets wrong because it ignores bodies and
// patches.
//
// After a single step, those are the boundary cells. After a pass, they are also the cells one link away. The
// pass leaves its input as it is, so this kernel first repeats the first step for a shell of cells, into a
// list. It then makes the second step from that list.
#pragma once

#include "sim/models/flow/boundary/extra_rules.hpp"

namespace slipstream::flow {

/// The state between the two steps of a pass, for the cells within two links of a boundary cell. It is laid
/// out like a plane of the state.
template <class Real>
struct Shell {
  Real* moments = nullptr;
  int stride = 0;
  /// For each direction, and each cell that the second step recomputes, the source's position in `moments`.
  const std::uint32_t* sources = nullptr;
  std::size_t pitch = 0;
};

/// Consecutive entries of a list of cells.
struct CellRange {
  int first = 0;
  int count = 0;
  /// The position of the list's entry 0: in the shell for a first step, and among its sources for a second.
  int position = 0;
};

enum class Recompute { single_step, first_of_pass, second_of_pass };

/// The first launch index counts through the boundary cells, and then through the plain cells.
template <int Dimensions, class Real>
struct RecomputedCells {
  LinkRules<Dimensions, Real> rules;
  CellRange boundary;  ///< These are entries of `rules.cells`.
  // The rest is for passes. A plain cell has no link rules, and must get the very bits of the bulk kernel.
  Recompute stage = Recompute::single_step;
  const Index* plain_cells = nullptr;
  CellRange plain{};
  Shell<Real> shell{};

  Box range() const { return {{}, {boundary.count + plain.count, 1, 1}}; }
};

/// Turns the populations that have arrived in a cell into its next state.
template <bool HasExtras, int Dimensions, class Real>
SLIPSTREAM_PORTABLE Moments<Real> collide_arrivals(const LinkRules<Dimensions, Real>& rules,
                                                   const Index& cell, const Arrivals<Real>& arrivals) {
  const Step<Dimensions, Real>& step = rules.step;
  Collision<Real> collision = step.collision;
  if constexpr (HasExtras) collision.eddy *= arrivals.eddy_share;
  Moments<Real> result = collide<Dimensions>(arrivals.sums, collision, step.relaxation.varies(), [&] {
    return HasExtras ? step.relaxation.at(cell) + 3 * arrivals.added_viscosity : step.relaxation.at(cell);
  });
  if (step.buoyancy.acts())
    step.buoyancy.template push<Dimensions>(result, step.buoyancy.temperature(cell, 0));
  if constexpr (HasExtras) {
    if (const ZoneForce* zone = rules.zones.find(cell)) zone->accelerate(result, step.force_at(cell));
  }
  return result;
}

/// ExtraRules need many registers, so a case without them gets a kernel of its own.
template <int Dimensions, class Real, bool HasExtras>
struct RecomputeCells {
  static constexpr bool is_gather = sizeof(Real) == sizeof(float) && !HasExtras;

  RecomputedCells<Dimensions, Real> cells;

  SLIPSTREAM_PORTABLE_KERNEL void operator()(const Index& number) const {
    constexpr bool in_passes = has_passes<Dimensions, Real>;
    const auto& [rules, boundary, stage, plain_cells, plain, shell] = cells;
    const Step<Dimensions, Real>& step = rules.step;
    const bool is_plain = in_passes && number[0] >= boundary.count;
    const int entry = is_plain ? plain.first + number[0] - boundary.count : boundary.first + number[0];
    const int position = (is_plain ? plain.position : boundary.position) + entry;
    const BoundaryCell at = is_plain ? BoundaryCell{plain_cells[entry]} : rules.cells[entry];
    if (HasExtras && rules.has_movers && step.stability.has_mark(at.cell, at_mover_marks)) return;
    const Neighbourhood<Dimensions, Real> around =
        in_passes && stage == Recompute::second_of_pass
            ? Neighbourhood<Dimensions, Real>(shell.moments, shell.stride, shell.sources + position,
                                              shell.pitch)
            : rules.around(at);

    const Reflections reflections = is_plain ? Reflections{crossing<0>(step.walls.symmetry_faces, at.cell),
                                                           crossing<1>(step.walls.symmetry_faces, at.cell),
                                                           crossing<2>(step.walls.symmetry_faces, at.cell)}
                                             : rules.reflections(at);
    Arrivals<Real> arrivals{around.own(), around.stream(reflections, step.to_third_order())};
    if (is_plain) {
      sum_as_bulk(at.cell, arrivals);
    } else if constexpr (HasExtras) {
      rules.apply(at, around, ExtraRules<Dimensions, Real>{rules, static_cast<std::size_t>(entry)}, arrivals);
    } else {
      rules.apply(at, around, PlainRules{}, arrivals);
    }
    Moments<Real> result = collide_arrivals<HasExtras>(rules, at.cell, arrivals);

    const bool is_first = in_passes && stage == Recompute::first_of_pass;
    // The bulk kernel records the first step of plain cells, and a neighbour that of the ghost planes.
    const bool records =
        !is_first || (!is_plain && at.cell[2] >= step.first_plane && at.cell[2] < step.end_plane);
    if (step.stability.suspect(result)) step.stability.amend(result, around.own(), at.cell, records);
    is_first ? store_moments<Dimensions>(result, shell.moments, shell.stride, position)
             : store_moments<Dimensions>(result, step.out, at.cell);
  }

 private:
  /// Returns the directions that reach a cell through those of an axis's faces that are among `faces`.
  template <int Axis>
  SLIPSTREAM_PORTABLE std::uint32_t crossing(unsigned faces, const Index& cell) const {
    constexpr std::uint32_t low = directions_through(2 * Axis);
    constexpr std::uint32_t high = directions_through(2 * Axis + 1);
    const unsigned beside =
        (engine::faces_beside(cells.rules.step.walls.size, Axis, cell[Axis]) & faces) >> (2 * Axis);
    return ((beside & 1) != 0 ? low : 0) | ((beside & 2) != 0 ? high : 0);
  }

  SLIPSTREAM_PORTABLE void sum_as_bulk(const Index& cell, Arrivals<Real>& arrivals) const {
    const Walls<Real>& walls = cells.rules.step.walls;
    const std::uint32_t blocked =
        crossing<0>(walls.faces, cell) | crossing<1>(walls.faces, cell) | crossing<2>(walls.faces, cell);
    const auto arriving = [&](auto c) {
      return (blocked >> c.number & 1) != 0 ? Real(0) : arrivals.populations[c.number];
    };
    arrivals.sums = start_sums<Dimensions>(gather<Dimensions, 2, 1, Real>(arriving), arriving);
    if (blocked != 0) {
      walls.template bounce<Dimensions>(
          arrivals.sums, walls.beside(0, cell[0]) | walls.beside(1, cell[1]) | walls.beside(2, cell[2]),
          [&] { return cell; }, [&](auto c) { return cells.rules.population(c, arrivals.own); });
    }
    add_layer<Dimensions, 2, -1>(arrivals.sums, gather<Dimensions, 2, -1, Real>(arriving));
  }
};

}  // namespace slipstream::flow
