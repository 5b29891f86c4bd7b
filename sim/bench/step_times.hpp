// Where the time of a traced run went.
#pragma once

#include "io/trace.hpp"

namespace slipstream::bench {

/// Seconds on a device, as a mean over the partitions. The edges run beside the interior.
struct StepTimes {
  double interior = 0;
  double edges = 0;      ///< With the sending of their halos.
  double halo_wait = 0;  ///< From the end of an interior until its step's halos had come.
};

StepTimes split_time(const std::vector<io::Track>& tracks);

/// The longest step that overlaps a frame's copy to the host, over the median step.
double worst_step_beside_copies(const std::vector<io::Track>& tracks);

}  // namespace slipstream::bench
