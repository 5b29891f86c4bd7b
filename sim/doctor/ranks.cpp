// Checks the launcher, the network between the ranks, and the cores that a rank may use.
#include <fmt/format.h>

#include "gpu/cpu/parallel.hpp"
#include "gpu/numa.hpp"
#include "io/comm/launcher.hpp"
#include "sim/bench/network.hpp"
#include "sim/doctor/checks.hpp"

namespace slipstream::doctor {

void check_launcher(const std::string& problem, io::Communicator& comm, Findings& findings) {
  const std::size_t nodes = comm.all_gather_unique({comm.place().node}).size();
  const io::Launch launch = io::detect_launch();
  if (!problem.empty()) {
    findings.push_back({"launcher", Status::failed, problem});
  } else if (comm.size() > 1) {
    findings.push_back(
        {"launcher", Status::ok,
         fmt::format("MPI joins {} ranks on {} node{}", comm.size(), nodes, nodes == 1 ? "" : "s")});
  } else {
    findings.push_back({"launcher", Status::ok,
                        launch.is_parallel()
                            ? fmt::format("this task runs alone, in a launch with {}", launch.evidence)
                            : "one process runs alone"});
  }
}

void check_network(io::Communicator& comm, Findings& findings) {
  if (comm.size() == 1) return findings.push_back({"network", Status::skipped, "there is only one rank"});
  const bench::NetworkFigures own = bench::measure_network(comm);
  if (!own.is_intact) {
    findings.push_back(
        {"network", Status::failed,
         "messages from the rank before this one arrive with wrong data; do not use these nodes, and tell "
         "the administrator"});
  }
  const double slowest = 1 / comm.max(1 / own.bytes_a_second);
  const std::string figures = fmt::format(
      "neighbouring ranks exchange {:.2g} GB/s or more, and a short message takes up to {:.0f} microseconds",
      slowest / 1e9, 1e6 * comm.max(own.latency));
  const bool is_slow = slowest < 1e9;
  findings.push_back(
      {"network", is_slow ? Status::warning : Status::ok,
       figures + (is_slow
                      ? "; that will limit the scaling, so check that MPI uses the fast network and not TCP"
                      : "")});
}

void check_binding(const gpu::Devices& devices, const io::Communicator& comm, Findings& findings) {
  const auto cores = static_cast<std::size_t>(gpu::cpu::thread_count());
  if (const std::string problem = engine::binding_problem(comm); !problem.empty()) {
    findings.push_back({"binding", Status::warning, problem});
  } else if (devices.front()->is_gpu() && cores < devices.size() + 2) {
    findings.push_back(
        {"binding", Status::warning,
         fmt::format("{} hardware threads are too few for {} GPUs and the writer; ask for at least {} with "
                     "--cpus-per-task",
                     cores, devices.size(), devices.size() + 2)});
  } else {
    findings.push_back({"binding", Status::ok, fmt::format("a rank may use {} hardware threads", cores)});
  }
  for (const auto& device : devices) {
    if (!gpu::NearDevice(device->pci_folder()).is_out_of_reach()) continue;
    findings.push_back(
        {"binding", Status::warning,
         fmt::format("none of this rank's cores is near {}, which slows its copies to the host; start a rank "
                     "on each socket, or give srun --gpu-bind=closest",
                     device->label())});
  }
}

}  // namespace slipstream::doctor
