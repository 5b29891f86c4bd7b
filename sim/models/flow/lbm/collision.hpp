// The collision, with the Smagorinsky model and the sponges. Lattice units throughout.
#pragma once

#include "gpu/fast_math.hpp"
#include "sim/models/flow/lbm/moments.hpp"

namespace slipstream::flow {

template <class Real>
struct Collision {
  Real one_minus_omega = 0;  ///< 1 - 1/tau, the fraction of the viscous stress that survives the collision.
  /// The velocity a that is gained in one step. The fluid's velocity is u = j - a/2, for the stored j.
  std::array<Real, 3> force{};
  Real eddy = 0;  ///< 18 sqrt(2) times the square of the Smagorinsky constant.
};

/// The relaxation time before the eddy viscosity is added. Sponges raise it. It sums one table per axis.
template <class Real>
struct Relaxation {
  std::array<const Real*, 3> along{};  ///< These are null if Collision::one_minus_omega holds everywhere.
  static constexpr int padding = 16;   ///< Extra values follow each table, for a SIMD load's last lanes.

  SLIPSTREAM_PORTABLE bool varies() const { return along[0] != nullptr; }
  SLIPSTREAM_PORTABLE Real in_plane(int x, int y) const { return along[0][x] + along[1][y]; }
  SLIPSTREAM_PORTABLE Real at(const Index& cell) const {
    return in_plane(cell[0], cell[1]) + along[2][cell[2]];
  }
};

/// Turns a cell's raw moments into its next state. The force shifts the equilibrium (the exact difference
/// method). If the viscosity `varies`, `relaxation()` gives the relaxation time before eddy viscosity.
template <int Dimensions, class Real, class RelaxationTime>
SLIPSTREAM_PORTABLE Moments<Real> collide(const Moments<Real>& sums, const Collision<Real>& collision,
                                          bool varies, const RelaxationTime& relaxation) {
  const Moments<Real> before = equilibrium(sums[mass], sums[jx], sums[jy], sums[jz]);
  Moments<Real> m = equilibrium(sums[mass], sums[jx] + collision.force[0], sums[jy] + collision.force[1],
                                sums[jz] + collision.force[2]);
  Real xx = sums[pxx] - before[pxx];
  Real yy = Dimensions == 3 ? sums[pyy] - before[pyy] : empty_sum<Real>;
  Real zz = sums[pzz] - before[pzz];
  // The trace relaxes at rate 1, which damps sound. At the viscous rate, a cavity flow is wrong by 20% or
  // more. Removing the trace also turns the raw moments into Hermite moments.
  const Real mean = (xx + yy + zz) * Real(1.0 / Dimensions);
  xx -= mean;
  yy -= mean;
  zz -= mean;
  const Real xy = sums[pxy] - before[pxy];
  const Real xz = sums[pxz] - before[pxz];
  const Real yz = sums[pyz] - before[pyz];

  Real one_minus_omega = collision.one_minus_omega;
  if (varies) {
    using gpu::fast_reciprocal, gpu::fast_sqrt;
    Real stress = xx * xx + zz * zz + 2 * xz * xz;
    if constexpr (Dimensions == 3) stress += yy * yy + 2 * (xy * xy + yz * yz);
    // With the eddy viscosity C^2 |S|, the relaxation time is (tau + sqrt(tau^2 + eddy sqrt(N:N))) / 2.
    const Real tau = relaxation();
    one_minus_omega =
        1 - 2 * fast_reciprocal(tau + fast_sqrt(tau * tau + collision.eddy * fast_sqrt(stress)));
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
