// Words for the machine, to go with figures that were measured on it.
#pragma once

#include "gpu/device.hpp"
#include "io/comm/communicator.hpp"

namespace slipstream::cli {

/// The hosts' names, their processors, and the devices of all ranks. All ranks call it.
std::string describe_machine(const gpu::Devices& devices, io::Communicator& comm);

/// How halos get from one device to the next, and between ranks. All ranks call it.
std::string describe_links(const gpu::Devices& devices, io::Communicator& comm);

}  // namespace slipstream::cli
