// Runs a small wind tunnel on one device and on all of them, and compares the bits.
#include <fmt/format.h>

#include "sim/bench/state_checksum.hpp"
#include "sim/doctor/checks.hpp"
#include "sim/engine/simulation.hpp"
#include "sim/models/models.hpp"

namespace slipstream::doctor {
namespace {

/// The flow has no symmetry, and goes round through a periodic face, so that every link carries it. Frames
/// are copied to the host meanwhile.
std::string split_case(int length) {
  return fmt::format(R"toml(model = "flow"
grid = {{ size = [{0}, 48, 40], spacing = 1 }}
time = {{ steps = 60, step = 1 }}
flow = {{ viscosity = 1e-3, smagorinsky = 0.17, speed = 0.1 }}
initial.velocity = ["0.05 + 0.01 * noise()", "0.01 * noise()", "0.01 * noise()"]
boundary = {{ default.type = "periodic", y_min.type = "wall", y_max.type = "wall" }}
body.ball = {{ shape = "sphere", center = ["{0} / 2", 20, 21], radius = 9.3 }}
output.fields.every_steps = 5
checkpoint = {{}}
)toml",
                     length);
}

std::uint32_t checksum_of_run(const std::string& text, const engine::Placement& placement,
                              io::Communicator& comm) {
  engine::RunSetup setup(engine::read_case(config::Document(text, "doctor"), built_in_models()));
  setup.context.comm = &comm;
  setup.prepare();
  bench::StateChecksum sink(setup, nullptr);
  const engine::Outcome outcome =
      engine::Simulation(setup, engine::open_devices(setup, placement)).run(sink, false);
  if (!outcome.message.empty()) throw std::runtime_error(outcome.message);
  return sink.total();
}

}  // namespace

void check_split(const std::vector<engine::Placement>& devices, io::Communicator& comm, Findings& findings) {
  const auto count = static_cast<int>(devices.size());
  const int partitions = comm.size() == 1 ? std::max(count, 2) : count;
  const std::string text = split_case(std::max(64, 4 * comm.size() * static_cast<int>(comm.max(partitions))));
  const std::uint32_t split = checksum_of_run(text, engine::joined(devices, count, partitions), comm);
  const std::uint64_t all = comm.sum(partitions);
  if (!comm.is_root()) return;
  const std::uint32_t whole = checksum_of_run(text, engine::joined(devices, 1, 1), io::Communicator::alone());
  findings.push_back(
      {"split", whole == split ? Status::ok : Status::failed,
       whole == split
           ? fmt::format("a flow in {} partitions is bitwise identical to the same flow in one", all)
           : fmt::format(
                 "a flow in {} partitions differs from the same flow in one, so results on these devices "
                 "cannot be trusted; make sure that all GPUs are of one model, and find the faulty one by "
                 "running this with fewer --devices",
                 all)});
}

}  // namespace slipstream::doctor
