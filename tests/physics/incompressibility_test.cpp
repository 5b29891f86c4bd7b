// Tests that the time step and the open faces keep artificial sound out of the results.
#include <fmt/format.h>

#include <cmath>
#include <complex>
#include <numbers>

#include "tests/support/back_ends.hpp"
#include "tests/support/warnings.hpp"

namespace slipstream::tests {
namespace {

using testing::HasSubstr;

SLIPSTREAM_SUITE_ON_EACH_BACK_END(Incompressible);

/// Returns the smallest and the largest value of a column from the time `start` on.
std::pair<double, double> range_of(const Recording& run, std::string_view column, double start) {
  std::vector<double> values;
  for (const io::Row& row : run.rows) {
    if (row.stamp.time >= start) values.push_back(run.value(column, row));
  }
  return {std::ranges::min(values), std::ranges::max(values)};
}

constexpr std::string_view pulsing_channel = R"toml(model = "flow"
grid = { size = [20, 1], spacing = 0.0625 }
time.end = 8
flow.viscosity = 0.01
initial.velocity = ["6*y*(1-y)", 0]
monitor.every = 0.1
[boundary]
default.type = "wall"
x_min = { type = "inlet", velocity = ["6*y*(1-y)", 0], signal = "1 + 0.3*sin(2*pi*t/4)" }
x_max.type = "outlet")toml";

// Labels: slow
TEST_P(Incompressible, APulsingChannelSwingsAsItsInletDoes) {
  const Recording run = run_case(pulsing_channel, {}, devices());
  const auto [min, max] = range_of(run, "box_velocity_x", 0);
  EXPECT_NEAR(max - min, 0.6, 0.03 * 0.6);
  EXPECT_NEAR(range_of(run, "x_max.flow_rate", 0).first, -1.3, 0.01);
  EXPECT_EQ(warnings_of(run), "");
}

// Labels: slow
TEST_P(Incompressible, TooLongAStepIsNamedAndTheAdviceHelps) {
  const Overrides too_long{"time.step=0.00125", "time.end=16"};
  EXPECT_THAT(warnings_of(pulsing_channel, too_long),
              HasSubstr("too long for the changes of boundary.x_min.signal"));
  const std::string warning = warnings_of(run_case(pulsing_channel, too_long, devices()));
  ASSERT_THAT(warning, HasSubstr("inflow and outflow differed"));
  const std::string advice = "set time.step to ";
  const double step = std::stod(warning.substr(warning.rfind(advice) + advice.size()));
  const Recording run = run_case(pulsing_channel, {fmt::format("time.step={}", step)}, devices());
  EXPECT_EQ(warnings_of(run), "");
  EXPECT_NEAR(range_of(run, "box_velocity_x", 0).second, 1.3, 0.01);
}

// Labels: slow
TEST_P(Incompressible, ASingleStrokeOrALateRampShortensTheStepToo) {
  const auto step_for = [](const std::string& signal) {
    return read_case(pulsing_channel, {"time.end=200", "boundary.x_min.signal='" + signal + "'"})
        .model()
        .clock.time_step;
  };
  const double usual = step_for("min(t, 1)");
  EXPECT_EQ(usual, step_for("1"));
  EXPECT_LT(step_for("0.5 + 0.5 * max(0, min(t - 20, 1))"), usual / 10);
  EXPECT_LT(step_for("sin(pi*t/4)^2 * (t < 4)"), usual / 5);
  const Recording run =
      run_case(pulsing_channel,
               {"time.end=6", "initial={}", "boundary.x_min.signal='sin(pi*t/4)^2 * (t < 4)'"}, devices());
  const auto [min, max] = range_of(run, "x_max.flow_rate", 0);
  EXPECT_NEAR(min, -1, 0.015);
  EXPECT_NEAR(max, 0, 0.015);
}

constexpr std::string_view microchannel = R"toml(model = "flow"
parameters = { H = "100 * um", profile = "6e-3 * y * (H - y) / H^2" }
grid = { size = ["10 * mm", "H"], spacing = "H / 10" }
time.end = 0.1
flow = { viscosity = 1e-6, density = 1000 }
initial.velocity = ["profile", 0]
boundary = { default.type = "wall", x_min = { type = "inlet", velocity = ["profile", 0] }, x_max.type = "outlet" }
probes = { first = [0.1e-3, 50e-6], last = [9.9e-3, 50e-6] })toml";

// Labels: slow
TEST_P(Incompressible, ALongMicrochannelCarriesThePoiseuilleFlow) {
  const Recording run = run_case(microchannel, {}, devices());
  EXPECT_NEAR(run.last("first.velocity_x"), 1.49e-3, 0.01 * 1.49e-3);
  EXPECT_NEAR(run.last("last.velocity_x"), 1.49e-3, 0.01 * 1.49e-3);
  EXPECT_NEAR(run.last("first.pressure"), 11.9, 0.02 * 11.9);
  EXPECT_NEAR(run.last("dissipation"), 12 * 1e-6 * 1e-6 / 1e-8, 0.02 * 1.2e-3);
  EXPECT_EQ(warnings_of(run), "");
}

