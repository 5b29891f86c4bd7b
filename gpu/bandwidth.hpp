// Measures how fast a device copies.
#pragma once

#include "gpu/device.hpp"

namespace slipstream::gpu {

/// In bytes a second: the best of several copies of so many bytes. `to` is `from` itself, or an enabled peer.
/// With `Memory::pinned`, the copies go to the host.
double copy_rate(Device& from, Device& to, std::size_t bytes, Memory target_memory = Memory::device);

}  // namespace slipstream::gpu
