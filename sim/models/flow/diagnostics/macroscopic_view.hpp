// Reads the velocity and the pressure from the state, in SI units.
#pragma once

#include "sim/models/flow/lbm/buoyancy.hpp"
#include "sim/models/flow/lbm/stability_check.hpp"
#include "sim/models/flow/zones/force.hpp"

namespace slipstream::flow {

using Vector = std::array<double, 3>;

/// What one lattice unit is in SI units.
struct Units {
  double velocity = 1;
  double pressure = 1;       ///< The pressure per unit of the `mass` moment.
  double zero_pressure = 0;  ///< The pressure at `mass` = 0. Keeping it out of the state saves digits.
  double length = 1;

  double area(int dimensions) const { return dimensions == 3 ? length * length : length; }
  double flow_rate(int dimensions) const { return velocity * area(dimensions); }
  double force(int dimensions) const { return 3 * pressure * area(dimensions); }
};

/// Cell indices are on the storage axes, and the returned vectors are on the grid's axes.
template <class Real>
struct MacroscopicView {
  static constexpr int absent = -1;

  gpu::View<const Real> state;
  gpu::View<const std::uint8_t> marks;  ///< The data is null if no cell has a mark.
  unsigned solid_marks = is_solid_cell | is_covered_cell;
  Units units;
  Index size{};
  std::array<bool, 3> periodic{};
  Index momentum{};         ///< The moment for each of the grid's axes, or `absent`.
  Vector half_force{};      ///< The fluid's velocity is u = j - half_force, in lattice units.
  Buoyancy<Real> buoyancy;  ///< Half of it is taken from j too.
  ZoneView zones;
  double first_hydrostatic = 0;  ///< The hydrostatic pressure of cell 0, in Pa.
  Vector hydrostatic_rise{};     ///< Its rise per cell along each storage axis.

  SLIPSTREAM_PORTABLE bool has_mark(const Index& cell, unsigned any_of) const {
    return flow::has_mark(marks, cell, any_of);
  }
  SLIPSTREAM_PORTABLE bool is_solid(const Index& cell) const { return has_mark(cell, solid_marks); }

  /// Returns the velocity of a cell whose stored momentum is `j`, which is on the storage axes.
  SLIPSTREAM_PORTABLE Vector from_momentum(const Index& cell, const std::array<Real, 3>& j) const {
    Vector u = on_grid<double>({j[0], j[1], j[2]});
    if (buoyancy.acts()) {
      const std::array<Real, 3> lift = on_grid(buoyancy.at(cell));
      for_each_index<3>([&](auto axis) { u[axis] -= half_force[axis] + lift[axis] / 2; });
    } else {
      for_each_index<3>([&](auto axis) { u[axis] -= half_force[axis]; });
    }
    if (const ZoneForce* zone = zones.find(cell)) u = in_zone(*zone, u);
    return {u[0] * units.velocity, u[1] * units.velocity, u[2] * units.velocity};
  }

  SLIPSTREAM_PORTABLE Vector velocity(const Index& cell) const {
    static_assert(jz == jx + 1 && jy == jx + 2 && jy < 4, "the momentum lies within one interleaved group");
    const Real* j = &state(cell, jx);
    const std::ptrdiff_t apart = state.strides.interleaved > 0 ? 1 : state.strides.component;
    return from_momentum(cell, {j[0], momentum[2] == absent ? 0 : j[2 * apart], j[apart]});
  }

  SLIPSTREAM_PORTABLE double pressure(const Index& cell) const {
    double sum = state(cell, mass) * units.pressure + units.zero_pressure + first_hydrostatic;
    for (int axis = 0; axis < 3; ++axis) sum += hydrostatic_rise[axis] * cell[axis];
    return sum;
  }

  /// Entry [i][j] is the derivative of the velocity's component j along the axis i.
  SLIPSTREAM_PORTABLE std::array<Vector, 3> gradient(const Index& cell) const {
    return on_grid<Vector>({derivative<0>(cell), derivative<1>(cell), derivative<2>(cell)});
  }

 private:
  /// Reorders entries from the storage axes to the grid's. Variable subscripts would be slow on a GPU.
  template <class Entry>
  SLIPSTREAM_PORTABLE std::array<Entry, 3> on_grid(const std::array<Entry, 3>& stored) const {
    std::array<Entry, 3> result{};
    for_each_index<3>([&](auto axis) {
      for_each_index<3>([&](auto storage_axis) {
        if (momentum[axis] == momentum_along(storage_axis)) result[axis] = stored[storage_axis];
      });
    });
    return result;
  }

  /// Differentiates along a storage axis by central differences, which are one-sided at boundaries.
  template <int Axis>
  SLIPSTREAM_PORTABLE Vector derivative(const Index& cell) const {
    std::array<Index, 2> ends{cell, cell};
    int cells = 0;
    for_each_index<2>([&](auto side) {
      Index next = cell;
      next[Axis] += 2 * side - 1;
      const bool is_beyond = next[Axis] < 0 || next[Axis] == size[Axis];
      if (is_beyond && !periodic[Axis]) return;
      // Along z, the ghost planes wrap.
      if (is_beyond && Axis != 2) next[Axis] = side == 0 ? size[Axis] - 1 : 0;
      if (is_solid(next)) return;
      ends[side][Axis] = next[Axis];
      ++cells;
    });
    const Vector low = velocity(ends[0]);
    const Vector high = velocity(ends[1]);
    const double scale = (cells == 2 ? 0.5 : 1) * (1 / units.length);
    return {(high[0] - low[0]) * scale, (high[1] - low[1]) * scale, (high[2] - low[2]) * scale};
  }

  /// Takes the velocity that a cell would have outside the zone, in lattice units.
  SLIPSTREAM_PORTABLE_CALL Vector in_zone(ZoneForce zone, Vector outside) const {
    zone.push = on_grid(zone.push);
    return zone.velocity(outside, -1.0);
  }
};

}  // namespace slipstream::flow
