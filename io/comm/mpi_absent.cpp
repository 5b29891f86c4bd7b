// Takes MPI's place in a build without it.
#include "io/comm/launcher.hpp"

namespace slipstream::io {

std::unique_ptr<Communicator> start_mpi(const std::function<void()>& /*on_delay*/) {
  throw RankFailure(
      "this build has no MPI; install Open MPI or MPICH and build again, or add --mpi off to run this "
      "process alone",
      true);
}

}  // namespace slipstream::io
