// Finds how much host memory this process can still allocate.
#pragma once

#include <cstddef>

namespace slipstream::gpu::cpu {

/// Returns Linux's estimate of available memory, capped by the limits of the process's control groups, which
/// containers and batch schedulers set.
std::size_t available_host_bytes();

}  // namespace slipstream::gpu::cpu
