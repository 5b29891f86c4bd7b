// Tests that passes of several steps give the very bits of single steps.
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "gpu/cuda/waves.hpp"
#include "tests/support/back_ends.hpp"
#include "tests/support/random_cases.hpp"
#include "tests/support/runs.hpp"

namespace slipstream::tests {
namespace {

SLIPSTREAM_SUITE_ON_EACH_BACK_END(Passes);

/// Returns 3D sizes, of which some span several of a GPU's tiles, or just reach into one.
std::vector<int> random_cells(Dice& dice, int tile, int least) {
  std::vector<int> cells(3);
  for (int& count : cells) count = dice(0, 2) == 0 ? dice(tile - 4, tile + 6) : dice(least, 19);
  return cells;
}

/// Returns the run with single steps.
Recording expect_same_bits(const std::string& text, const Overrides& overrides, int steps, BackEnd back_end,
                           int partitions) {
  SCOPED_TRACE(fmt::format("{} partitions of\n{}\n{}", partitions, text, fmt::join(overrides, "\n")));
  Recording single =
      record(read_case(text, with(overrides, {"run.steps_per_pass=1"})), open_devices(back_end));
  const engine::RunSetup setup =
      read_case(text, with(overrides, {fmt::format("run.steps_per_pass={}", steps)}));
  const Recording passes =
      record(setup, open_devices(back_end, std::min(partitions, setup.input().layout.size[2] / steps)));
  EXPECT_EQ(single.steps_per_pass, 1);
  EXPECT_EQ(passes.steps_per_pass, steps);
  EXPECT_NE(single.outcome.status, engine::Status::failed) << single.outcome.message;
  EXPECT_EQ(passes.outcome.message, single.outcome.message);
  EXPECT_TRUE(same_bits(passes, single));
  return single;
}

// Labels: slow
TEST_P(Passes, OfRandomFlowsGiveTheBitsOfSingleStepsOnAnySplit) {
  for_each_seed(40, [](Dice& dice) {
    const std::vector<int> cells = random_cells(dice, 32, 8);
    const Overrides flow = random_flow(dice, cells);
    const Overrides watching = random_watching(dice, 0.1, 0.9);
    expect_same_bits(stirred_case(cells, ""), with(flow, watching), 2, GetParam(), dice(1, 5));
  });
}

// Labels: slow
TEST_P(Passes, OfRandomConductionGiveTheBitsOfSingleStepsOnAnySplit) {
  for_each_seed(30, [](Dice& dice) {
    std::vector<int> cells = random_cells(dice, 60, 3);
    // Rows of 100 cells or more are padded to whole runs.
    const bool is_padded = dice(0, 3) == 0;
    if (is_padded) cells = {dice(120, 127), dice(3, 12), 128};
    for (int& count : cells) count += is_padded ? 0 : -count & 3;
    std::string periodic;
    Overrides overrides = random_watching(dice, 290, 315);
    for (int axis = 0; axis < 3; ++axis) {
      const char name = engine::axis_names[axis];
      if (dice(0, 2) == 0 && !(is_padded && axis == 0)) periodic += name;
    }
    overrides.emplace_back(dice(0, 1) == 0 ? "run.precision=single" : "run.precision=double");
    if (dice(0, 1) == 0) {
      for (const char name : engine::axis_names) {
        if (periodic.find(name) != std::string::npos) continue;
        overrides.push_back(
            fmt::format("boundary.{}_min={{ type = 'temperature', value = {} }}", name, dice(280, 330)));
        overrides.push_back(
            fmt::format("boundary.{}_max={{ type = 'flux', value = {} }}", name, dice(-900, 900)));
      }
    }
    expect_same_bits(warmed_case(cells, periodic), overrides, 3, GetParam(), dice(1, 5));
  });
}

// Labels: serial
TEST_P(Passes, RepairThinPlatesAndBodiesThatCrossEachFace) {
  for (const char axis : {'x', 'z'})
    expect_same_bits(stirred_tunnel({21, 23, 27}, axis), {"time.steps=17"}, 2, GetParam(), 3);
}

TEST_P(Passes, WrapInTheSmallestBoxes) {
  for (const std::vector<int>& cells : {std::vector{2, 2, 2}, {2, 3, 4}, {3, 2, 33}}) {
    for (const char* walls : {"", "xz"}) expect_same_bits(stirred_case(cells, walls), {}, 2, GetParam(), 2);
  }
  expect_same_bits(warmed_case({4, 2, 4}, "xyz"), {}, 3, GetParam(), 1);
}

// Labels: serial
TEST_P(Passes, DivergeAtTheSameStepAndPlaceAndLeaveTheSameFrame) {
  const std::string flow = R"toml(model = "flow"
grid = { size = [10, 6, 12], spacing = 1 }
time.steps = 900
flow = { viscosity = 1e-6, speed = 1 }
initial.velocity = ["noise()", "noise()", "noise()"]
boundary.default.type = "periodic"
output.fields.precision = "double")toml";
  for (const char* push : {"flow.acceleration=[0.2, 0, 0]", "flow.acceleration=[0, 0.21, 0]"}) {
    for (const Overrides& body :
         {Overrides{}, {"body.ball={ shape = 'sphere', center = [3, 3, 0], radius = 1.2 }"}}) {
      EXPECT_EQ(expect_same_bits(flow, with(body, {push}), 2, GetParam(), 2).outcome.status,
                engine::Status::diverged);
    }
  }
  for (const char* source : {"heat.source=1e42", "heat.source=1.1e42", "heat.source=1.2e42"}) {
    const Overrides overflow{source, "run.precision=single", "time.steps=4000", "output.fields={}",
                             "monitor={}"};
    EXPECT_EQ(expect_same_bits(warmed_case({8, 8, 8}, "xyz"), overflow, 3, GetParam(), 2).outcome.status,
              engine::Status::diverged);
  }
}

// Labels: serial
TEST_P(Passes, GiveWayToSingleStepsWhereTheyCannotBeMade) {
  const auto steps_per_pass = [](const std::string& text, const Overrides& overrides, int partitions) {
    return run_case(text, with({"time.steps=4", "run.steps_per_pass=3"}, overrides), devices(partitions))
        .steps_per_pass;
  };
  const std::string box = stirred_case({6, 6, 7}, "x");
  EXPECT_EQ(steps_per_pass(box, {}, 3), 2);
  EXPECT_EQ(steps_per_pass(box, {}, 4), 1);
  EXPECT_EQ(steps_per_pass(box, {"run.precision=double"}, 1), 1);
  EXPECT_EQ(steps_per_pass(box, {"monitor.every_steps=1"}, 1), 1);
  EXPECT_EQ(steps_per_pass(stirred_case({6, 6}, "x"), {}, 1), 1);
  EXPECT_EQ(steps_per_pass(warmed_case({8, 8, 8}, ""), {"run.steps_per_pass=2"}, 1), 1);
  EXPECT_EQ(steps_per_pass(warmed_bodies({16, 20, 20}, "", true), {}, 1), 1);
  EXPECT_EQ(steps_per_pass(stirred_case({64, 64, 64}, "x"), {"run.steps_per_pass=Auto"}, 1),
            GetParam() == BackEnd::gpu ? 2 : 1);
}

TEST(PassInput, NamesTheValuesThatItTakes) {
  for (const std::string value : {"0", "4", "1.5", "fast", "true"}) {
    EXPECT_THAT(
        [&] {
          read_case(stirred_case({6, 6, 6}, ""), {"run.steps_per_pass=" + value});
        },
        testing::ThrowsMessage<std::runtime_error>(testing::HasSubstr(R"(must be "auto", 1, 2 or 3)")));
  }
}

TEST(PassPlans, AreWholeWhereverNothingFallsBetween) {
  const engine::RunSetup setup =
      read_case(warmed_case({8, 8, 8}, ""), {"time.steps=1000", "io.mode=off", "monitor={}"});
  engine::Planner planner(setup, 3);
  std::map<std::int64_t, int> lengths;
  engine::Pass before{-1, -1, -1};
  while (!planner.batch().ends_run) {
    planner.advance(1000);
    for (const engine::Pass& pass : planner.batch().passes()) {
      ASSERT_EQ(pass.number, before.number + 1);
      ASSERT_EQ(pass.first, before.last + 1);
      ++lengths[pass.last - pass.first + 1];
      before = pass;
    }
  }
  // Step 0 is a pass of its own, and one step is left over before each row.
  EXPECT_EQ(lengths, (std::map<std::int64_t, int>{{1, 11}, {3, 330}}));
}

TEST(PassDepths, FillTheLastWaveOfBlocks) {
  using gpu::cuda::depth_for_full_waves;
  EXPECT_EQ(depth_for_full_waves(50, 200, 100, 128, 6), 100);
  EXPECT_EQ(depth_for_full_waves(50, 300, 100, 128, 6), 75);  // Three layers would leave half a wave empty.
  EXPECT_EQ(depth_for_full_waves(1, 7, 100, 128, 6), 1);
}

}  // namespace
}  // namespace slipstream::tests
