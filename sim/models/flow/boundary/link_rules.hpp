// The rules for the links that meet a boundary. Each rule reads only the cell and its neighbours, at the old
// time. docs/theory/flow-method.md gives the equations. The values that the bulk step leaves in solid cells
// are meaningless, and nothing here uses them.
#pragma once

#include "sim/models/flow/boundary/neighbourhood.hpp"
#include "sim/models/flow/zones/force.hpp"

namespace slipstream::flow {

enum class Rule : std::uint8_t {
  body,   ///< Interpolated bounce-back.
  wall,   ///< Half-way bounce-back, at a wall or an inlet.
  slip,   ///< The population comes from a mirror image of the nearest cell inside the box.
  outlet  ///< The population comes from a copy of that cell, with another density.
};

template <class Real>
struct Link {
  static constexpr std::uint8_t no_port = 255;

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

struct alignas(16) BoundaryCell {
  Index cell{};
  // These masks have a bit for each direction whose population arrives by a rule, and not by streaming.
  std::uint32_t copied = 0;
  std::uint32_t bounced = 0;
  std::uint32_t cut = 0;  ///< These are the bounced directions that a body cuts.
  /// The cell's first link. The copied links come first and the cut ones next, each kind by direction.
  std::uint32_t first = 0;
  std::int16_t outlet = -1;  ///< The patch whose outlet may absorb sound here, if any.
  std::int16_t outlet_face = 0;
};

/// The populations that reach a cell in one step.
template <class Real>
struct Arrivals {
  Moments<Real> own;  ///< The cell's moments before the step.
  Populations<Real> populations{};
  Sums<Real> sums{};
  std::uint32_t from_outlets = 0;
  // A wall may change the cell's viscosity.
  Real eddy_share = 1;
  Real added_viscosity = 0;
};

struct NearWall;
struct InletCell;
struct EddyMode;
struct EddyPhases;

/// Stands for ExtraRules where a case needs none.
struct PlainRules {
  template <class Neighbours, class Real>
  SLIPSTREAM_PORTABLE Real operator()(const BoundaryCell& /*at*/, const Neighbours& /*around*/,
                                      Arrivals<Real>& /*arrivals*/) const {
    return Real(-0.0);
  }
};

template <int Dimensions, class Real>
struct LinkRules {
  using Neighbours = Neighbourhood<Dimensions, Real>;

  Step<Dimensions, Real> step;
  const BoundaryCell* cells = nullptr;
  const Link<Real>* links = nullptr;
  // The rest is for ExtraRules. Each of the first two is null, or has an entry for each of `cells`.
  const NearWall* walls = nullptr;
  const InletCell* inlets = nullptr;
  const EddyMode* eddy_modes = nullptr;
  const EddyPhases* eddy_phases = nullptr;
  Real viscosity = 0;
  ZoneView zones{};
  bool has_spin = false;
  bool has_movers = false;

  bool have_extras() const {
    return walls != nullptr || inlets != nullptr || zones.entries != nullptr || has_spin || has_movers;
  }

  template <class C>
  SLIPSTREAM_PORTABLE Real population(C /*direction*/, const Moments<Real>& m) const {
    return flow::population<C>(m, step.to_third_order());
  }

  SLIPSTREAM_PORTABLE Neighbours around(const BoundaryCell& at) const { return {step, at.cell}; }

  SLIPSTREAM_PORTABLE Reflections reflections(const BoundaryCell& at) const {
    Reflections result{};
    const Link<Real>* link = links + at.first;
    for (std::uint32_t rest = at.copied; rest != 0; rest &= rest - 1) {
      const unsigned mirrored = link++->mirrored;
      for_each_index<3>([&](auto axis) { result[axis] |= (mirrored >> axis & 1) != 0 ? rest & -rest : 0; });
    }
    return result;
  }

  /// Replaces the streamed populations that a rule governs, and sums all of them. `more` may then change
  /// them too, and returns the mass that the cell must gain.
  template <class More>
  SLIPSTREAM_PORTABLE void apply(const BoundaryCell& at, const Neighbours& around, const More& more,
                                 Arrivals<Real>& arrivals) const {
    if (at.copied != 0) hold_pressure(at, around, arrivals);
    Real leak = at.cut != 0 ? bounce_from_bodies(at, arrivals) : 0;
    if (at.bounced != at.cut) bounce_from_walls(at, arrivals);
    leak += more(at, around, arrivals);
    sum(arrivals, leak);
    if (at.outlet < 0) return;
    absorb(at, around, arrivals);
    sum(arrivals, leak);
  }

  /// Returns the fractions of the cut links. No address depends on another load, so all can be in flight.
  SLIPSTREAM_PORTABLE Populations<float> fractions(const BoundaryCell& at) const {
    Populations<float> result{};
    const Link<Real>* link = links + at.first + gpu::count_bits(at.copied);
    for_each_direction<Dimensions>([&](auto c) {
      if ((at.cut >> c.number & 1) != 0)
        result[c.number] = link[gpu::count_bits(at.cut & ((1U << c.number) - 1))].fraction;
    });
    return result;
  }

