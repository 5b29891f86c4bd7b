// Finds out whether direct copies between two devices can be trusted.
#pragma once

#include "gpu/device.hpp"

namespace slipstream::gpu {

/// Enables copies from `from` to `to`, and sends a pattern across: on some hosts a peer copy reports success
/// and delivers garbage.
bool peer_copies_work(Device& from, Device& to);

}  // namespace slipstream::gpu
