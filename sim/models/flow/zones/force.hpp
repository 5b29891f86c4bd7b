// The acceleration that zones give a cell, in lattice units and on the storage axes.
#pragma once

#include "sim/models/flow/lbm/moments.hpp"

namespace slipstream::flow {

/// The acceleration is a = push - (linear + quadratic |u|) u. The velocity u lies half-way between the
/// momenta before and after it.
struct ZoneForce {
  std::array<float, 3> push{};
  float linear = 0;
  float quadratic = 0;

  /// Returns u from the momentum before the acceleration, for a `sign` of 1, or from that after it, for -1.
  template <class Real>
  SLIPSTREAM_PORTABLE std::array<Real, 3> velocity(std::array<Real, 3> j, Real sign) const {
    for_each_index<3>([&](auto axis) { j[axis] += sign * push[axis] / 2; });
    const Real size = gpu::fast_sqrt(j[0] * j[0] + j[1] * j[1] + j[2] * j[2]);
    const Real middle = 1 + sign * linear / 2;
    const Real root = gpu::fast_sqrt(gpu::greater(middle * middle + 2 * sign * quadratic * size, Real(0)));
    const Real share = 2 / (middle + root);
    return {share * j[0], share * j[1], share * j[2]};
  }

  /// Accelerates a result of the collision, which has gained the `uniform` acceleration already.
  template <class Real>
  SLIPSTREAM_PORTABLE void accelerate(Moments<Real>& m, const std::array<Real, 3>& uniform) const {
    const std::array<Real, 3> u =
        velocity<Real>({m[jx] - uniform[0] / 2, m[jy] - uniform[1] / 2, m[jz] - uniform[2] / 2}, 1);
    const Real drag = linear + quadratic * gpu::fast_sqrt(u[0] * u[0] + u[1] * u[1] + u[2] * u[2]);
    for_each_index<3>([&](auto axis) { m[momentum_along(axis)] += push[axis] - drag * u[axis]; });
  }
};

/// Finds the force on any cell of a block, or of its ghost planes.
struct ZoneView {
  Box box{};                               ///< No cell outside it lies in a zone.
  const std::uint32_t* entries = nullptr;  ///< Each cell of the box has an index into `forces`, or 0.
  const ZoneForce* forces = nullptr;

  SLIPSTREAM_PORTABLE const ZoneForce* find(const Index& cell) const {
    if (entries == nullptr || !box.contains(cell)) return nullptr;
    const std::uint32_t entry = entries[box.linear_index(cell)];
    return entry == 0 ? nullptr : forces + entry;
  }
};

}  // namespace slipstream::flow
