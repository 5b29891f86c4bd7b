#include "sim/bench/scaling.hpp"

#include "io/compress.hpp"
#include "sim/bench/relay.hpp"
#include "sim/engine/simulation.hpp"

namespace slipstream::bench {
namespace {

/// Takes a checkpoint for its checksum only.
struct Summer final : Relay {
  using Relay::Relay;

  void keep(const io::FramePart& part) override {
    for (const auto& values : part.values) checksum = io::checksum(values, checksum);
  }

  std::uint32_t checksum = 0;
};

}  // namespace

std::optional<ScalingPoint> measure_point(engine::Case& setup, const engine::Placement& placement,
                                          int repeats, const io::Path& parent, const std::atomic<bool>& stop,
                                          const std::function<void()>& on_run) {
  ScalingPoint point{
      .has_output = !setup.outputs.empty(), .grid = describe(setup.grid), .cells = setup.grid.box().cells()};
  setup.checkpoints.output.schedule = {};
  setup.checkpoints.every_seconds.reset();
  setup.max_seconds.reset();
  setup.prepare();
  // The first run warms up and gives the checksum, and the last is traced.
  for (int run = -1; run <= repeats; ++run) {
    on_run();
    setup.checkpoints.are_wanted = run < 0;
    setup.traced = run == repeats;
    engine::Simulation simulation(setup, engine::open_devices(setup, placement));
    const io::TemporaryFolder folder(parent);
    io::Results results(io::Folder(folder.path(), {}), setup.results_plan());
    Summer sink(&results);
    const engine::Outcome outcome = simulation.run(sink, stop);
    if (outcome.status == engine::Status::failed) throw std::runtime_error(outcome.message);
    if (!outcome.message.empty()) throw SpoiltRun(outcome.message);
    if (stop) return std::nullopt;
    if (run < 0) {
      point.count = static_cast<int>(simulation.devices().size());
      point.shares_devices = std::ssize(engine::describe(simulation.devices())) < point.count;
      point.steps = outcome.reached.step;
      point.checksum = sink.checksum;
      point.frames = outcome.frames_written;
      point.bytes = results.bytes_written();
    } else if (setup.traced) {
      point.times = split_time(simulation.trace());
      point.stall_seconds = outcome.stall_seconds;
    } else {
      point.speeds.push_back(outcome.mcells_per_second);
    }
  }
  std::ranges::sort(point.speeds);
  return point;
}

}  // namespace slipstream::bench
