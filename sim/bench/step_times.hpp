// Breaks down the time of a traced run.
#pragma once

#include "io/text/trace.hpp"

namespace slipstream::bench {

/// Device times in seconds, averaged over the partitions. The edges run concurrently with the interior.
struct StepTimes {
  double interior = 0;
  double edges = 0;      ///< This includes sending the halos.
  double halo_wait = 0;  ///< The time from the end of the interior until that step's halos have arrived.
};

StepTimes split_time(const std::vector<io::Track>& tracks);

/// The time of the slowest step during a frame's copy, divided by the median time of a step.
struct FrameCost {
  double step = 0;
  double with_packing = 0;  ///< The same ratio, with the frame's packing kernels counted in the next step.
};

FrameCost frame_cost(const std::vector<io::Track>& tracks);

}  // namespace slipstream::bench
