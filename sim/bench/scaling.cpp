#include "sim/bench/scaling.hpp"

#include "io/compress.hpp"
#include "sim/engine/simulation.hpp"

namespace slipstream::bench {
namespace {

/// Writes frames and rows as a run does, and takes a checkpoint for its checksum only.
class ScalingSink final : public io::Sink {
 public:
  ScalingSink(const engine::Case& setup, const io::Path& parent)
      : folder_(parent), results_(io::Folder(folder_.path(), {}), setup.results_plan()) {}

  void write(const io::FramePart& part) override { results_.write(part); }
  void write(const io::Row& row) override { results_.write(row); }
  void flush() override { results_.flush(); }
  void settle() override { results_.settle(); }
  void keep(const io::FramePart& part) override {
    for (const auto& values : part.values) checksum_ = io::checksum(values, checksum_);
  }

  std::uint32_t checksum() const { return checksum_; }
  std::uintmax_t bytes() const { return results_.bytes_written(); }

 private:
  io::TemporaryFolder folder_;
  io::Results results_;
  std::uint32_t checksum_ = 0;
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
    ScalingSink sink(setup, parent);
    const engine::Outcome outcome = simulation.run(sink, stop);
    if (outcome.status == engine::Status::failed) throw std::runtime_error(outcome.message);
    if (!outcome.message.empty()) throw SpoiltRun(outcome.message);
    if (stop) return std::nullopt;
    if (run < 0) {
      point.count = static_cast<int>(simulation.devices().size());
      point.shares_devices = std::ssize(engine::describe(simulation.devices())) < point.count;
      point.steps = outcome.reached.step;
      point.checksum = sink.checksum();
      point.frames = outcome.frames_written;
      point.bytes = sink.bytes();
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
