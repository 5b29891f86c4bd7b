// Which device each partition runs on.
#pragma once

#include <optional>

#include "sim/engine/case/run_setup.hpp"

namespace slipstream::engine {

struct Placement {
  std::string devices = "auto";  ///< "auto", "cpu", or GPU numbers with commas between them.
  std::optional<int> partitions;
  bool is_for_node =
      true;  ///< If it is, the node's ranks share the listed GPUs out. If not, they are this rank's.
};

/// One handle for each of this rank's partitions, in the order of the slabs. Throws InputError if the request
/// cannot be met. Whatever the user should know about the choice is added to `warnings`.
gpu::Devices open_devices(const RunSetup& setup, const Placement& placement, Warnings* warnings = nullptr);

/// A placement on each of this rank's devices. All ranks of the team call it.
std::vector<Placement> each_device(const Placement& placement, Warnings* warnings = nullptr,
                                   io::Communicator& comm = io::Communicator::alone());

/// Opens the one device of a placement that `each_device` has returned.
std::unique_ptr<gpu::Device> open_device(const Placement& one);

/// A placement on the first `count` of those devices, with `partitions` in all.
Placement joined(const std::vector<Placement>& each, int count, int partitions);

/// Says so if the launcher has bound this rank to one core, though its node has more to give. Otherwise it is
/// empty.
std::string binding_problem(const io::Communicator& comm);

/// Each physical device once, such as "GPU 0 (NVIDIA H100)". All ranks of the team call it.
std::vector<std::string> describe(const gpu::Devices& devices,
                                  io::Communicator& comm = io::Communicator::alone());

}  // namespace slipstream::engine
