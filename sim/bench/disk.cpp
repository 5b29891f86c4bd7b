#include "sim/bench/disk.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <numbers>
#include <random>

#include "config/examples.hpp"
#include "sim/bench/relay.hpp"
#include "sim/engine/restart/checkpoints.hpp"
#include "sim/engine/simulation.hpp"
#include "sim/engine/stopwatch.hpp"
#include "sim/models/models.hpp"

namespace slipstream::bench {
namespace {

using Assignments = std::vector<std::string>;

void require(bool holds, const char* what) {
  if (!holds) throw std::runtime_error(fmt::format("the disk benchmark got a wrong result: {}", what));
}

/// Runs the Taylor-Green vortex at Re 1600. Each run's output folder is kept until the next run starts.
class Vortex {
 public:
  Vortex(int side, engine::Placement placement, const io::Path& parent)
      : side_(side), placement_(std::move(placement)), home_(parent) {}

  /// Runs to t = 8, near peak dissipation, when the eddies are smallest. Later runs start from that state.
  void make_turbulent() {
    const std::int64_t steps = std::llround(8 / time_step());
    const engine::Outcome outcome = run(steps, {"io.mode=off", "checkpoint.keep=1"});
    // Spectral codes give a kinetic energy of 0.0983. A coarse grid dissipates more.
    require(std::abs(outcome.last_row.values.at(0) - 0.0983) < (side_ >= 256 ? 0.005 : 0.09),
            "the energy is off");
    std::filesystem::rename(folder().checkpoint_file(steps), checkpoint());
    turbulent_ = io::verify_checkpoint(checkpoint());
    start_ = steps;
  }

  engine::RunSetup read(std::int64_t steps, const Assignments& assignments) const {
    config::Document document(config::find_example("taylor_green").text, "benchmark");
    document.set(fmt::format("parameters={{ Re = 1600, N = {} }}", side_));
    document.set(fmt::format("time={{ steps = {}, step = {} }}", start_ + steps, time_step()));
    if (side_ < 256) document.set("flow.smagorinsky=0.17");
    for (const std::string& assignment : assignments) document.set(assignment);
    engine::RunSetup setup(engine::read_case(document, built_in_models()));
    if (turbulent_) engine::start_from(setup, checkpoint(), *turbulent_);
    return setup;
  }

  engine::Outcome run(std::int64_t steps, const Assignments& assignments) {
    engine::RunSetup setup = read(steps, assignments);
    gpu::Devices handles = engine::open_devices(setup, placement_);
    engine::plan_memory(setup, handles);
    setup.prepare();
    engine::Simulation simulation(setup, std::move(handles));
    clear();
    io::Results results(folder(), setup.results_plan());
    engine::Outcome outcome = simulation.run(results, std::atomic<bool>());
    if (!outcome.message.empty()) throw std::runtime_error(outcome.message);
    bytes_ = static_cast<double>(results.bytes_written());
    return outcome;
  }

  /// Returns the frame rate, and one plane of the first frame's velocity as read back from its file.
  std::pair<DiskFigures::Rate, std::vector<float>> time_frames(int frames, Assignments assignments) {
    assignments.emplace_back("output.fields.every_steps=1");
    const engine::Outcome outcome = run(frames, assignments);
    const io::Series series = read(frames, assignments).input().outputs[0].series;
    std::vector<float> plane(std::size_t{3} * side_ * side_);
    io::read_block(folder().root() / io::Folder::frame_name({"fields"}, start_ + 1), series, series.fields[0],
                   {0, 0, side_ / 3}, {side_, side_, 1}, std::as_writable_bytes(std::span(plane)).data());
    return {{frames / (outcome.stepping_seconds + outcome.drain_seconds), bytes_ / frames}, plane};
  }

  io::Folder folder() const { return {home_.path() / "run", {}}; }
  void clear() const {
    std::filesystem::remove_all(folder().root());
    io::make_folder(folder().root());
    sync();  // The time to free the deleted blocks must not count towards the next run.
  }

