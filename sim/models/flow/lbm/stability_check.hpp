// Applies the guards and detects divergence inside the step's kernels.
//
// A kernel only tests whether each result is `suspect`, which costs five operations. After its own work, it
// calls `inspect` for the rare cells that were suspect.
#pragma once

#include <cmath>

#include "gpu/view.hpp"
#include "sim/engine/diagnostics/bounds_monitor.hpp"
#include "sim/models/flow/lbm/moments.hpp"

namespace slipstream::flow {

/// The bits of a cell's mark.
enum Mark : std::uint8_t { is_solid_cell = 1, is_boundary_cell = 2 };

template <int Dimensions, class Real>
SLIPSTREAM_PORTABLE Real momentum_squared(const Moments<Real>& m) {
  const Real in_plane = m[jx] * m[jx] + m[jz] * m[jz];
  return Dimensions == 3 ? in_plane + m[jy] * m[jy] : in_plane;
}

template <int Dimensions, class Real>
struct StabilityCheck {
  engine::BoundsMonitor bounds;
  gpu::View<const std::uint8_t> marks;  ///< The data is null if there are no bodies.
  Box inner{};  ///< The cells outside it lie at an inlet, an outlet or a patch, and count as boundary cells.
  std::array<double, 3> half_force{};  ///< The fluid's velocity is j - half_force, on the storage axes.
  double velocity_unit = 1;
  double fastest = 0;  ///< A cell that reaches this speed, in m/s, has diverged.
  Real min = 0;        ///< A cell whose squared momentum lies between `min` and `max` needs no inspection.
  Real max = 0;

  /// Computes `min` and `max`. Call it after all other members are set.
  void find_range() {
    constexpr double margin = 1e-5;
    const double lead = std::hypot(half_force[0], half_force[1], half_force[2]);
    const double low = bounds.safe_range.min > 0 ? bounds.safe_range.min / velocity_unit + lead : 0;
    const double high = std::min(bounds.safe_range.max, fastest) / velocity_unit - lead;
    min = static_cast<Real>(low * low * (1 + margin));
    max = static_cast<Real>(high > 0 ? high * high * (1 - margin) : -1);
  }

  SLIPSTREAM_PORTABLE bool suspect(const Moments<Real>& m) const {
    const Real squared = momentum_squared<Dimensions>(m);
    return !(squared >= min && squared <= max);
  }

  /// Applies the guards to a cell of `out` that has no mark in `skipped`. A diverged cell gets its last state
  /// back, with a mass of NaN. The NaN spreads by one cell per step, so the last frame shows the place.
  SLIPSTREAM_PORTABLE void inspect(const gpu::View<const Real>& in, const gpu::View<Real>& out,
                                   const Index& cell, unsigned skipped) const {
    if (!bounds.is_on() || (marks.data != nullptr && (marks(cell, 0) & skipped) != 0)) return;
    if ((skipped & is_boundary_cell) != 0 && !inner.contains(cell)) return;
    Moments<Real> m;
    m[jx] = out(cell, jx);
    m[jz] = out(cell, jz);
    if constexpr (Dimensions == 3) m[jy] = out(cell, jy);
    if (!suspect(m)) return;

    const std::array u{m[jx] - half_force[0], m[jy] - half_force[1], m[jz] - half_force[2]};
    const double speed = velocity_unit * std::sqrt(u[0] * u[0] + u[1] * u[1] + u[2] * u[2]);
    const double allowed = std::isfinite(speed) ? bounds.guard(cell, speed, speed > 0) : speed;
    if (!(allowed < fastest)) {
      bounds.report_divergence(cell);
      for_each_moment<Dimensions>([&](int k) { out(cell, k) = in(cell, k); });
      if (std::isfinite(speed)) out(cell, mass) = std::numeric_limits<Real>::quiet_NaN();
    } else if (allowed != speed) {
      // The correction overshoots slightly, so that rounding leaves the cell within its limit.
      constexpr double rounding = 2 * std::numeric_limits<Real>::epsilon();
      const double factor = allowed / speed * (allowed < speed ? 1 - rounding : 1 + rounding);
      const auto scaled = [&](int axis) { return static_cast<Real>(factor * u[axis] + half_force[axis]); };
      // The pressure and the viscous stress stay as they are.
      const Moments<Real> before = equilibrium(Real(0), m[jx], m[jy], m[jz]);
      const Moments<Real> after = equilibrium(Real(0), scaled(0), scaled(1), scaled(2));
      for_each_moment<Dimensions>([&](int k) { out(cell, k) = out(cell, k) - before[k] + after[k]; });
    }
  }
};

}  // namespace slipstream::flow
