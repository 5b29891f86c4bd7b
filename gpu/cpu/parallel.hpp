// Spreads loops over the host's cores.
#pragma once

#include <functional>

#include "gpu/box.hpp"

namespace slipstream::gpu::cpu {

/// Returns the number of cores that this process may run on.
int thread_count();

/// Calls `task(0)` to `task(count - 1)` on the calling thread and a pool that all callers share.
/// If tasks throw, it rethrows the exception of the lowest index once all have ended.
void parallel_for(int count, const std::function<void(int)>& task);

/// Returns how many tasks a box is worth splitting into, which is at most two per core.
int share_count(const Box& box);

/// Splits a box into at most `share_count` parts, and runs `task` on each through `parallel_for`.
void for_each_share(const Box& box, const std::function<void(const Box&)>& task);

}  // namespace slipstream::gpu::cpu
