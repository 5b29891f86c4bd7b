// The rules for the links that meet a boundary. After each bulk step, they recompute the cells that have such
// links. Each rule reads only the cell and its neighbours, at the old time. docs/theory/flow-method.md gives
// the equations. The values that the bulk step leaves in solid cells are meaningless, and nothing here reads
// them.
#pragma once

#include "sim/models/flow/lbm/step.hpp"

namespace slipstream::flow {

enum class Rule : std::uint8_t {
  body,   ///< Interpolated bounce-back.
  wall,   ///< Half-way bounce-back, at a wall or an inlet.
  slip,   ///< The population comes from a mirror image of the nearest cell inside the box.
  outlet  ///< The population comes from a copy of that cell, with another density.
};

template <class Real>
struct Link {
  Real wall_momentum = 0;  ///< 6 w c.u for the wall's velocity u, before the patch's signal scales it.
  float fraction = 0.5F;   ///< The distance q to the boundary, as a fraction of the link.
  std::uint8_t patch = 0;  ///< An index into Walls::values.
  std::uint8_t port = 0;   ///< The boundary towards whose flow rate the link counts.
  Rule rule = Rule::wall;
  std::uint8_t mirrored : 3 = 0;  ///< A bit for each axis along which the link crosses a slip wall.
  /// On an edge of the box, a link can gain momentum from two faces. The next entry then holds the second
  /// part.
  std::uint8_t continues : 1 = 0;
};

struct BoundaryCell {
  Index cell{};
  // These masks have a bit for each direction whose population arrives by a rule, and not by streaming.
  std::uint32_t copied = 0;
  std::uint32_t bounced = 0;
  std::uint32_t first =
      0;  ///< The cell's first link. The copied links come first, and each kind by direction.
  std::int16_t outlet = -1;  ///< The patch whose outlet may absorb sound here, if any.
  std::int16_t outlet_face = 0;
};

/// The populations that reach a cell in one step.
template <class Real>
struct Arrivals {
  Moments<Real> own;  ///< The cell's moments before the step.
  std::array<Real, neighbours> populations{};
  Moments<Real> sums{};
  std::uint32_t from_outlets = 0;
};

template <int Dimensions, class Real>
struct LinkRules {
  Step<Dimensions, Real> step;
  const BoundaryCell* cells = nullptr;
  const Link<Real>* links = nullptr;

  template <class C>
  SLIPSTREAM_PORTABLE Real population(C /*direction*/, const Moments<Real>& m) const {
    return flow::population<C>(m, step.to_third_order());
  }

  /// Returns the neighbour from which direction `c` arrives. It stays on this side of a face that is not
  /// periodic.
  SLIPSTREAM_PORTABLE Index upstream(const Index& cell, const Index& c) const {
    const Walls<Real>& walls = step.walls;
    const auto along = [&](int axis) {
      const int next = cell[axis] - c[axis];
      if (c[axis] == 0 || walls.beyond(axis, next) != 0) return cell[axis];
      if (axis == 2) return next;  // The view or its ghost planes wrap along z.
      return next < 0 ? walls.size[axis] - 1 : next == walls.size[axis] ? 0 : next;
    };
    return {along(0), along(1), along(2)};
  }

  SLIPSTREAM_PORTABLE Arrivals<Real> arrive(const BoundaryCell& at) const {
    Arrivals<Real> arrivals{moments(at.cell)};
    const Link<Real>* link = links + at.first;
    stream_and_copy(at, link, arrivals);
    const Real leak = bounce(at, link, arrivals);
    for_each_direction<Dimensions>(
        [&](auto c) { add_population<decltype(c)>(arrivals.sums, arrivals.populations[c.number]); });
    arrivals.sums[mass] += leak;
    if (at.outlet >= 0) absorb(at, arrivals);
    return arrivals;
  }

 private:
  SLIPSTREAM_PORTABLE Moments<Real> moments(const Index& cell) const {
    Moments<Real> m;
    const Real* first = &step.in(cell, 0);
    for_each_moment<Dimensions>([&](int k) { m[k] = first[k * step.in.strides.component]; });
    return m;
  }

  SLIPSTREAM_PORTABLE void stream_and_copy(const BoundaryCell& at, const Link<Real>*& link,
                                           Arrivals<Real>& arrivals) const {
    for_each_direction<Dimensions>([&](auto c) {
      using C = decltype(c);
      if ((at.bounced >> C::number & 1) != 0) return;
      Moments<Real> m = moments(upstream(at.cell, {C::x, C::y, C::z}));
      if (C::number != C::Opposite::number && (at.copied >> C::number & 1) != 0) {
        const Link<Real> copy = *link++;
        if (C::x != 0 && (copy.mirrored & 1) != 0) mirror(m, 0);
        if (C::y != 0 && (copy.mirrored & 2) != 0) mirror(m, 1);
        if (C::z != 0 && (copy.mirrored & 4) != 0) mirror(m, 2);
        if (copy.rule == Rule::outlet) {
          // This holds the outlet's pressure on the face.
          m[mass] +=
              2 * (step.walls.values[copy.patch].value - (at.outlet >= 0 ? arrivals.own[mass] : m[mass]));
          arrivals.from_outlets |= 1U << C::number;
        }
      }
      arrivals.populations[C::number] = population(c, m);
    });
  }

