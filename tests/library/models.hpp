// Declares example models, written as a user would write them. nvcc compiles them if it is available.
#pragma once

#include "slipstream/model.hpp"

namespace slipstream::tests {

/// Describes acoustics on a staggered grid. Two stages update four arrays of mixed types in place, and a
/// constant array is read at neighbouring cells. The model also has a signal, a monitor column, a derived
/// field and a vector field.
void describe_staggered(Model& model);

/// Describes a model that moves every value of a double-buffered array by `shift.by` cells per step.
void describe_shift(Model& model);

/// Describes a Jacobi relaxation. Its kernel does not use Slipstream's API, and leaves the outermost cells
/// along x and y unchanged. An amend rule clamps the values to `jacobi.cap`, and the run stops once the
/// monitor column "excess" is below `jacobi.tolerance`.
void describe_jacobi(Model& model);

/// Describes a model whose kernel reports 25% progress and then waits until `*release` is set. `release` must
/// point to pinned memory.
void describe_long_kernel(Model& model, int* release);

/// Describes a model that doubles its values in each step, so that they eventually overflow.
void describe_doubling(Model& model);

}  // namespace slipstream::tests
