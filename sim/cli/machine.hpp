// Words for the machine, to go with figures that were measured on it.
#pragma once

#include "gpu/device.hpp"

namespace slipstream::cli {

/// The host's name, its processor, and these devices.
std::string describe_machine(const gpu::Devices& devices);

/// How halos get from one of these devices to the next.
std::string describe_links(const gpu::Devices& devices);

}  // namespace slipstream::cli