  /// Bodies use the interpolation of Bouzidi, Firdaouss and Lallemand (2001). Returns the mass that it has
  /// lost.
  SLIPSTREAM_PORTABLE Real bounce(const BoundaryCell& at, const Link<Real>*& link,
                                  Arrivals<Real>& arrivals) const {
    Real leak = 0;
    for_each_direction<Dimensions>([&](auto c) {
      using C = decltype(c);
      if (C::number == C::Opposite::number || (at.bounced >> C::number & 1) == 0) return;
      const Real leaving = population(typename C::Opposite{}, arrivals.own);
      Real arriving = leaving;
      if (link->rule == Rule::body) {
        const Real twice = 2 * link++->fraction;
        arriving += twice < 1 ? (1 - twice) * (arrivals.populations[C::Opposite::number] - leaving)
                              : (1 - gpu::fast_reciprocal(twice)) * (population(c, arrivals.own) - leaving);
        leak += leaving - arriving;
      } else {
        for (bool continues = true; continues; continues = link++->continues != 0)
          arriving += step.walls.values[link->patch].value * link->wall_momentum;
      }
      arrivals.populations[C::number] = arriving;
    });
    return leak;
  }

  /// Changes the density beyond an outlet, so that sound and eddies leave as if the passage went on for
  /// `length`.
  SLIPSTREAM_PORTABLE void absorb(const BoundaryCell& at, Arrivals<Real>& arrivals) const {
    const PatchValues<Real> outlet = step.walls.values[at.outlet];
    const int axis = at.outlet_face / 2;
    const auto outwards = [&](const Moments<Real>& m) {
      const Real along = axis == 0 ? m[jx] : axis == 1 ? m[jy] : m[jz];
      return at.outlet_face % 2 == 0 ? -along : along;
    };
    Real weights = 0;
    Real divergence = 0;  // That of the velocity along the face.
    Real ripple = 0;      // Minus the Laplacian of the density along the face.
    for_each_direction<Dimensions>([&](auto c) {
      using C = decltype(c);
      if ((arrivals.from_outlets >> C::number & 1) != 0) weights += Real(C::weight);
      if constexpr (length_squared(neighbour(C::number)) == 1) {
        constexpr Moment j = C::x != 0 ? jx : C::y != 0 ? jy : jz;
        constexpr int along = C::x != 0 ? 0 : C::y != 0 ? 1 : 2;
        if (along == axis || ((at.copied | at.bounced) >> C::number & 1) != 0) return;
        const Index beside = upstream(at.cell, {C::x, C::y, C::z});
        add<-(C::x + C::y + C::z)>(divergence, (arrivals.own[j] + step.in(beside, j)) / 2);
        ripple += arrivals.own[mass] - step.in(beside, mass);
      }
    });
    const Real speed = outwards(arrivals.own);
    const Real impedance = speed + gpu::fast_sqrt(Real(1.0 / 3) + speed * speed);
    // The copy lacks the velocity's change across the face, which by continuity is minus the divergence.
    const Real continuity = 3 * divergence;
    const Real gain = weights * (1 + impedance);
    const Real incoming = impedance * (arrivals.sums[mass] - arrivals.own[mass]) -
                          (outwards(arrivals.sums) - speed) + gain * continuity +
                          outlet.convection * divergence + outlet.acceleration + outlet.smoothing * ripple;
    // Fluid that flows back in must first be accelerated from rest, or it would feed a growing jet.
    const Real suction = speed < 0 ? outlet.backflow * speed * speed : 0;
    const Real change = continuity - (6 * outlet.length * incoming + 2 * suction) *
                                         gpu::fast_reciprocal(6 * outlet.length * gain + 1);
    for_each_direction<Dimensions>([&](auto c) {
      using C = decltype(c);
      if ((arrivals.from_outlets >> C::number & 1) == 0) return;
      arrivals.populations[C::number] += Real(C::weight) * change;
      add_population<C>(arrivals.sums, Real(C::weight) * change);
    });
  }
};

/// Recomputes one boundary cell. The first component of the launch index selects it from `rules.cells`.
template <int Dimensions, class Real>
struct ApplyLinkRules {
  LinkRules<Dimensions, Real> rules;

  SLIPSTREAM_PORTABLE_KERNEL void operator()(const Index& number) const {
    const Step<Dimensions, Real>& step = rules.step;
    const BoundaryCell at = rules.cells[number[0]];
    const Moments<Real> result =
        collide<Dimensions>(rules.arrive(at).sums, step.collision, step.relaxation.varies(),
                            [&] { return step.relaxation.at(at.cell); });
    for_each_moment<Dimensions>([&](int k) { step.out(at.cell, k) = result[k]; });
    if (step.stability.suspect(result)) step.inspect(at.cell, 0);
  }
};

}  // namespace slipstream::flow
