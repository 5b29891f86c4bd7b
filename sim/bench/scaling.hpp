// One point of a scaling study: a case on so many devices, with or without output, timed several times.
#pragma once

#include <atomic>

#include "sim/bench/step_times.hpp"
#include "sim/engine/devices/placement.hpp"

namespace slipstream::bench {

struct ScalingPoint {
  int count = 1;  ///< The partitions on all ranks.
  bool has_output = false;
  bool shares_devices = false;
  std::string grid{};
  std::int64_t cells = 0;
  std::int64_t steps = 0;
  std::vector<double> speeds{};  ///< In Mcell/s, sorted.
  std::uint32_t checksum = 0;    ///< Of the whole last state.
  StepTimes times{};             ///< Of one more run, since tracing takes a little time.
  double stall_seconds = 0;
  std::int64_t frames = 0;
  std::uintmax_t bytes = 0;
  int devices = 1;  ///< Physical ones.
  int ranks = 1;
  int nodes = 1;
  std::int64_t case_steps = 0;  ///< Of the whole case, of which the study runs only the start.

  double speed() const { return (speeds[(speeds.size() - 1) / 2] + speeds[speeds.size() / 2]) / 2; }
  /// The fastest less the slowest, over the median.
  double spread() const { return (speeds.back() - speeds.front()) / speed(); }
  /// What the whole case would take at this speed, without its set-up.
  double device_hours() const {
    return devices * static_cast<double>(cells) * static_cast<double>(case_steps) / (1e6 * speed()) / 3600;
  }
};

/// The case diverged, or a guard stopped it.
struct InvalidRun : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Frames go into a new folder inside `parent`, and are removed. `on_run` is called before each run. There is
/// no result once `stop` is set on any rank. All ranks of the case's team call it.
std::optional<ScalingPoint> measure_point(engine::RunSetup& setup, const engine::Placement& placement,
                                          int repeats, const io::Path& parent, const std::atomic<bool>& stop,
                                          const std::function<void()>& on_run);

}  // namespace slipstream::bench
