// Where the time of a traced run went.
#pragma once

#include "io/text/trace.hpp"

namespace slipstream::bench {

/// Seconds on a device, as a mean over the partitions. The edges run beside the interior.
struct StepTimes {
  double interior = 0;
  double edges = 0;      ///< With the sending of their halos.
  double halo_wait = 0;  ///< From the end of an interior until its step's halos had come.
};

StepTimes split_time(const std::vector<io::Track>& tracks);

/// The slowest step during a frame's copy, over the median step.
struct FrameCost {
  double step = 0;
  double with_packing = 0;  ///< If the kernels that pack the frame count as part of the next step.
};

FrameCost frame_cost(const std::vector<io::Track>& tracks);

}  // namespace slipstream::bench
