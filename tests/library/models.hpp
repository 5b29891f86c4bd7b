// Models as users write them. nvcc compiles them where there is one.
#pragma once

#include "slipstream/model.hpp"

namespace slipstream::tests {

/// Sound on a staggered grid: two stages over four arrays of mixed types in place, and a constant one that is
/// read across cells. It has a signal, a column, a derived field and a vector.
void describe_staggered(Model& model);

/// Each step moves every value of a swapped array by `shift.by` cells.
void describe_shift(Model& model);

/// A relaxation whose kernel knows nothing of Slipstream, and leaves the outermost cells along x and y alone.
/// An amend rule holds it below `jacobi.cap`, and it stops once the column "excess" is below
/// `jacobi.tolerance`.
void describe_jacobi(Model& model);

/// Its kernel reports that a quarter is done, and then waits until `*release` is set. That must be pinned
/// memory.
void describe_long_kernel(Model& model, int* release);

/// It doubles its values each step, until they are not finite.
void describe_doubling(Model& model);

}  // namespace slipstream::tests
