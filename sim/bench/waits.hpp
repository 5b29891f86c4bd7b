// What it costs to watch a run, and how busy small cases keep a device.
#pragma once

#include "sim/bench/measure.hpp"

namespace slipstream::bench {

/// Stepping seconds of one case with more and more watching.
struct Watching {
  Measurement bare;     ///< No rows, and a sixteenth of the progress reports.
  double defaults = 0;  ///< Progress, the monitor and the residual.
  double guarded = 0;   ///< Those and a guard.
  /// The same three while frames go to the disk.
  double bare_draining = 0;
  double defaults_draining = 0;
  double guarded_draining = 0;
  double stall_seconds = 0;  ///< The most of any run.
};

Watching measure_watching(int side, std::int64_t steps, const engine::Placement& placement,
                          const std::filesystem::path& folder);

/// Stepping seconds of a small case.
struct SmallCase {
  static constexpr int swept = 16;

  Measurement graphs;
  double launches = 0;      ///< With no graphs.
  double rows = 0;          ///< With a row every step,
  double blocking = 0;      ///< and with the host waiting for each.
  double in_turn = 0;       ///< Of all the swept cases together,
  double side_by_side = 0;  ///< and when they run at once.
};

/// Throws if any two ways of running a case differ in a bit.
SmallCase measure_small_case(int side, std::int64_t steps, const engine::Placement& placement);

}  // namespace slipstream::bench
