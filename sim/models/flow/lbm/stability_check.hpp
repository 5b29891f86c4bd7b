// Applies the guards and detects divergence inside the step's kernels.
//
// A kernel only tests whether each result is `suspect`, which costs five operations. It calls `amend` for the
// rare cells that are, usually after its own work.
#pragma once

#include <cmath>

#include "gpu/view.hpp"
#include "sim/engine/diagnostics/bounds_monitor.hpp"
#include "sim/models/flow/lbm/moments.hpp"

namespace slipstream::flow {

/// The bits of a cell's mark. A pass repairs the boundary cells, and the fluid cells one link away from them.
/// A foreign cell is one that another level owns.
enum Mark : std::uint8_t {
  is_solid_cell = 1,
  is_boundary_cell = 2,
  is_repaired_cell = 4,
  is_foreign_cell = 8,
  is_image_wall_cell = 16,  ///< It is a boundary cell that is not in the link table.
  // These two follow the moving bodies.
  is_covered_cell = 32,
  is_near_mover_cell = 64,
  at_mover_marks = is_covered_cell | is_near_mover_cell
};

/// The data of `marks` may be null.
SLIPSTREAM_PORTABLE bool has_mark(const gpu::View<const std::uint8_t>& marks, const Index& cell,
                                  unsigned any_of) {
  return marks.data != nullptr && (marks(cell, 0) & any_of) != 0;
}

template <int Dimensions, class Real>
SLIPSTREAM_PORTABLE Real momentum_squared(const Moments<Real>& m) {
  const Real in_plane = gpu::multiply_add(m[jx], m[jx], m[jz] * m[jz]);
  return Dimensions == 3 ? gpu::multiply_add(m[jy], m[jy], in_plane) : in_plane;
}

template <int Dimensions, class Real>
struct StabilityCheck {
  engine::BoundsMonitor bounds;
  gpu::View<const std::uint8_t> marks;  ///< Its rows are padded like the state's. It may be null.
  /// The bulk kernel leaves a cell to the sparse one if it has any of these marks, or lies outside `inner`,
  /// at an inlet, an outlet or a patch.
  unsigned skipped_marks = is_solid_cell | is_boundary_cell | is_foreign_cell | at_mover_marks;
  Box inner{};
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

  /// Also skips the cells one link further in, which the sparse kernel recomputes after a pass.
  void skip_repaired_cells(const Index& size) {
    skipped_marks |= is_repaired_cell;
    for (int axis = 0; axis < 3; ++axis) {
      if (inner.low[axis] > 0) ++inner.low[axis];
      if (inner.high[axis] < size[axis]) --inner.high[axis];
    }
  }

  SLIPSTREAM_PORTABLE bool suspect(const Moments<Real>& m) const {
    const Real squared = momentum_squared<Dimensions>(m);
    return !(squared >= min && squared <= max);
  }

  SLIPSTREAM_PORTABLE bool has_mark(const Index& cell, unsigned any_of) const {
    return flow::has_mark(marks, cell, any_of);
  }

  /// Returns whether the bulk kernel's result for a cell is the final one.
  SLIPSTREAM_PORTABLE bool is_bulk_cell(const Index& cell) const {
    return inner.contains(cell) && !has_mark(cell, skipped_marks);
  }

  /// Applies the guards to a cell's result `m`, and `records` what they find or not. A diverged cell gets its
  /// state `before` back, with a mass of NaN. The NaN spreads by one cell per step, so the last frame shows
  /// the place.
  SLIPSTREAM_PORTABLE void amend(Moments<Real>& m, const Moments<Real>& before, const Index& cell,
                                 bool records = true) const {
    if (!bounds.is_on() || !suspect(m) || has_mark(cell, is_foreign_cell)) return;
    engine::BoundsMonitor monitor = bounds;
    monitor.records = bounds.records && records;
    const std::array u{m[jx] - half_force[0], Dimensions == 3 ? m[jy] - half_force[1] : 0,
                       m[jz] - half_force[2]};
    const double speed = velocity_unit * std::sqrt(u[0] * u[0] + u[1] * u[1] + u[2] * u[2]);
    const double allowed = std::isfinite(speed) ? monitor.guard(cell, speed, speed > 0) : speed;
    if (!(allowed < fastest)) {
      monitor.report_divergence(cell);
      m = before;
      if (std::isfinite(speed)) m[mass] = std::numeric_limits<Real>::quiet_NaN();
    } else if (allowed != speed) {
      // The correction overshoots slightly, so that rounding leaves the cell within its limit.
      constexpr double rounding = 2 * std::numeric_limits<Real>::epsilon();
      const double factor = allowed / speed * (allowed < speed ? 1 - rounding : 1 + rounding);
      for_each_index<3>([&](auto axis) {
        m[momentum_along(axis)] = static_cast<Real>(factor * u[axis] + half_force[axis]);
      });
    }
  }
};

}  // namespace slipstream::flow
