// The engine with a model of the test's own, and the ways in which a run ends early.
#include <gmock/gmock.h>

#include "sim/engine/devices/memory_plan.hpp"
#include "tests/support/back_ends.hpp"
#include "tests/support/runs.hpp"

namespace slipstream::tests {
namespace {

using engine::State;
using engine::Status;
using testing::HasSubstr;

/// Where a Conveyor throws: on its host thread or on its device, in its tenth step of plane 5.
enum class Fault { none, host, device };

/// Carries each plane's number two planes along at each step. It runs on the CPU only.
class Conveyor final : public engine::Solver {
 public:
  explicit Conveyor(Fault fault) : fault_(fault) {}

  void initialise(gpu::Stream& stream, const gpu::Box& planes, const State& state,
                  gpu::Span /*scratch*/) override {
    visit(stream, planes,
          [to = state.view<float>(stream)](const Index& cell) { to(cell, 0) = static_cast<float>(cell[2]); });
  }

  void step(gpu::Stream& stream, const gpu::Box& planes, const State& in, const State& out) override {
    const auto fail = [] { throw std::runtime_error("the belt tore"); };
    if (planes.contains({0, 0, 5}) && ++steps_ == 10) {
      if (fault_ == Fault::host) fail();
      if (fault_ == Fault::device) gpu::cpu::enqueue(stream, fail);
    }
    visit(stream, planes, [from = in.view<float>(stream), to = out.view<float>(stream)](const Index& cell) {
      to(cell, 0) = from({cell[0], cell[1], cell[2] - 2}, 0);
    });
  }

  void pack(gpu::Stream& stream, const State& state, int /*field*/,
            const engine::PackTarget& destination) override {
    const auto& store = std::get<engine::Store<float>>(destination);
    visit(stream, store.box, [store, from = state.view<float>(stream)](const Index& point) {
      store.take(point, engine::Sample::of(from(store.cell(point), 0)));
    });
  }

  void partial(gpu::Stream& /*stream*/, const State& /*state*/, gpu::Span /*target*/) override {}

 private:
  static void visit(gpu::Stream& stream, const gpu::Box& box,
                    const std::function<void(const Index&)>& kernel) {
    gpu::cpu::enqueue(stream, [box, kernel] { gpu::for_each_cell(box, kernel); });
  }

  Fault fault_;
  int steps_ = 0;
};

class ConveyorModel final : public engine::Model {
 public:
  explicit ConveyorModel(Fault fault) : fault_(fault) {}

  const engine::ModelTraits& traits() const override { return traits_; }
  std::size_t solver_bytes(const gpu::Box& /*slab*/) const override { return 0; }
  std::unique_ptr<engine::Solver> make_solver(gpu::Device& /*device*/,
                                              const gpu::Box& /*slab*/) const override {
    return std::make_unique<Conveyor>(fault_);
  }
  engine::Reading read(std::span<const std::byte> /*tallies*/) const override { return {}; }

