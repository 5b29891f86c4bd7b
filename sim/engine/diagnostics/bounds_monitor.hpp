// What a step's kernels call for a cell that may have left its limits. It runs on the device.
#pragma once

#include <algorithm>
#include <cmath>
#include <limits>

#include "gpu/atomic.hpp"
#include "gpu/box.hpp"

namespace slipstream::engine {

/// A guard, on the model's watched field and in SI units.
struct Limit {
  double min = -std::numeric_limits<double>::infinity();
  double max = std::numeric_limits<double>::infinity();
  bool clamps = false;
};

/// A latch keeps the earliest step of a batch at which it was tripped, and the first cell at that step.
/// Untripped, it is 0.
struct FirstViolation {
  static constexpr int cell_bits = 56;

  static constexpr gpu::Word pack(int step_in_batch, std::int64_t cell) {
    return ~(static_cast<gpu::Word>(step_in_batch) << cell_bits | static_cast<gpu::Word>(cell));
  }
  static constexpr int step_in_batch(gpu::Word violation) {
    return static_cast<int>(~violation >> cell_bits);
  }
  static constexpr std::int64_t cell(gpu::Word violation) {
    return static_cast<std::int64_t>(~violation & ((gpu::Word{1} << cell_bits) - 1));
  }
};

/// Cells are on the storage axes.
struct BoundsMonitor {
  gpu::Word* violations = nullptr;  ///< For divergence, and then for each guard. Null if nothing is watched.
  gpu::Word* amended = nullptr;     ///< For each guard.
  const Limit* limits = nullptr;
  int guards = 0;
  int step_in_batch = 0;
  gpu::Index size{};
  Limit safe_range;  ///< No guard acts in this range, so a kernel need not call `guard` there.

  SLIPSTREAM_PORTABLE bool is_on() const { return violations != nullptr; }

  SLIPSTREAM_PORTABLE void report_divergence(const gpu::Index& cell) const { trip(0, cell); }

  /// Returns the value that the cell has to take. Guards that stop see it as it was before any clamp.
  SLIPSTREAM_PORTABLE double guard(const gpu::Index& cell, double value, bool can_amend = true) const {
    double result = value;
    for (int number = 0; number < guards; ++number) {
      const Limit limit = limits[number];
      if (!limit.clamps) {
        if (value < limit.min || value > limit.max) trip(1 + number, cell);
      } else if (can_amend && (result < limit.min || result > limit.max)) {
        result = result < limit.min ? limit.min : limit.max;
        gpu::atomic_increment(amended[number]);
      }
    }
    return result;
  }

  /// Applies the guards to a finite scalar that is stored as its distance from `zero`. If rounding leaves a
  /// clamped value outside its limit, the value moves inwards by `nudge` times its own rounding error.
  template <class Value>
  SLIPSTREAM_PORTABLE void guard_scalar(const gpu::Index& cell, Value& stored, double zero,
                                        double nudge) const {
    const double value = zero + stored;
    const double allowed = guard(cell, value);
    if (allowed == value) return;
    const Value inwards = allowed < value ? -1 : 1;
    Value step = 1;
    if constexpr (std::is_integral_v<Value>) {
      stored = static_cast<Value>(std::clamp(std::round(allowed - zero), -0x1p31, 0x1p31 - 1));
    } else {
      stored = static_cast<Value>(allowed - zero);
      step = std::abs(stored) * static_cast<Value>(nudge * std::numeric_limits<Value>::epsilon());
    }
    if (inwards * (zero + stored - allowed) < 0) stored += inwards * step;
  }

 private:
  SLIPSTREAM_PORTABLE void trip(int violation, const gpu::Index& cell) const {
    gpu::atomic_max(violations[violation],
                    FirstViolation::pack(step_in_batch, gpu::Box{{0, 0, 0}, size}.linear_index(cell)));
  }
};

}  // namespace slipstream::engine
