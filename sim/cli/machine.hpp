// Describes the hardware in words, to accompany the figures that were measured on it.
#pragma once

#include "gpu/device.hpp"
#include "io/comm/communicator.hpp"

namespace slipstream::cli {

/// Describes the host names, the processors and the devices of all ranks. All ranks must call this.
std::string describe_machine(const gpu::Devices& devices, io::Communicator& comm);

/// Describes how halos travel between neighbouring devices and between ranks. All ranks must call this.
std::string describe_links(const gpu::Devices& devices, io::Communicator& comm);

}  // namespace slipstream::cli
