// Steps and simulated time, and schedules, which are pure functions of the step.
#pragma once

#include <cstdint>

#include "io/sink.hpp"
#include "sim/engine/grid/grid.hpp"

namespace slipstream::engine {

struct Clock {
  double time_step = 0;
  std::int64_t steps = 0;

  io::Stamp stamp(std::int64_t step) const;
};

/// Reads the [time] table. Without `time.step`, the step is that of the run being resumed, or else the
/// longest step up to `largest_step` that divides `time.end`.
Clock read_clock(const config::Value& table, double largest_step, Warnings& warnings);

/// Like `read_clock`, but refuses a step above `stable` seconds. The default step is up to `share * stable`.
Clock read_stable_clock(const config::Value& table, double stable, double share, Warnings& warnings);

struct Schedule {
  double period = 0;  ///< The interval in steps, which may be fractional. 0 means only the last step.
  std::int64_t first = 0;

  /// Returns true at the step nearest each multiple of the period, and at the last step.
  bool due(std::int64_t step, bool is_last) const;
  /// Returns how many times the schedule is due in a run of `steps` steps.
  std::int64_t count(std::int64_t steps) const;
};

/// Reads `every` or `every_steps`, and `start`. `otherwise` ends the warning for a start after the run's end.
Schedule read_schedule(const config::Value& table, const Clock& clock, Warnings& warnings,
                       std::string_view otherwise = {});

}  // namespace slipstream::engine
