// Cuts a cell's links with the moving bodies, and bounces the populations from them.
// docs/theory/motion.md gives the equations.
#pragma once

#include "sim/models/flow/boundary/link_rules.hpp"
#include "sim/models/flow/motion/pose.hpp"

namespace slipstream::flow {

/// A cell that a moving body comes near at some time in the run, and that no fixed body covers.
struct alignas(16) SweptCell {
  Index cell{};
  int entry = -1;  ///< Its index into LinkRules::cells, if it has one.
};

/// Only the entries of the directions in `mask` have values.
template <class Real>
struct MovingCuts {
  std::uint32_t mask = 0;
  Populations<Real> fractions;
  Populations<Real> wall_momenta;  ///< 6 w c.u, which for a rigid body is the same all along the link.
  std::array<std::uint8_t, neighbours> bodies;
};

template <int Dimensions, class Real>
struct MovingLinks {
  using Vector = Vector3<Real>;

  LinkRules<Dimensions, Real> rules;
  Movers<Dimensions, Real> movers;

  SLIPSTREAM_PORTABLE BoundaryCell boundary_of(const SweptCell& swept) const {
    return swept.entry >= 0 ? rules.cells[swept.entry] : BoundaryCell{swept.cell};
  }

  /// Returns the directions that arrive from a covered cell.
  SLIPSTREAM_PORTABLE std::uint32_t from_covered(const Index& cell) const {
    std::uint32_t directions = 0;
    for_each_direction<Dimensions>([&](auto c) {
      if ((rules.step.stability.marks(rules.step.walls.upstream(cell, neighbour(c.number)), 0) &
           is_covered_cell) != 0)
        directions |= 1U << c.number;
    });
    return directions;
  }

  /// Returns the directions that a moving body may cut. A fixed wall keeps its links, and so does an outlet.
  SLIPSTREAM_PORTABLE static std::uint32_t open_directions(const BoundaryCell& at) {
    std::uint32_t all = 0;
    for_each_direction<Dimensions>([&](auto c) { all |= c.number != neighbours / 2 ? 1U << c.number : 0; });
    return all & ~at.bounced & ~(at.outlet >= 0 ? at.copied : 0);
  }

  /// Returns the way to the cell from which a direction arrives. Beyond a slip wall, that is a mirror image.
  SLIPSTREAM_PORTABLE Vector way_back(const Index& cell, int direction) const {
    const Index c = neighbour(direction);
    const auto along = [&](int axis) {
      return static_cast<Real>(rules.step.walls.beyond(axis, cell[axis] - c[axis]) != 0 ? 0 : -c[axis]);
    };
    return {along(0), along(1), along(2)};
  }

  /// Cuts the `open` links of a fluid cell. The `covered` ones must be cut, as the marks have it.
  SLIPSTREAM_PORTABLE_CALL void cut(Movers<Dimensions, Real> bodies, Index cell, std::uint32_t open,
                                    std::uint32_t covered, MovingCuts<Real>& cuts) const {
    for (int body = 0; body < bodies.count; ++body) {
      const Vector arm = bodies.arm(body, cell);
      const Real own = bodies.distance(body, arm);
      if (own >= Real(bodies.near_distance)) continue;
      const Vector velocity = bodies.pose(body).velocity_at(arm);
      for (std::uint32_t rest = open; rest != 0; rest &= rest - 1) {
        const int direction = gpu::count_bits((rest & -rest) - 1);
        const Vector way = way_back(cell, direction);
        const Real fraction = find_fraction(bodies, body, {arm, way}, own, (covered >> direction & 1) != 0);
        if (fraction > 1 || ((cuts.mask >> direction & 1) != 0 && fraction >= cuts.fractions[direction]))
          continue;
        cuts.mask |= 1U << direction;
        cuts.fractions[direction] = fraction;
        cuts.wall_momenta[direction] =
            Real(-6 * weight(Dimensions, neighbour(direction))) * way.dot(velocity);
        cuts.bodies[direction] = static_cast<std::uint8_t>(body);
      }
    }
  }

  /// Applies the rule of Yu, Mei and Shyy (2003). Returns the mass that its interpolation has lost.
  SLIPSTREAM_PORTABLE Real bounce(const BoundaryCell& at, const MovingCuts<Real>& cuts,
                                  Arrivals<Real>& arrivals) const {
    Real leak = 0;
    for_each_direction<Dimensions>([&](auto c) {
      using Opposite = typename decltype(c)::Opposite;
      if (c.number == Opposite::number || (cuts.mask >> c.number & 1) == 0) return;
      const Real leaving = rules.population(Opposite{}, arrivals.own);
      const bool is_in_gap = ((cuts.mask | at.bounced) >> Opposite::number & 1) != 0;
      const Real behind = is_in_gap ? leaving : arrivals.populations[Opposite::number];
      const Real q = cuts.fractions[c.number];
      const Real term = cuts.wall_momenta[c.number];
      arrivals.populations[c.number] =
          (q * (leaving + rules.population(c, arrivals.own)) + (1 - q) * behind + term) / (1 + q);
      leak += leaving + term - arrivals.populations[c.number];
    });
    return leak;
  }

 private:
  struct Ray {
    Vector from;
    Vector way;
  };

  /// Returns more than 1 for a link that misses the body. Four samples cannot miss a thickened blade.
  SLIPSTREAM_PORTABLE static Real find_fraction(const Movers<Dimensions, Real>& bodies, int body,
                                                const Ray& link, Real before, bool ends_covered) {
    constexpr int samples = 4;
    const auto distance_at = [&](Real share) {
      return bodies.distance(body, bodies.shapes[body].wrap(link.from + link.way * share));
    };
    // The marks decide on the far end, whatever rounding does here.
    Real last = distance_at(1);
    last = ends_covered && last < Real(0.01) ? gpu::lesser(last, Real(0)) : gpu::greater(last, Real(1e-6));
    if (last > 0 && before + last > Real(1.15) * link.way.length() + Real(0.1)) return 2;
    for (int sample = 1; sample <= samples; ++sample) {
      const Real next = sample == samples ? last : distance_at(static_cast<Real>(sample) / samples);
      if (next <= 0) return (static_cast<Real>(sample - 1) + before / (before - next)) / samples;
      before = next;
    }
    return 2;
  }
};

}  // namespace slipstream::flow
