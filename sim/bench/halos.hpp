// What halos cost, and how much of that the interior hides. All of it runs on one device.
#pragma once

#include "sim/bench/measure.hpp"

namespace slipstream::bench {

/// A periodic box, twice as long as it is wide, in stepping seconds.
struct SeamFigures {
  static constexpr int partitions = 8;

  Measurement whole;
  double direct = 0;
  double through_host = 0;
  double worst_step = 0;  ///< Through the host, during a frame's copy, over the median.
};

/// A periodic cube whose one partition is its own neighbour, on the way that halos take between ranks.
struct OverlapFigures {
  double delay = 0;  ///< Half the time of a step's interior.
  double prompt = 0;
  double delayed = 0;
  double without_overlap = 0;  ///< Delayed too.
};

/// Both throw unless all their runs give the same bits.
SeamFigures measure_seams(int side, std::int64_t steps, const engine::Placement& placement);
OverlapFigures measure_overlap(int side, std::int64_t steps, const engine::Placement& placement);

}  // namespace slipstream::bench