 private:
  Fault fault_;
  engine::ModelTraits traits_{.halo = 2,
                              .periodic = {true, true, true},
                              .clock = {1, 100},
                              .fields = {{"load", 1, "kg"}},
                              .default_fields = {"load"},
                              .columns = {}};
};

Recording run_conveyor(int partitions, const std::string& fault) {
  const auto read = [](const engine::ModelInput& input,
                       engine::Warnings& /*warnings*/) -> std::unique_ptr<engine::Model> {
    return std::make_unique<ConveyorModel>(
        static_cast<Fault>(input.root["fault"].choice({"none", "host", "device"})));
  };
  const engine::Case setup =
      read_case("model = 'conveyor'\ngrid = { size = [1, 1, 13], spacing = 1 }",
                {"fault=" + fault, "output.fields.every_steps=4"}, {{"conveyor", {"fault"}, read}});
  Recording recording;
  const gpu::cpu::Faults delays{.max_delay = std::chrono::microseconds(100)};
  recording.outcome =
      engine::Simulation(setup, open_devices(BackEnd::cpu, partitions, delays)).run(recording, false);
  return recording;
}

void expect_conveyed(const Recording& run) {
  for (const Frame& frame : run.frames) {
    for (int plane = 0; plane < 13; ++plane)
      EXPECT_EQ(frame.fields[0][(plane + 2 * frame.stamp.step) % 13], plane);
  }
}

TEST(Engine, RunsAnotherModelWithAWiderHalo) {
  for (const int partitions : {1, 2, 4, 6}) {
    const Recording run = run_conveyor(partitions, "none");
    EXPECT_EQ(run.frames.size(), 26);
    expect_conveyed(run);
  }
}

TEST(Engine, EndsAtAFailureInOnePartitionAndKeepsTheEarlierFrames) {
  for (const char* fault : {"host", "device"}) {
    for (const int partitions : {1, 4}) {
      const Recording run = run_conveyor(partitions, fault);
      EXPECT_EQ(run.outcome.status, Status::failed);
      EXPECT_EQ(run.outcome.message, "the belt tore");
      EXPECT_THAT(run.frame_steps(), testing::ElementsAre(0, 4, 8));
      EXPECT_EQ(run.rows.size(), 1) << "the row of step 0 was lost";
      expect_conveyed(run);
    }
  }
}

SLIPSTREAM_SUITE_ON_EACH_BACK_END(Endings);

TEST_P(Endings, AFailedWriterReleasesAllWhoWaitForIt) {
  for (const char* mode : {"io.mode=async", "io.mode=sync"}) {
    const engine::Case setup = read_case(stirred_case({9, 8, 7}, ""), {mode, "time.steps=1000000000"});
    Recording recording;
    recording.before_part = [](const io::FramePart& part) {
      if (part.stamp.step == 16) throw std::runtime_error("the disk is full");
    };
    const engine::Outcome outcome = engine::Simulation(setup, devices(3)).run(recording, false);
    EXPECT_EQ(outcome.status, Status::failed);
    EXPECT_EQ(outcome.message, "the disk is full");
    EXPECT_EQ(outcome.frames_written, 2);
  }
}

TEST_P(Endings, AStopRequestLeavesARightLastFrameAndRow) {
  const std::string text = stirred_case({9, 8, 7}, "");
  const engine::Case setup = read_case(text, {"time.steps=1000000000"});
  std::atomic<bool> stop = false;
  Recording stopped;
  stopped.before_part = [&](const io::FramePart& part) { stop = part.stamp.step >= 16; };
  const engine::Outcome outcome = engine::Simulation(setup, devices(3)).run(stopped, stop);
  EXPECT_EQ(outcome.status, Status::interrupted);
  EXPECT_TRUE(
      same_bits(stopped, run_case(text, {"time.steps=" + std::to_string(outcome.reached.step)}, devices())));
}

TEST_P(Endings, DivergenceStopsAtOneStepOnAnySplit) {
  const engine::Case setup =
      read_case(stirred_case({9, 8, 7}, ""),
                {"time.steps=100000", "flow.acceleration=[100, 0, 0]", "monitor.every_steps=50000"});
  std::vector<std::int64_t> steps;
  for (const int partitions : {1, 3}) {
    Recording recording;
    const engine::Outcome outcome = engine::Simulation(setup, devices(partitions)).run(recording, false);
    EXPECT_EQ(outcome.status, Status::diverged);
    EXPECT_THAT(outcome.message, HasSubstr("flow.speed"));
    EXPECT_EQ(recording.frames.back().stamp.step, outcome.reached.step);
    steps.push_back(outcome.reached.step);
  }
  EXPECT_EQ(steps[0], steps[1]);
  EXPECT_LT(steps[0], 1000);
}

TEST(MemoryPlan, TakesAtMost84BytesACellOfALargeGrid) {
  const gpu::Devices roomy = open_devices(BackEnd::cpu, 1, {.free_bytes = std::size_t{1} << 40});
  for (const std::vector<int>& cells :
       {std::vector{256, 256, 256}, {500, 300, 250}, {700, 700, 700}, {257, 257, 257}}) {
    const engine::Case setup = read_case(stirred_case(cells, "y"), {"io.mode=off", "initial={}"});
    const auto bytes = static_cast<std::int64_t>(engine::plan_memory(setup, roomy).state_bytes);
    EXPECT_GE(bytes, 80 * setup.grid.box().cells());
    EXPECT_LE(bytes, 84 * setup.grid.box().cells());
  }
}

}  // namespace
}  // namespace slipstream::tests
