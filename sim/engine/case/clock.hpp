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

/// Without `time.step`, takes a resumed run's, or else the longest step up to `largest_step` that divides
/// `time.end`.
Clock read_clock(const config::Value& table, double largest_step, Warnings& warnings);

/// The same for a model that is `stable` up to a step, and by default takes a `share` of that.
Clock read_stable_clock(const config::Value& table, double stable, double share, Warnings& warnings);

struct Schedule {
  double period = 0;  ///< In steps, and not always whole. 0 stands for the last step only.
  std::int64_t first = 0;

  /// True at the step nearest each multiple of the period, and at the last.
  bool due(std::int64_t step, bool is_last) const;
  /// How often it is due in a run of `steps`.
  std::int64_t count(std::int64_t steps) const;
};

/// Reads `every` or `every_steps`, and `start`, after whose end `otherwise` holds.
Schedule read_schedule(const config::Value& table, const Clock& clock, Warnings& warnings,
                       std::string_view otherwise = {});

}  // namespace slipstream::engine
