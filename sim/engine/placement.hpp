// Which device each partition runs on.
#pragma once

#include <optional>

#include "sim/engine/case.hpp"

namespace slipstream::engine {

struct Placement {
  std::string devices = "auto";  ///< "auto", "cpu", or GPU numbers with commas between them.
  std::optional<int> partitions;
};

/// One handle for each of this rank's partitions, in the order of the slabs. Throws InputError if the request
/// cannot be met.
gpu::Devices open_devices(const Case& setup, const Placement& placement);

/// The devices of one of `count` ranks. If there are fewer than ranks, neighbouring ranks get the same one.
std::vector<int> share_out(const std::vector<int>& ordinals, int index, int count);

/// A placement on each of the devices that this one allows.
std::vector<Placement> each_device(const Placement& placement);

/// Each physical device once, such as "GPU 0 (NVIDIA H100)". All ranks of the team call it.
std::vector<std::string> describe(const gpu::Devices& devices, io::Team& team = io::Team::alone());

}  // namespace slipstream::engine
