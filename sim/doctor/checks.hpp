// The checks of `slipstream doctor`. Each function adds this rank's findings, and all ranks call them in one
// order.
#pragma once

#include "io/files/atomic_file.hpp"
#include "sim/engine/devices/placement.hpp"

namespace slipstream::doctor {

/// In rising order of weight.
enum class Status { skipped, ok, warning, failed };

struct Finding {
  std::string check;
  Status status = Status::ok;
  std::string detail;  ///< For a warning or a failure, it ends with what to do.
};

using Findings = std::vector<Finding>;

/// Checks the driver and each GPU, and returns this rank's devices: those that a run would use, or else the
/// CPU.
std::vector<engine::Placement> check_devices(const std::string& wanted, io::Communicator& comm,
                                             Findings& findings);

/// Checks each device's bandwidth, and the copies between them.
void check_bandwidth(const gpu::Devices& devices, Findings& findings);
void check_links(const gpu::Devices& devices, Findings& findings);

/// `problem` says why the launcher's tasks could not be joined, if so.
void check_launcher(const std::string& problem, io::Communicator& comm, Findings& findings);
void check_network(io::Communicator& comm, Findings& findings);
void check_binding(const gpu::Devices& devices, const io::Communicator& comm, Findings& findings);

/// Checks that all ranks see the folder, that its locks work, and how fast frames are written there.
void check_folder(const io::Path& folder, io::Communicator& comm, Findings& findings);

/// Checks that a case that is split over all devices equals the same case on one.
void check_split(const std::vector<engine::Placement>& devices, io::Communicator& comm, Findings& findings);

/// Runs a check that involves no other rank. An error in it is a failure of that check, and `remedy` follows
/// it.
void attempt(const std::string& check, const std::string& remedy, Findings& findings,
             const std::function<void()>& work);

}  // namespace slipstream::doctor
