#include "sim/bench/scaling.hpp"

#include "io/shared_folder.hpp"
#include "sim/bench/state_checksum.hpp"
#include "sim/engine/simulation.hpp"

namespace slipstream::bench {
namespace {

StepTimes mean_over_ranks(const StepTimes& own, io::Team& team) {
  const auto mean = [&](double seconds) {
    return 1e-9 * static_cast<double>(team.sum(std::llround(1e9 * seconds))) / team.size();
  };
  return {mean(own.interior), mean(own.edges), mean(own.halo_wait)};
}

}  // namespace

std::optional<ScalingPoint> measure_point(engine::Case& setup, const engine::Placement& placement,
                                          int repeats, const io::Path& parent, const std::atomic<bool>& stop,
                                          const std::function<void()>& on_run) {
  io::Team& team = *setup.team;
  ScalingPoint point{.has_output = !setup.outputs.empty(),
                     .grid = describe(setup.grid),
                     .cells = setup.grid.box().cells(),
                     .ranks = team.size(),
                     .nodes = static_cast<int>(team.unite({team.place().node}).size())};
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
    const io::SharedTemporaryFolder folder(parent, team);
    io::Results results(io::Folder(folder.path(), {}), setup.results_plan());
    team.meet();
    StateChecksum sink(setup, &results);
    const engine::Outcome outcome = simulation.run(sink, stop);
    if (outcome.status == engine::Status::failed) throw std::runtime_error(outcome.message);
    if (!outcome.message.empty()) throw SpoiltRun(outcome.message);
    if (team.any(stop)) return std::nullopt;
    if (run < 0) {
      point.count = static_cast<int>(team.sum(simulation.devices().size()));
      point.devices = static_cast<int>(engine::describe(simulation.devices(), team).size());
      point.shares_devices = point.devices < point.count;
      point.steps = outcome.reached.step;
      point.checksum = sink.total();
      point.frames = outcome.frames_written;
      point.bytes = team.sum(results.bytes_written());
    } else if (setup.traced) {
      point.times = mean_over_ranks(split_time(simulation.trace()), team);
      point.stall_seconds = outcome.stall_seconds;
    } else {
      point.speeds.push_back(outcome.mcells_per_second);
    }
  }
  std::ranges::sort(point.speeds);
  return point;
}

}  // namespace slipstream::bench
