// Takes MPI's place in a build without it.
#include "io/launcher.hpp"

namespace slipstream::io {

std::unique_ptr<Team> start_mpi(const std::function<void()>& /*on_delay*/) {
  throw TeamFailure(
      "this build has no MPI; install Open MPI or MPICH and build again, or add --mpi off to run this "
      "process alone",
      true);
}

}  // namespace slipstream::io
