// Measures how fast a device copies.
#pragma once

#include "gpu/device.hpp"

namespace slipstream::gpu {

/// Returns the best rate of several copies of size `bytes`, in bytes per second. `to` must be `from` or an
/// enabled peer. With `Memory::pinned`, the copies go to the host.
double copy_rate(Device& from, Device& to, std::size_t bytes, Memory target_memory = Memory::device);

}  // namespace slipstream::gpu