 private:
  SLIPSTREAM_PORTABLE static void sum(Arrivals<Real>& arrivals, Real leak) {
    const auto arriving = [&](auto c) { return arrivals.populations[c.number]; };
    arrivals.sums = start_sums<Dimensions>(gather<Dimensions, 2, 1, Real>(arriving), arriving);
    add_layer<Dimensions, 2, -1>(arrivals.sums, gather<Dimensions, 2, -1, Real>(arriving));
    arrivals.sums.mass += leak;
  }

  /// Gives the copies beyond an outlet the density that holds the outlet's pressure on the face.
  SLIPSTREAM_PORTABLE void hold_pressure(const BoundaryCell& at, const Neighbours& around,
                                         Arrivals<Real>& arrivals) const {
    const Link<Real>* link = links + at.first;
    for_each_direction<Dimensions>([&](auto c) {
      using C = decltype(c);
      if (C::number == C::Opposite::number || (at.copied >> C::number & 1) == 0) return;
      const Link<Real>& copy = *link++;
      if (copy.rule != Rule::outlet) return;
      const Real inside = at.outlet >= 0 ? arrivals.own[mass] : around.moment(c, mass);
      arrivals.populations[C::number] += Real(2 * C::weight) * (step.walls.values[copy.patch].value - inside);
      arrivals.from_outlets |= 1U << C::number;
    });
  }

  /// Bodies use the interpolation of Bouzidi, Firdaouss and Lallemand (2001). Returns the mass that it has
  /// lost.
  SLIPSTREAM_PORTABLE Real bounce_from_bodies(const BoundaryCell& at, Arrivals<Real>& arrivals) const {
    const Populations<float> cut_at = fractions(at);
    Real leak = 0;
    for_each_direction<Dimensions>([&](auto c) {
      using C = decltype(c);
      if (C::number == C::Opposite::number || (at.cut >> C::number & 1) == 0) return;
      const Real leaving = population(typename C::Opposite{}, arrivals.own);
      const Real twice = 2 * cut_at[C::number];
      const Real other = twice < 1 ? arrivals.populations[C::Opposite::number] : population(c, arrivals.own);
      const Real change = (1 - (twice < 1 ? twice : gpu::fast_reciprocal(twice))) * (other - leaving);
      arrivals.populations[C::number] = leaving + change;
      leak += leaving - arrivals.populations[C::number];
    });
    return leak;
  }

  SLIPSTREAM_PORTABLE void bounce_from_walls(const BoundaryCell& at, Arrivals<Real>& arrivals) const {
    const Link<Real>* link = links + at.first + gpu::count_bits(at.copied | at.cut);
    for_each_direction<Dimensions>([&](auto c) {
      using C = decltype(c);
      if (C::number == C::Opposite::number || ((at.bounced & ~at.cut) >> C::number & 1) == 0) return;
      Real arriving = population(typename C::Opposite{}, arrivals.own);
      for (bool continues = true; continues; continues = link++->continues != 0)
        arriving += step.walls.values[link->patch].value * link->wall_momentum;
      arrivals.populations[C::number] = arriving;
    });
  }

  /// Changes the density beyond an outlet, so that sound and eddies leave as if the passage went on for
  /// `length`.
  SLIPSTREAM_PORTABLE void absorb(const BoundaryCell& at, const Neighbours& around,
                                  Arrivals<Real>& arrivals) const {
    const PatchValues<Real> outlet = step.walls.values[at.outlet];
    const int axis = at.outlet_face / 2;
    const auto outwards = [&](const std::array<Real, 3>& momentum) {
      const Real along = axis == 0 ? momentum[0] : axis == 1 ? momentum[1] : momentum[2];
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
        add<-(C::x + C::y + C::z)>(divergence, (arrivals.own[j] + around.moment(c, j)) / 2);
        ripple += arrivals.own[mass] - around.moment(c, mass);
      }
    });
    const Real speed = outwards({arrivals.own[jx], arrivals.own[jy], arrivals.own[jz]});
    const Real impedance = speed + gpu::fast_sqrt(Real(1.0 / 3) + speed * speed);
    // The copy lacks the velocity's change across the face, which by continuity is minus the divergence.
    const Real continuity = 3 * divergence;
    const Real gain = weights * (1 + impedance);
    const Real incoming = impedance * (arrivals.sums.mass - arrivals.own[mass]) -
                          (outwards(arrivals.sums.momentum) - speed) + gain * continuity +
                          outlet.convection * divergence + outlet.acceleration + outlet.smoothing * ripple;
    // Fluid that flows back in must first be accelerated from rest, or it would feed a growing jet.
    const Real suction = speed < 0 ? outlet.backflow * speed * speed : 0;
    const Real change = continuity - (6 * outlet.length * incoming + 2 * suction) *
                                         gpu::fast_reciprocal(6 * outlet.length * gain + 1);
    for_each_direction<Dimensions>([&](auto c) {
      using C = decltype(c);
      if ((arrivals.from_outlets >> C::number & 1) != 0)
        arrivals.populations[C::number] += Real(C::weight) * change;
    });
  }
};

}  // namespace slipstream::flow