 private:
  double time_step() const { return 0.15 * 2 * std::numbers::pi / side_; }
  io::Path checkpoint() const { return home_.path() / "turbulent.h5"; }

  int side_;
  engine::Placement placement_;
  io::TemporaryFolder home_;
  std::optional<io::CheckpointContents> turbulent_;
  std::int64_t start_ = 0;
  double bytes_ = 0;
};

double time_plain_file(const io::Path& path, double bytes) {
  std::string block(16 << 20, '\0');
  std::ranges::generate(block, std::minstd_rand());
  const double blocks = std::ceil(bytes / static_cast<double>(block.size()));
  const engine::Stopwatch stopwatch;
  io::TextFile file(path);
  for (int written = 0; written < blocks; ++written) file.append(block);
  io::sync_to_disk(path);
  return blocks * static_cast<double>(block.size()) / stopwatch.seconds();
}

/// Forwards frames, and records the process's resident memory after each one.
struct MemoryRecorder final : Relay {
  using Relay::Relay;

  void inspect(const io::FramePart& part) override {
    double pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    resident.at(part.stamp.step) = pages * getpagesize();
  }

  std::vector<double> resident = std::vector<double>(1000);
};

}  // namespace

DiskFigures measure_disk(int side, const engine::Placement& placement, const std::filesystem::path& parent,
                         const std::function<void(const DiskFigures&)>& on_rates) {
  constexpr int frames = 4;
  Vortex vortex(side, placement, parent);
  DiskFigures result;
  const engine::RunSetup setup = vortex.read(1, {});
  result.grid = describe(setup.input().grid);
  result.devices = engine::describe(engine::open_devices(setup, placement));
  vortex.make_turbulent();

  const auto [whole, exact] = vortex.time_frames(frames, {});
  vortex.clear();
  result.plain_bytes_a_second = time_plain_file(vortex.folder().root() / "plain", frames * whole.frame_bytes);
  const auto [rounded, near] = vortex.time_frames(2 * frames, {"output.fields.keep_bits=10"});
  require(exact != near && std::ranges::equal(exact, near,
                                              [](float one, float other) {
                                                return std::abs(one - other) <= std::abs(one) / 2048;
                                              }),
          "a rounded frame is not the whole one to 10 bits");
  result.whole = whole;
  result.rounded = rounded;
  on_rates(result);

  // Full frames are spaced at 1.25 times the time that the disk needs for one.
  const std::int64_t trial_steps = side;
  const double a_step =
      vortex.run(trial_steps, {"io.mode=off"}).stepping_seconds / static_cast<double>(trial_steps);
  const std::int64_t interval = std::max(10LL, std::llround(1.25 / whole.frames_a_second / a_step));
  const std::int64_t steps = 3 * interval;
  const engine::Outcome bare = vortex.run(steps, {"io.mode=off"});
  const auto time = [&](const Assignments& assignments) {
    const engine::Outcome outcome = vortex.run(steps, assignments);
    require(outcome.last_row.values == bare.last_row.values, "frames have changed the flow");
    return outcome.stepping_seconds;
  };
  const std::string slices = "output.plane={ slice.z = 2, every_steps = 10 }";
  result.bare = bare.stepping_seconds;
  result.sliced = time({slices});
  result.beside = time({slices, fmt::format("output.fields.every_steps={}", interval)});
  return result;
}

std::array<double, 2> measure_resident_memory(int side, const engine::Placement& placement,
                                              const std::filesystem::path& parent) {
  const Vortex vortex(side, placement, parent);
  engine::RunSetup setup = vortex.read(999, {"output.fields.every_steps=1"});
  setup.prepare();
  vortex.clear();
  io::Results results(vortex.folder(), setup.results_plan());
  MemoryRecorder memory(&results);
  const engine::Outcome outcome =
      engine::Simulation(setup, engine::open_devices(setup, placement)).run(memory, std::atomic<bool>());
  if (!outcome.message.empty()) throw std::runtime_error(outcome.message);
  require(results.frames_written() == 1000, "frames are missing");
  return {memory.resident[99], memory.resident.back()};
}

}  // namespace slipstream::bench
