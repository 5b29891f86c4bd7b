// Measures and checks the connection that carries halos between neighbouring ranks.
#pragma once

#include "io/comm/communicator.hpp"

namespace slipstream::bench {

struct NetworkFigures {
  double bytes_a_second = 0;  ///< The bandwidth from this rank to the next, while all ranks send.
  double latency = 0;         ///< The seconds that a short message takes.
  bool is_intact = true;      ///< Whether all data from the previous rank arrived unchanged.
};

/// All ranks must call this, and there must be at least two ranks.
NetworkFigures measure_network(io::Communicator& comm);

}  // namespace slipstream::bench
