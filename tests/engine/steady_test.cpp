// Tests stopping at a steady state with the key time.steady.
#include <gmock/gmock.h>

#include "tests/support/back_ends.hpp"
#include "tests/support/runs.hpp"

namespace slipstream::tests {
namespace {

SLIPSTREAM_SUITE_ON_EACH_BACK_END(Steady);

/// The steady temperature of this bar is T = 100 x.
const std::string warming_bar = R"toml(model = "heat"
parameters.N = 24
grid = { size = [1, "1/N"], spacing = "1/N" }
time = { end = 100, steady = 1e-3 }
heat = { conductivity = 1, density = 1, heat_capacity = 1 }
output.fields = { precision = "double" }
[boundary]
default.type = "insulated"
x_min = { type = "temperature", value = 0 }
x_max = { type = "temperature", value = 100 })toml";

double error_of_bar(const Recording& run) {
  const Frame& frame = run.frames.back();
  return largest(frame.box(),
                 [&](const Index& cell) { return frame.temperature(cell) / 100 - frame.position(cell)[0]; });
}

// Labels: slow
TEST_P(Steady, AFlowStopsAtOneStepOnAnySplitWithinItsTolerance) {
  const engine::RunSetup setup = read_case(R"toml(model = "flow"
grid = { size = [0.5, 1], cells = [12, 24] }
time = { end = 1000, steady = 1e-3 }
flow.viscosity = 0.05
monitor.every_steps = 7
output.fields = { precision = "double" }
boundary = { default.type = "periodic", y_min.type = "wall", y_max = { type = "wall", velocity = [2, 0] } })toml");
  const Recording whole = record(setup, devices());
  EXPECT_EQ(whole.outcome.status, engine::Status::steady);
  EXPECT_LT(whole.outcome.reached.time, 30);
  EXPECT_LT(whole.last("residual"), 1e-3);
  const Frame& frame = whole.frames.back();
  EXPECT_LT(largest(frame.box(),
                    [&](const Index& cell) { return frame.velocity(cell, 0) / 2 - frame.position(cell)[1]; }),
            1e-3);
  EXPECT_TRUE(same_bits(whole, record(setup, devices(3))));
}

TEST_P(Steady, NeitherDelaysNorFramesMoveTheStop) {
  const Recording whole = record(read_case(warming_bar), devices());
  EXPECT_EQ(whole.outcome.status, engine::Status::steady);
  const gpu::cpu::Faults delays{.max_delay = std::chrono::microseconds(20)};
  for (const int count : {1, 2, 7})
    EXPECT_TRUE(same_bits(whole, record(read_case(warming_bar), open_devices(GetParam(), count, delays))));
  EXPECT_EQ(record(read_case(warming_bar, {"output.fields.every_steps=37"}), devices()).outcome.reached.step,
            whole.outcome.reached.step);
}

// Labels: slow
TEST_P(Steady, ALongBarWithARowEveryStepDoesNotStopEarly) {
  const Recording run = record(
      read_case(warming_bar, {"parameters.N=512", "monitor.every_steps=1", "time.steady=1e-2"}), devices());
  EXPECT_EQ(run.outcome.status, engine::Status::steady);
  EXPECT_EQ(std::ssize(run.rows), run.outcome.reached.step + 1);
  EXPECT_LT(error_of_bar(run), 1e-2);
  EXPECT_GT(error_of_bar(run), 1e-4) << "it ran far longer than it had to";
}

TEST_P(Steady, TheResidualIsTheChangeScaledByTimeAndRange) {
  const Recording run = record(
      read_case(warming_bar, {"time.steps=230", "monitor.every_steps=10", "output.fields.every_steps=10"}),
      devices(2));
  const auto change = [&](int from, int to) {
    return largest(run.frames[0].box(), [&](const Index& cell) {
      return run.frames[to].temperature(cell) - run.frames[from].temperature(cell);
    });
  };
  const auto residual = [&](int row) { return run.value("residual", run.rows[row]); };
  const auto range = [&](int row) { return run.value("max_temperature", run.rows[row]); };
  EXPECT_EQ(residual(0), 1);
  EXPECT_NEAR(residual(20), change(19, 20) * 20 / range(20), 1e-12);
  EXPECT_EQ(residual(21), residual(20)) << "ten steps are under 5% of 210";
  EXPECT_NEAR(residual(22), change(20, 22) * 11 / range(22), 1e-12);
}

// Labels: serial
TEST_P(Steady, ABlockThatHasEvenedOutInsideGoesOnCooling) {
  const std::string block = R"toml(model = "heat"
grid = { size = [0.02, 0.005], spacing = 0.005 }
time = { end = 1e5, steady = 3e-3 }
heat = { conductivity = 400, density = 8900, heat_capacity = 385 }
initial.temperature = "25 + 5000 * x"
monitor.every_steps = 10
boundary = { default.type = "insulated", x_min = { type = "convection", coefficient = 20, ambient = 25 } })toml";
  const Recording run = record(read_case(block), devices());
  EXPECT_EQ(run.outcome.status, engine::Status::steady);
  EXPECT_TRUE(std::ranges::any_of(run.rows, [&](const io::Row& row) {
    return row.stamp.time < 100 && run.value("residual", row) < 3e-3;
  }));
  EXPECT_NEAR(run.last("box_temperature"), 25, 3e-3 * 87);
}

