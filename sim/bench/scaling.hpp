// One point of a scaling study: a case timed several times on one device count, with or without output.
#pragma once

#include <atomic>

#include "sim/bench/step_times.hpp"
#include "sim/engine/devices/placement.hpp"

namespace slipstream::bench {

struct ScalingPoint {
  int count = 1;  ///< The number of partitions, summed over all ranks.
  bool has_output = false;
  bool shares_devices = false;
  std::string grid{};
  std::int64_t cells = 0;
  std::int64_t steps = 0;
  std::vector<double> speeds{};  ///< The speed of each timed run in Mcell/s, in ascending order.
  std::uint32_t checksum = 0;    ///< The checksum of the whole final state.
  StepTimes times{};             ///< These come from an extra run, because tracing takes a little time.
  double stall_seconds = 0;
  std::int64_t frames = 0;
  std::uintmax_t bytes = 0;
  int devices = 1;  ///< The number of physical devices.
  int ranks = 1;
  int nodes = 1;
  std::int64_t case_steps = 0;  ///< The length of the whole case. The study runs only its first steps.

  double speed() const { return (speeds[(speeds.size() - 1) / 2] + speeds[speeds.size() / 2]) / 2; }
  /// Returns (max - min) / median of the speeds.
  double spread() const { return (speeds.back() - speeds.front()) / speed(); }
  /// Returns the device hours that the whole case would take at this speed, excluding its set-up.
  double device_hours() const {
    return devices * static_cast<double>(cells) * static_cast<double>(case_steps) / (1e6 * speed()) / 3600;
  }
};

/// This is thrown if the case diverges or a guard stops it.
struct InvalidRun : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Writes frames into a temporary folder inside `parent`, and calls `on_run` before each run. Returns no
/// result once `stop` is set on any rank. All ranks of the case's communicator must call this.
std::optional<ScalingPoint> measure_point(engine::RunSetup& setup, const engine::Placement& placement,
                                          int repeats, const io::Path& parent, const std::atomic<bool>& stop,
                                          const std::function<void()>& on_run);

}  // namespace slipstream::bench
