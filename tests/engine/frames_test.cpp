// Tests how frames and monitor rows travel from the devices to the writer.
#include <gmock/gmock.h>

#include <cmath>
#include <set>
#include <thread>

#include "tests/support/back_ends.hpp"
#include "tests/support/runs.hpp"

namespace slipstream::tests {
namespace {

using engine::Simulation;
using testing::ElementsAre;

SLIPSTREAM_SUITE_ON_EACH_BACK_END(Frames);

const std::string small_case = stirred_case({9, 8, 7}, "y");

/// Blocks the calling thread until the devices have completed `step`, and returns whether they did. The time
/// limit only keeps a failing test from hanging.
bool hold_until(const Simulation& simulation, std::int64_t step) {
  for (int wait = 0; wait < 60'000 && simulation.completed_step() < step; ++wait) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  return simulation.completed_step() >= step;
}

// Labels: slow
TEST_P(Frames, ThroughASlowWriterEqualThoseOfSyncModeInBoundedMemory) {
  const Overrides every_step{"time.steps=499", "output.fields.every_steps=1", "io.buffers=3"};
  const engine::RunSetup setup = read_case(small_case, every_step);
  Simulation simulation(setup, devices(3));
  std::set<const std::byte*> buffers;
  Recording slow;
  slow.before_part = [&](const io::FramePart& part) {
    // Holding the first frame makes the ring buffer fill up, however slow the steps are.
    if (part.stamp.step == 0) hold_until(simulation, 3);
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    buffers.insert(part.values[0].data());
    EXPECT_LE(simulation.completed_step(), part.stamp.step + 3) << "the devices have run past the ring";
  };
  const engine::Outcome outcome = simulation.run(slow, false);

  Overrides sync = every_step;
  sync.emplace_back("io.mode=sync");
  EXPECT_EQ(outcome.frames_written, 500);
  EXPECT_TRUE(same_bits(slow, run_case(small_case, sync, devices())));
  EXPECT_EQ(buffers.size(), 3);
  EXPECT_GT(outcome.stall_seconds, 0);
}

TEST_P(Frames, DoNotHoldUpTheNextSteps) {
  const Overrides overrides{"time.steps=200", "output.fields.every_steps=50"};
  const engine::RunSetup setup = read_case(small_case, overrides);
  Simulation simulation(setup, devices(2));
  bool overlapped = false;
  Recording held;
  held.before_part = [&](const io::FramePart& part) {
    if (part.stamp.step == 50) overlapped = hold_until(simulation, 110);
  };
  simulation.run(held, false);
  EXPECT_TRUE(overlapped) << "steps 51 to 110 waited for the frame of step 50";
  EXPECT_TRUE(same_bits(held, run_case(small_case, overrides, devices())))
      << "the held frame was overwritten";
}

TEST_P(Frames, DoHoldThemUpInSyncMode) {
  const engine::RunSetup setup =
      read_case(small_case, {"time.steps=200", "output.fields.every_steps=50", "io.mode=sync"});
  Simulation simulation(setup, devices(2));
  Recording held;
  held.before_part = [&](const io::FramePart& part) {
    std::this_thread::sleep_for(std::chrono::milliseconds(30));
    EXPECT_LE(simulation.completed_step(), part.stamp.step);
  };
  EXPECT_EQ(simulation.run(held, false).frames_written, 5);
}

TEST_P(Frames, AreSkippedWholeOnRequestButNeverTheLast) {
  const engine::RunSetup setup =
      read_case(small_case, {"time.steps=100", "output.fields.every_steps=20", "io.when_full=skip"});
  Simulation simulation(setup, devices(3));
  Recording held;
  held.before_part = [&](const io::FramePart& /*part*/) { hold_until(simulation, 100); };
  EXPECT_EQ(simulation.run(held, false).frames_skipped, 3);
  EXPECT_THAT(held.frame_steps(), ElementsAre(0, 20, 100));
  EXPECT_EQ(held.frames.back().fields,
            run_case(small_case, {"time.steps=100"}, devices()).frames.back().fields);
}

TEST_P(Frames, PassInPartsWhereMemoryIsShort) {
  for (const std::string& text : {small_case, stirred_case({7, 8, 9}, ""), stirred_case({31, 17}, "x")}) {
    const engine::RunSetup setup = read_case(text, {"io.memory=12000"});
    Simulation simulation(setup, devices(3));
    Recording parted;
    simulation.run(parted, false);
    EXPECT_GT(simulation.memory().frame_parts, 1);
    EXPECT_LE(simulation.memory().pinned_bytes, 12000);
    EXPECT_TRUE(same_bits(parted, run_case(text, {}, devices())));
  }
}

TEST_P(Frames, AgreeWithTheMonitorsRow) {
  const Recording run = run_case(small_case, {}, devices(2));
  const Frame& frame = run.frames.back();
  const auto cells = static_cast<double>(frame.box().cells());
  std::vector<double> expected(5);
  gpu::for_each_cell(frame.box(), [&](const Index& cell) {
    const double speed =
        std::hypot(frame.velocity(cell, 0), frame.velocity(cell, 1), frame.velocity(cell, 2));
    expected[0] += speed * speed / 2 / cells;
    expected[1] = std::max(expected[1], speed);
    for (int axis = 0; axis < 3; ++axis) expected[2 + axis] += frame.velocity(cell, axis) / cells;
  });
  EXPECT_EQ(run.rows.back().stamp.step, frame.stamp.step);
  EXPECT_THAT(std::vector(run.rows.back().values.begin(), run.rows.back().values.begin() + 5),
              testing::Pointwise(testing::DoubleNear(1e-12), expected));
}

std::vector<std::int64_t> steps_of(const std::string& stream) {
  const Overrides overrides{"time.steps=11", "time.step=1e-3", "output.fields=" + stream};
  return run_case(small_case, overrides, open_devices(BackEnd::cpu)).frame_steps();
}

TEST(Schedules, GiveTheFirstStepTheNearestToEachMultipleAndTheLast) {
  EXPECT_THAT(steps_of("{every_steps = 4}"), ElementsAre(0, 4, 8, 11));
  EXPECT_THAT(steps_of("{every = 2.4e-3}"), ElementsAre(0, 2, 5, 7, 10, 11));
  EXPECT_THAT(steps_of("{every = 1e-9, start = 9e-3}"), ElementsAre(9, 10, 11));
  EXPECT_THAT(steps_of("{every = 100}"), ElementsAre(0, 11));
  EXPECT_THAT(steps_of("{}"), ElementsAre(11));
}

}  // namespace
}  // namespace slipstream::tests
