// Decides which device each partition runs on.
#pragma once

#include <optional>

#include "sim/engine/case/run_setup.hpp"

namespace slipstream::engine {

struct Placement {
  std::string devices = "auto";  ///< "auto", "cpu", or GPU numbers with commas between them.
  std::optional<int> partitions;
  /// If true, the node's ranks share the listed GPUs out. If false, all of them are this rank's.
  bool is_for_node = true;
};

/// One handle for each of this rank's partitions, in the order of the slabs. Throws InputError if the request
/// cannot be met. Whatever the user should know about the choice is added to `warnings`.
gpu::Devices open_devices(const RunSetup& setup, const Placement& placement, Warnings* warnings = nullptr);

/// Returns a placement for each of this rank's devices. All ranks must call it.
std::vector<Placement> each_device(const Placement& placement, Warnings* warnings = nullptr,
                                   io::Communicator& comm = io::Communicator::alone());

/// Opens the one device of a placement that `each_device` has returned.
std::unique_ptr<gpu::Device> open_device(const Placement& one);

/// Returns a placement of `partitions` partitions on the first `count` devices of `each`.
Placement joined(const std::vector<Placement>& each, int count, int partitions);

/// Returns a warning if the launcher has bound this rank to one core though the node has more, or else "".
std::string binding_problem(const io::Communicator& comm);

/// Names each physical device once, as in "GPU 0 (NVIDIA H100)". All ranks must call it.
std::vector<std::string> describe(const gpu::Devices& devices,
                                  io::Communicator& comm = io::Communicator::alone());

}  // namespace slipstream::engine