// Labels: serial
TEST_P(Steady, BlocksThatTradeHeatSlowlyGoOnThoughTheirMeanIsStill) {
  const std::string blocks = R"toml(model = "heat"
grid = { size = [0.05, 0.005], spacing = 0.005 }
time = { end = 1e5, steady = 1e-2 }
heat = { conductivity = 400, density = 8900, heat_capacity = 385 }
boundary.default.type = "insulated"
[body.foam]
shape = "box"
min = [0.02, -1]
max = [0.03, 1]
conductivity = 0.3
density = 300
heat_capacity = 1400)toml";
  for (const std::string start : {"x < 0.025 ? 100 : 20", "max(20, min(100, 260 - 8000 * x))"}) {
    const Recording run = record(read_case(blocks, {"initial.temperature='" + start + "'"}), devices());
    EXPECT_EQ(run.outcome.status, engine::Status::steady);
    EXPECT_NEAR(run.last("max_temperature"), 60, 2e-2 * 80) << start;
  }
}

// Labels: slow
TEST_P(Steady, AFlowThatDecaysSlowlyIsNotSteadyAtItsFirstRows) {
  const Recording run = record(read_case(R"toml(model = "flow"
grid = { size = [0.125, 1], cells = [4, 32] }
time = { end = 1e4, steady = 1e-2 }
flow = { viscosity = 1e-3, speed = 1 }
initial.velocity = ["sin(2 * pi * y)", 0]
monitor.every_steps = 10
boundary.default.type = "periodic")toml"),
                               devices());
  EXPECT_EQ(run.outcome.status, engine::Status::steady);
  EXPECT_LT(run.last("max_speed"), 1e-2);
}

TEST_P(Steady, ARunThatEndsFirstSaysSo) {
  const Recording run = record(read_case(warming_bar, {"time.end=0.1"}), devices());
  EXPECT_EQ(run.outcome.status, engine::Status::unconverged);
  EXPECT_THAT(run.outcome.warnings, testing::ElementsAre(testing::HasSubstr("before it was steady")));
  EXPECT_THAT(record(read_case(warming_bar, {"time.end=3", "monitor.every=5"}), devices()).outcome.warnings,
              testing::ElementsAre(testing::HasSubstr("more rows")));
}

TEST_P(Steady, AFieldThatHasNotYetMovedIsNotSteady) {
  const Recording run = record(read_case(warming_bar, {"boundary.x_max.signal=t > 0.5"}), devices());
  EXPECT_EQ(run.outcome.status, engine::Status::steady);
  EXPECT_LT(error_of_bar(run), 1e-3);
}

}  // namespace
}  // namespace slipstream::tests
