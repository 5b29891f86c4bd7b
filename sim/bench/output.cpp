#include "sim/bench/output.hpp"

#include <algorithm>
#include <cmath>

namespace slipstream::bench {

OutputFigures measure_output(int side, std::int64_t trial_steps, const engine::Placement& placement,
                             const std::filesystem::path& parent) {
  constexpr std::int64_t trial_frames = 6;
  constexpr std::int64_t frames = 30;
  constexpr double slack = 1.05;  // This allows for a disk that falls below its mean speed at times.
  const auto run = [&](std::int64_t steps, const std::optional<Frames>& schedule) {
    return measure(periodic_box(3, side, steps), placement, {schedule});
  };
  const Frames trial_schedule{gpu::ceil_div(trial_steps, trial_frames), true, parent};
  run(trial_steps, trial_schedule);  // The first frames of a process are slower than the rest.
  const engine::Outcome trial = run(trial_steps, trial_schedule).outcome;
  const double a_step = (trial.stepping_seconds - trial.stall_seconds) / static_cast<double>(trial_steps);
  const std::int64_t interval =
      std::max<std::int64_t>(2, std::llround(slack * trial.stall_seconds / trial_frames / a_step));
  return {.every_steps = interval,
          .off = run(frames * interval, {}),
          .sync = run(frames * interval, Frames{interval, true, parent}).outcome,
          .async = run(frames * interval, Frames{interval, false, parent}).outcome};
}

}  // namespace slipstream::bench
