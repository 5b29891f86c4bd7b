// The reduction over all fluid cells: velocity, density and dissipation.
#pragma once

#include <cmath>
#include <limits>

#include "sim/models/flow/diagnostics/macroscopic_view.hpp"
#include "sim/models/flow/lbm/collision.hpp"

namespace slipstream::flow {

/// Sums and extremes over the fluid cells. Speeds are in m/s, and each cell counts with its volume.
struct BoxSums {
  std::array<double, 3> velocity{};
  double speed_squared = 0;  ///< This sum is not finite if the speed of any cell is not finite.
  double max_speed_squared = 0;
  double dissipation = 0;  ///< In the lattice units of level 0.
  /// These are the extremes of the lattice density - 1. Units::pressure converts them to Pa.
  float min_mass = std::numeric_limits<float>::infinity();
  float max_mass = -std::numeric_limits<float>::infinity();

  SLIPSTREAM_PORTABLE void add(const BoxSums& other) {
    for (int axis = 0; axis < 3; ++axis) velocity[axis] += other.velocity[axis];
    speed_squared += other.speed_squared;
    dissipation += other.dissipation;
    if (other.max_speed_squared > max_speed_squared) max_speed_squared = other.max_speed_squared;
    if (other.min_mass < min_mass) min_mass = other.min_mass;
    if (other.max_mass > max_mass) max_mass = other.max_mass;
  }
};

template <int Dimensions, class Real>
struct MeasureBox {
  using Partial = BoxSums;
  static constexpr bool is_large = true;

  MacroscopicView<Real> macroscopic;
  Collision<Real> collision;
  Relaxation<Real> relaxation;
  Real relaxation_time = 1;
  bool has_stress = true;  ///< The stored stress takes a while to settle after a start from equilibrium.
  double cell_size = 1;    ///< These two compare the cells with those of level 0.
  double volume = 1;

  SLIPSTREAM_PORTABLE_KERNEL BoxSums operator()(const Index& cell) const {
    const Moments<Real> m = load_moments<Dimensions>(macroscopic.state, cell);
    if (macroscopic.has_mark(cell, is_solid_cell | is_covered_cell | is_foreign_cell)) return {};
    const Vector u = macroscopic.from_momentum(cell, {m[jx], m[jy], m[jz]});
    const double squared = u[0] * u[0] + u[1] * u[1] + u[2] * u[2];

    const Real tau = relaxation.varies() ? relaxation.at(cell) : relaxation_time;
    const Real eddy = collision.eddy * Real(1.0 / 12);  // tau grows by eddy |S|.
    // At a relaxation time of 1, the collision leaves no stress.
    const Real strain = has_stress && std::abs(tau - 1) > Real(0.05) ? strain_from_stress(m, tau, eddy)
                                                                     : strain_from_velocity(cell);
    return {.velocity = {volume * u[0], volume * u[1], volume * u[2]},
            .speed_squared = volume * squared,
            .max_speed_squared = squared,
            .dissipation = (tau - 0.5 + eddy * strain) / 3 * strain * strain * (volume / cell_size),
            .min_mass = static_cast<float>(m[mass]),
            .max_mass = static_cast<float>(m[mass])};
  }

 private:
  /// Solves s = -2/3 (tau + eddy |S| - 1) S for |S| = sqrt(2 S:S), where s is the stored viscous stress.
  SLIPSTREAM_PORTABLE static Real strain_from_stress(const Moments<Real>& m, Real tau, Real eddy) {
    const Real stress = 3 * gpu::fast_sqrt(stress_invariant<Dimensions>(m));
    const Real root = (tau - 1) * (tau - 1) + (tau < 1 ? -4 : 4) * eddy * stress;
    return 2 * stress * gpu::fast_reciprocal(std::abs(tau - 1) + gpu::fast_sqrt(root > 0 ? root : 0));
  }

  SLIPSTREAM_PORTABLE_CALL Real strain_from_velocity(Index cell) const {
    const std::array<Vector, 3> d = macroscopic.gradient(cell);
    double squares = 0;
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 3; ++j) squares += (d[i][j] + d[j][i]) * (d[i][j] + d[j][i]) / 2;
    }
    return static_cast<Real>(std::sqrt(squares) * macroscopic.units.length / macroscopic.units.velocity);
  }
};

}  // namespace slipstream::flow