// Labels: slow
TEST_P(Incompressible, ALargeRangeOfDensityIsNamed) {
  const Recording run = run_case(
      microchannel, {"time.step=1.25e-5", "parameters.profile='0.06 * y * (H - y) / H^2'"}, devices());
  EXPECT_THAT(warnings_of(run), HasSubstr("density varied by"));
}

// Labels: slow
TEST_P(Incompressible, AnOscillatingPressureGivesWomersleyFlow) {
  constexpr std::string_view slit = R"toml(model = "flow"
grid = { size = [0.5, 1], spacing = "1/32" }
time.end = 40
flow = { viscosity = 0.02, speed = 1 }
monitor.every = 0.1
probes.middle = [0.25, 0.5]
[boundary]
default.type = "wall"
x_min = { type = "outlet", pressure = 0.5, signal = "sin(t)" }
x_max.type = "outlet")toml";
  const Recording run = run_case(slit, {}, devices());
  const std::complex<double> i(0, 1);
  const std::complex<double> kh = std::sqrt(i / 0.02) / 2.0;
  const std::complex<double> flow_rate = (1.0 - std::tanh(kh) / kh) / i;
  const std::complex<double> speed = (1.0 - 1.0 / std::cosh(kh)) / i;
  for (const io::Row& row : run.rows) {
    if (row.stamp.time < 33) continue;
    const std::complex<double> phase = std::exp(i * row.stamp.time);
    EXPECT_NEAR(run.value("x_min.flow_rate", row), (flow_rate * phase).imag(), 0.015 * std::abs(flow_rate));
    EXPECT_NEAR(run.value("middle.velocity_x", row), (speed * phase).imag(), 0.015 * std::abs(speed));
  }
  EXPECT_EQ(warnings_of(run), "");
}

TEST_P(Incompressible, ASoundPulseLeavesWithLittleEcho) {
  constexpr std::string_view tube = R"toml(model = "flow"
parameters.pulse = "0.5 * exp(-((x - 0.4) / 0.06)^2)"
grid = { size = [1, 0.01], spacing = 0.0025 }
time.steps = 1000
flow = { viscosity = 1e-4, speed = 1 }
initial = { pressure = "pulse", velocity = ["1 + pulse / 11.547", 0] }
monitor.every_steps = 1
boundary = { default.type = "periodic", x_min = { type = "inlet", velocity = [1, 0] }, x_max.type = "outlet" }
probes.a = [0.6, 0.005])toml";
  for (const char* sponge : {"boundary.x_max.sponge=0.125", "boundary.x_max.sponge=0"}) {
    const Recording run = run_case(tube, {sponge}, devices());
    const auto [min, max] = range_of(run, "a.pressure", run.rows[300].stamp.time);
    EXPECT_LT(std::max(max, -min), 0.05 * range_of(run, "a.pressure", 0).second) << sponge;
  }
}

TEST_P(Incompressible, AVortexLeavesWithoutShakingTheBox) {
  constexpr std::string_view stream = R"toml(model = "flow"
parameters.swirl = "4 * exp(-((x - 1.4)^2 + (y - 0.5)^2) / 0.12^2)"
grid = { size = [2, 1], spacing = "1/64" }
time.end = 1.5
flow.viscosity = 5e-4
initial.velocity = ["1 - (y - 0.5) * swirl", "(x - 1.4) * swirl"]
initial.pressure = "-0.12^2 / 4 * swirl^2"
monitor.every_steps = 10
boundary = { default.type = "slip", x_min = { type = "inlet", velocity = [1, 0] }, x_max.type = "outlet" })toml";
  const Recording run = run_case(stream, {}, devices());
  const auto [min, max] = range_of(run, "x_min.pressure", 0);
  EXPECT_LT(std::max(max, -min), 0.15 * 0.0576);  // The suction in its core is 0.0576 Pa.
  EXPECT_NEAR(run.last("max_speed"), 1, 0.03);
}

// Labels: slow
TEST_P(Incompressible, NoJetStartsBetweenAnInletAndAFloor) {
  constexpr std::string_view floor = R"toml(model = "flow"
grid = { size = [6, 2], spacing = 0.05 }
time.end = 1
flow = { viscosity = 1.5e-5, smagorinsky = 0.17 }
initial.velocity = [20, 0]
[boundary]
y_max.type = "slip"
y_min.type = "wall"
x_min = { type = "inlet", velocity = [20, 0] }
x_max = { type = "outlet", sponge = 0.75 })toml";
  const Recording run = run_case(floor, {}, devices());
  const Frame& frame = run.frames.back();
  for (const int x : {5, 60}) {
    const double peak =
        largest({{x, 0, 0}, {x + 1, 40, 1}}, [&](const Index& cell) { return frame.velocity(cell, 0); });
    EXPECT_LT(peak, 1.03 * frame.velocity({x, 30, 0}, 0));
  }
  EXPECT_NEAR(run.last("x_min.flow_rate"), 40, 1e-3);
}

}  // namespace
}  // namespace slipstream::tests
