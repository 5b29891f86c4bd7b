// Measures how fast a device copies.
#pragma once

#include "gpu/device.hpp"

namespace slipstream::gpu {

/// In bytes a second: the best of several copies of so many bytes. `to` is `from` itself, or an enabled peer.
double copy_rate(Device& from, Device& to, std::size_t bytes);

}  // namespace slipstream::gpu
