// The collision, with the Smagorinsky model and the sponges. Lattice units throughout.
#pragma once

#include "gpu/fast_math.hpp"
#include "sim/models/flow/lbm/moments.hpp"

namespace slipstream::flow {

template <class Real>
struct Collision {
  Real one_minus_omega = 0;  ///< 1 - 1/tau: the share of the viscous stress that survives.
  /// The velocity gained in a step. The stored j is half of it ahead of the fluid's.
  std::array<Real, 3> force{};
  Real eddy = 0;  ///< 18 sqrt(2) times the square of the Smagorinsky constant.
};

/// The relaxation time without eddies, which sponges raise: the sum of a table along each axis.
template <class Real>
struct Relaxation {
  std::array<const Real*, 3> along{};  ///< Null if `Collision::keep` holds everywhere.
  static constexpr int padding = 16;   ///< Values after a table's end, for a vector's last lanes.

  SLIPSTREAM_PORTABLE bool varies() const { return along[0] != nullptr; }
  SLIPSTREAM_PORTABLE Real in_plane(int x, int y) const { return along[0][x] + along[1][y]; }
  SLIPSTREAM_PORTABLE Real at(const Index& cell) const {
    return in_plane(cell[0], cell[1]) + along[2][cell[2]];
  }
};

/// Turns a cell's raw sums into its next state. The force shifts the equilibrium (the exact difference
/// method). If the viscosity `varies`, `relaxation()` gives the cell's relaxation time without eddies.
template <int Dimensions, class Real, class RelaxationTime>
SLIPSTREAM_PORTABLE Moments<Real> collide(const Moments<Real>& sums, const Collision<Real>& collision,
                                          bool varies, const RelaxationTime& relaxation) {
  const Moments<Real> before = equilibrium(sums[mass], sums[jx], sums[jy], sums[jz]);
  Moments<Real> m = equilibrium(sums[mass], sums[jx] + collision.force[0], sums[jy] + collision.force[1],
                                sums[jz] + collision.force[2]);
  Real xx = sums[pxx] - before[pxx];
  Real yy = Dimensions == 3 ? sums[pyy] - before[pyy] : empty_sum<Real>;
  Real zz = sums[pzz] - before[pzz];
  // The trace relaxes at rate 1, which damps sound: left at the viscous rate, it spoils a cavity by 20% and
  // more. Removing it also turns the raw moments into Hermite ones.
  const Real mean = (xx + yy + zz) * Real(1.0 / Dimensions);
  xx -= mean;
  yy -= mean;
  zz -= mean;
  const Real xy = sums[pxy] - before[pxy];
  const Real xz = sums[pxz] - before[pxz];
  const Real yz = sums[pyz] - before[pyz];

  Real one_minus_omega = collision.one_minus_omega;
  if (varies) {
    using gpu::quick_reciprocal, gpu::fast_sqrt;
    Real stress = xx * xx + zz * zz + 2 * xz * xz;
    if constexpr (Dimensions == 3) stress += yy * yy + 2 * (xy * xy + yz * yz);
    // The eddy viscosity C^2 |S| depends on tau through the strain S, which makes this a quadratic's root.
    const Real tau = relaxation();
    one_minus_omega =
        1 - 2 * quick_reciprocal(tau + fast_sqrt(tau * tau + collision.eddy * fast_sqrt(stress)));
  }
  m[pxx] += one_minus_omega * xx;
  m[pyy] += one_minus_omega * yy;
  m[pzz] += one_minus_omega * zz;
  m[pxy] += one_minus_omega * xy;
  m[pxz] += one_minus_omega * xz;
  m[pyz] += one_minus_omega * yz;
  return m;
}

}  // namespace slipstream::flow
