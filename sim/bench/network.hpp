// Measures and checks the way between neighbouring ranks, which their halos take.
#pragma once

#include "io/comm/communicator.hpp"

namespace slipstream::bench {

struct NetworkFigures {
  double bytes_a_second = 0;  ///< From this rank to the next, while all ranks send.
  double latency = 0;         ///< The seconds that a short message takes.
  bool is_intact = true;      ///< Whether all that came from the rank before was right.
};

/// All ranks call it. There must be at least two.
NetworkFigures measure_network(io::Communicator& comm);

}  // namespace slipstream::bench
