// Interpolated bounce-back, which recomputes the cells beside bodies after each step, and the forces on the
// bodies. The bulk step treats solid cells as fluid. The values that it leaves in them are meaningless, and
// nothing here reads them.
#pragma once

#include "sim/models/flow/lbm/step.hpp"

namespace slipstream::flow {

struct BoundaryCell {
  Index cell{};
  std::uint32_t cut = 0;    ///< A bit for each direction that would bring a population from behind a surface.
  std::uint32_t first = 0;  ///< The index of the cell's first fraction. The rest follow by direction.
};

template <int Dimensions, class Real>
struct BodyLinks {
  Step<Dimensions, Real> step;
  const BoundaryCell* cells = nullptr;
  const float* fractions = nullptr;  ///< The distance q to the surface, as a fraction of each cut link.
  /// Interpolation leaks a little mass, which makes the pressure drift if there is no outlet. If this is set,
  /// each cell adds its lost mass back.
  bool keeps_mass = false;

  SLIPSTREAM_PORTABLE Moments<Real> moments(const Index& index) const {
    const auto is_outside = [&](int axis) { return index[axis] < 0 || index[axis] >= step.walls.size[axis]; };
    if (is_outside(0) || is_outside(1) || is_outside(2)) return moments_beyond(index);
    Moments<Real> m;
    for_each_moment<Dimensions>([&](int k) { m[k] = step.in(index, k); });
    return m;
  }

  SLIPSTREAM_PORTABLE_CALL Moments<Real> moments_beyond(Index index) const {
    const Walls<Real>& walls = step.walls;
    const Index source{walls.source(0, index[0]), walls.source(1, index[1]), walls.source_plane(index[2])};
    Moments<Real> m;
    if (source[0] >= 0 && source[1] >= 0)
      for_each_moment<Dimensions>([&](int k) { m[k] = step.in(source, k); });
    walls.extend(m, walls.beyond(0, index[0]) | walls.beyond(1, index[1]) | walls.beyond(2, index[2]));
    return m;
  }

  template <class C>
  SLIPSTREAM_PORTABLE Real population(C /*direction*/, const Moments<Real>& m) const {
    return flow::population<C>(m, step.to_third_order());
  }

  /// Calls `visit(Direction, Real)` with each population that arrives at a cell whose moments are `own`. Cut
  /// links use the interpolation of Bouzidi, Firdaouss and Lallemand (2001); see docs/theory/flow-method.md.
  template <class Visit>
  SLIPSTREAM_PORTABLE void for_each_arrival(const BoundaryCell& linked, const Moments<Real>& own,
                                            const Visit& visit) const {
    const Index& at = linked.cell;
    std::array<Real, neighbours> streamed{};
    for_each_direction<Dimensions>([&](auto c) {
      if ((linked.cut >> c.number & 1) != 0) return;
      streamed[c.number] = population(c, moments({at[0] - c.x, at[1] - c.y, at[2] - c.z}));
    });
    const float* fraction = fractions + linked.first;
    for_each_direction<Dimensions>([&](auto c) {
      using C = decltype(c);
      Real arriving = streamed[C::number];
      if ((linked.cut >> C::number & 1) != 0) {
        const Real leaving = population(typename C::Opposite{}, own);
        const Real twice = 2 * *fraction++;
        arriving = twice < 1 ? leaving + (1 - twice) * (streamed[C::Opposite::number] - leaving)
                             : leaving + (1 - gpu::fast_reciprocal(twice)) * (population(c, own) - leaving);
      }
      visit(c, arriving);
    });
  }
};

/// Recomputes one boundary cell. The first component of the launch index selects it from `links.cells`.
template <int Dimensions, class Real>
struct InterpolatedBounceBack {
  BodyLinks<Dimensions, Real> links;

  SLIPSTREAM_PORTABLE void operator()(const Index& number) const {
    const Step<Dimensions, Real>& step = links.step;
    const BoundaryCell linked = links.cells[number[0]];
    const Index& cell = linked.cell;
    const Moments<Real> own = links.moments(cell);
    Moments<Real> sums;
    Real leak = 0;
    links.for_each_arrival(linked, own, [&](auto c, Real arriving) {
      using C = decltype(c);
      add_population<C>(sums, arriving);
      if ((linked.cut >> C::number & 1) != 0)
        leak += links.population(typename C::Opposite{}, own) - arriving;
    });
    if (links.keeps_mass) sums[mass] += leak;
    const unsigned touched =
        step.walls.beside(0, cell[0]) | step.walls.beside(1, cell[1]) | step.walls.beside(2, cell[2]);
    step.walls.template bounce<Dimensions>(
        sums, touched, cell, [&](auto c) { return links.population(c, own); }, linked.cut);
    const Moments<Real> result = collide<Dimensions>(sums, step.collision, step.relaxation.varies(),
                                                     [&] { return step.relaxation.at(cell); });
    for_each_moment<Dimensions>([&](int k) { step.out(cell, k) = result[k]; });
    if (step.stability.suspect(result)) step.inspect(cell, 0);
  }
};

/// The links of one boundary cell that one body cuts.
struct ForceLink {
  std::uint32_t cell = 0;  ///< An index into BodyLinks::cells.
  std::uint32_t links = 0;
  /// The lever arm from the body's reference centre to the cell, in cells on the grid's axes.
  std::array<float, 3> arm{};
};

/// Both vectors are in lattice units, on the grid's axes.
struct ForceAndMoment {
  std::array<double, 3> force{};
  std::array<double, 3> moment{};

  SLIPSTREAM_PORTABLE void add(const ForceAndMoment& other) {
    for (int axis = 0; axis < 3; ++axis) {
      force[axis] += other.force[axis];
      moment[axis] += other.moment[axis];
    }
  }

  SLIPSTREAM_PORTABLE static ForceAndMoment of(const std::array<double, 3>& force,
                                               const std::array<float, 3>& arm) {
    return {force,
            {arm[1] * force[2] - arm[2] * force[1], arm[2] * force[0] - arm[0] * force[2],
             arm[0] * force[1] - arm[1] * force[0]}};
  }
};

/// Sums F = -c (arriving + leaving) over a body's cut links for the next step. Each call does one ForceLink.
template <int Dimensions, class Real>
struct MeasureForce {
  using Partial = ForceAndMoment;
  static constexpr bool is_large = true;

  BodyLinks<Dimensions, Real> links;
  const ForceLink* force_links = nullptr;
  const std::uint32_t* plane_starts = nullptr;  ///< Each slab plane's first index in `force_links`.
  Index storage_axes{};                         ///< The storage axis for each of the grid's axes.

  SLIPSTREAM_PORTABLE ForceAndMoment operator()(const Index& at) const {
    const std::uint32_t* start = plane_starts + (at[2] - links.step.walls.first_plane);
    if (start[0] + at[0] >= start[1]) return {};
    const ForceLink link = force_links[start[0] + at[0]];
    const BoundaryCell linked = links.cells[link.cell];
    const Moments<Real> own = links.moments(linked.cell);
    std::array<double, 3> force{};
    links.for_each_arrival(linked, own, [&](auto c, Real arriving) {
      using C = decltype(c);
      if ((link.links >> C::number & 1) == 0) return;
      const double exchanged = static_cast<double>(arriving) + links.population(typename C::Opposite{}, own);
      add<-C::x>(force[0], exchanged);
      add<-C::y>(force[1], exchanged);
      add<-C::z>(force[2], exchanged);
    });
    return ForceAndMoment::of({force[storage_axes[0]], force[storage_axes[1]], force[storage_axes[2]]},
                              link.arm);
  }
};

}  // namespace slipstream::flow
