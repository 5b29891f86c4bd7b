// What halos cost, and how much of that the interior hides. All of it runs on one device.
#pragma once

#include "sim/bench/measure.hpp"
#include "sim/bench/step_times.hpp"

namespace slipstream::bench {

/// A periodic box, twice as long as it is wide, in stepping seconds.
struct SplitFigures {
  static constexpr int partitions = 8;

  Measurement whole;
  double direct = 0;
  double through_host = 0;
  FrameCost worst{};  ///< Through the host.
};

/// A periodic cube whose one partition is its own neighbour, on the way that halos take between ranks.
struct OverlapFigures {
  double delay = 0;  ///< Half the time of a step's interior.
  double prompt = 0;
  double delayed = 0;
  double without_overlap = 0;  ///< Delayed too.
};

/// Both throw unless all their runs give the same bits.
SplitFigures measure_split(int side, std::int64_t steps, const engine::Placement& placement);
OverlapFigures measure_overlap(int side, std::int64_t steps, const engine::Placement& placement);

}  // namespace slipstream::bench
