// Takes MPI's place in a build without it.
#include "io/team.hpp"

namespace slipstream::io {

std::unique_ptr<Team> join_ranks() {
  throw TeamFailure("this build has no MPI; install Open MPI or MPICH and build again, or run one process",
                    true);
}

}  // namespace slipstream::io
