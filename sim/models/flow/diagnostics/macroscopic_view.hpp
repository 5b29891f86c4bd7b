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

  /// Returns the velocity along one of the grid's axes, from the cell's stored momentum along it.
  SLIPSTREAM_PORTABLE double from_momentum(const Index& cell, int axis, Real stored) const {
    if (const ZoneForce* zone = zones.find(cell)) return in_zone(*zone, cell, axis);
    return (stored - lead(cell, axis)) * units.velocity;
  }

  SLIPSTREAM_PORTABLE double along(const Index& cell, int axis) const {
    return momentum[axis] == absent ? 0 : from_momentum(cell, axis, state(cell, momentum[axis]));
  }

  SLIPSTREAM_PORTABLE Vector velocity(const Index& cell) const {
    return {along(cell, 0), along(cell, 1), along(cell, 2)};
  }

  SLIPSTREAM_PORTABLE double pressure(const Index& cell) const {
    double sum = state(cell, mass) * units.pressure + units.zero_pressure + first_hydrostatic;
    for (int axis = 0; axis < 3; ++axis) sum += hydrostatic_rise[axis] * cell[axis];
    return sum;
  }

  /// Returns the velocity's derivative along a storage axis by central differences, one-sided at boundaries.
  SLIPSTREAM_PORTABLE Vector derivative(const Index& cell, int axis) const {
    std::array<Index, 2> ends{cell, cell};
    int cells = 0;
    for (int side = 0; side < 2; ++side) {
      Index next = cell;
      next[axis] += 2 * side - 1;
      if (!periodic[axis] && (next[axis] < 0 || next[axis] == size[axis])) continue;
      if (axis != 2) next[axis] = (next[axis] + size[axis]) % size[axis];  // Along z, the ghost planes wrap.
      if (is_solid(next)) continue;
      ends[side] = next;
      ++cells;
    }
    Vector slope{};
    for (int component = 0; component < 3 && cells > 0; ++component) {
      slope[component] = (along(ends[1], component) - along(ends[0], component)) / (cells * units.length);
    }
    return slope;
  }

 private:
  SLIPSTREAM_PORTABLE double lead(const Index& cell, int axis) const {
    if (!buoyancy.acts()) return half_force[axis];
    const auto [x, y, z] = buoyancy.at(cell);
    return half_force[axis] + (momentum[axis] == jx ? x : momentum[axis] == jy ? y : z) / 2;
  }

  SLIPSTREAM_PORTABLE_CALL double in_zone(const ZoneForce& zone, Index cell, int axis) const {
    const auto storage_axis = [&](int on_grid) {
      return momentum[on_grid] == jx ? 0 : momentum[on_grid] == jy ? 1 : 2;
    };
    Vector after{};
    for (int other = 0; other < 3; ++other) {
      if (momentum[other] != absent)
        after[storage_axis(other)] = state(cell, momentum[other]) - lead(cell, other);
    }
    return zone.velocity(after, -1.0)[storage_axis(axis)] * units.velocity;
  }
};

}  // namespace slipstream::flow
