// Measures the cost of writing frames as often as the disk can take them.
#pragma once

#include "sim/bench/measure.hpp"

namespace slipstream::bench {

/// The results of running the same case in each `io.mode`.
struct OutputFigures {
  std::int64_t every_steps = 0;
  Measurement off;
  engine::Outcome sync;
  engine::Outcome async;
};

/// A run of `trial_steps` finds how many steps take as long as writing a frame.
OutputFigures measure_output(int side, std::int64_t trial_steps, const engine::Placement& placement,
                             const std::filesystem::path& parent);

}  // namespace slipstream::bench
