// Tests bodies in the heat model: materials, heating power, cooled surfaces, and the input that is refused.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <numbers>

#include "config/error.hpp"
#include "config/examples.hpp"
#include "tests/support/back_ends.hpp"
#include "tests/support/warnings.hpp"

namespace slipstream::tests {
namespace {

using testing::HasSubstr;

SLIPSTREAM_SUITE_ON_EACH_BACK_END(HeatBodies);

const std::string layered_wall = R"toml(model = "heat"
grid = { size = [0.1, 0.02], spacing = 0.005 }
time.end = 60
heat = { conductivity = 2, density = 1000, heat_capacity = 1 }
body.foam = { shape = "box", min = [0.06, -1], max = [1, 1], conductivity = 0.25, density = 200 }
probes = { joint = [0.06, 0.01], outside = [0.1, 0.013], within = [0.0612, 0] }
output.fields = { fields = ["temperature", "heat_flux"], precision = "double" }
[boundary]
default.type = "insulated"
x_min = { type = "temperature", value = 80 }
x_max = { type = "convection", coefficient = 25, ambient = 10 })toml";

TEST_P(HeatBodies, AWallOfTwoMaterialsHasTheExactFlux) {
  const Recording run = run_case(layered_wall, {}, devices());
  const double flux = 70 / (0.06 / 2 + 0.04 / 0.25 + 1.0 / 25);
  const Frame& frame = run.frames.back();
  EXPECT_LT(largest(frame.box(),
                    [&](const Index& cell) {
                      return frame.fields[1][3 * frame.box().linear_index(cell)] / flux - 1;
                    }),
            1e-9);
  EXPECT_NEAR(run.last("joint.temperature"), 80 - flux * 0.03, 1e-8);
  EXPECT_NEAR(run.last("within.temperature"), 80 - flux * (0.03 + 0.0012 / 0.25), 1e-8);
  EXPECT_NEAR(run.last("outside.temperature"), 10 + flux / 25, 1e-8);
  EXPECT_NEAR(run.last("foam.max_temperature"), 80 - flux * (0.03 + 0.0025 / 0.25), 1e-8);
}

// Labels: slow
TEST_P(HeatBodies, ACooledFinMatchesTheFinEquation) {
  const Frame frame = run_case(R"toml(model = "heat"
grid = { size = [0.062, 0.004, 0.008], spacing = 0.001 }
time.end = 0.06
initial.temperature = 20
boundary = { default.type = "insulated", x_min = { type = "temperature", value = 120 } }
output.fields = { precision = "double" }
[body.fin]
shape = "box"
min = [0, 0.001, 0.001]
max = [0.06, 0.003, 0.007]
conductivity = 200
density = 2000
heat_capacity = 1
surface = { type = "convection", coefficient = 100, ambient = 20 })toml",
                               {}, devices())
                          .frames.back();
  const double m = std::sqrt(100 * 0.016 / (200 * 0.002 * 0.006));
  const double tip = 100 / (m * 200);
  const auto shape = [&](double x) { return std::cosh(m * (0.06 - x)) + tip * std::sinh(m * (0.06 - x)); };
  const double error = largest({{0, 1, 1}, {60, 3, 7}}, [&](const Index& cell) {
    return frame.temperature(cell) - 20 - 100 * shape(frame.position(cell)[0]) / shape(0);
  });
  RecordProperty("error", fmt::to_string(error));
  EXPECT_LT(error, 0.1);
  EXPECT_EQ(frame.temperature({61, 0, 0}), 0);
}

// Labels: slow
TEST_P(HeatBodies, ACurvedSurfaceCoolsWithItsTrueArea) {
  const Recording run = run_case(R"toml(model = "heat"
grid = { size = [0.02, 0.02, 0.02], spacing = 0.001 }
time.end = 10
boundary.default.type = "periodic"
[body.ball]
shape = "sphere"
center = [0.0013, 0.01, 0.0102]
radius = 0.008
conductivity = 1
density = 1e4
heat_capacity = 1
power = 0.5
surface = { type = "convection", coefficient = 20, ambient = 0 })toml",
                                 {}, devices());
  const double flux = 0.5 / (4 * std::numbers::pi * 0.008 * 0.008);
  const double exact = flux / 20 + flux * 0.008 / 2;
  RecordProperty("share", fmt::to_string(run.last("ball.max_temperature") / exact));
  EXPECT_NEAR(run.last("ball.max_temperature"), exact, 0.02 * exact);
}

TEST_P(HeatBodies, AnInsulatedBoxKeepsItsEnergyAndGainsTheBodiesPower) {
  const std::string text = R"toml(model = "heat"
grid = { size = [0.2, 0.13, 0.11], spacing = 0.01 }
time.steps = 300
heat = { conductivity = 1, density = 500, heat_capacity = 2 }
initial.temperature = "300 + 50 * noise()"
body.ball = { shape = "sphere", center = [0.05, 0.06, 0.05], radius = 0.043, conductivity = 30, density = 4000 }
boundary.default.type = "insulated"
output.fields = { fields = ["temperature", "solid"], every_steps = 300, precision = "double" })toml";
  const auto energy = [](const Frame& frame) {
    double sum = 0;
    for (std::size_t cell = 0; cell < frame.fields[0].size(); ++cell)
      sum += 1e-6 * frame.fields[0][cell] * (frame.fields[1][cell] == 1 ? 8000 : 1000);
    return sum;
  };
  for (const int power : {0, 65}) {
    const Recording run = run_case(text, {fmt::format("body.ball.power={}", power)}, devices(2));
    EXPECT_NEAR(energy(run.frames.back()) - energy(run.frames.front()), power * run.outcome.reached.time,
                1e-9);
    EXPECT_LT(run.last("max_temperature") - run.last("min_temperature"), 70);
  }
}

// Labels: slow
TEST_P(HeatBodies, TheHeatSinkShedsTheChipsPower) {
  const Recording run = record(read_case(config::find_example("heat_sink").text), devices());
  EXPECT_EQ(run.outcome.status, engine::Status::steady);
  // The fin efficiency is about 0.96, and the cooled area is 0.0105 m^2.
  EXPECT_NEAR(run.last("fin1.max_temperature"), 25 + 20 / (60 * 0.0105 * 0.96), 1.5);
  EXPECT_GT(run.last("chip.max_temperature"), run.last("base.max_temperature"));
}

std::string wall_refusal(const Overrides& overrides) {
  try {
    read_case(layered_wall, overrides);
  } catch (const config::InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(HeatInput, AnOverlapGoesToTheHigherPriorityOrTheSmallerBody) {
  const std::string pin =
      "body.pin={ shape = 'box', min = [0.05, 0], max = [0.07, 0.01], conductivity = 0.25, density = 200 }";
  const auto pin_cells = [&](const std::string& change) {
    return read_case(layered_wall, {pin, change}).context.report.bodies[1].solid_cells;
  };
  EXPECT_EQ(pin_cells("body.pin.priority=0"), 8);
  EXPECT_EQ(pin_cells("body.foam.priority=1"), 4);
  EXPECT_THAT(wall_refusal({pin, "body.pin.conductivity=9"}),
              HasSubstr("another material; give one a higher priority"));
  EXPECT_THAT(wall_refusal({pin, "body.pin.min=[0.06, 0]", "body.pin.priority=-1"}),
              HasSubstr("loses all its cells"));
}

TEST_P(HeatBodies, AnAcceleratedRunReachesTheSameSteadyStateFarSooner) {
  const std::string_view sink = config::find_example("heat_sink").text;
  const Overrides accelerated{"time={ end = 1000, steady = 1e-4, accelerate = true }", "io.mode=off"};
  const Recording run = record(read_case(sink, accelerated), devices(2));
  EXPECT_EQ(run.outcome.status, engine::Status::steady);
  EXPECT_LT(run.outcome.reached.step, 3000);
  EXPECT_NEAR(run.last("chip.max_temperature"), 64.006, 0.003);  // A plain run needs 140,000 steps for that.
  EXPECT_THAT(warnings_of(sink, accelerated), HasSubstr("are not physical"));
  EXPECT_THAT(refusal_of(sink, with(accelerated, {"parameters.h=0"})),
              HasSubstr("depends on the heat that it holds"));
}

TEST(HeatBodiesInput, APieceThatNoTemperatureReachesIsNotAccelerated) {
  constexpr std::string_view bars = R"toml(model = "heat"
grid = { size = [1, 1], spacing = 0.05 }
time = { end = 1, accelerate = true }
initial.temperature = 1
boundary = { default.type = "insulated", x_min = { type = "temperature", value = 0 } }
body.bar = { shape = "box", min = [0, 0.2], max = [0.3, 0.4], material = "copper" })toml";
  EXPECT_EQ(refusal_of(bars), "");
  EXPECT_THAT(refusal_of(bars, {"body.bar.repeat={ count = 2, step = [0.5, 0] }"}),
              HasSubstr("acts on all of body.bar"));
}

TEST(HeatInput, ANamedMaterialGivesDefaultsAndAKeyOverridesThem) {
  const auto stable_step = [](const std::string& keys) {
    return read_case(layered_wall, {"body={}", "heat={ " + keys + " }"}).context.report.metrics.back().value;
  };
  EXPECT_NEAR(stable_step("material = 'steel'") / stable_step("material = 'Copper'"),
              401.0 / 8933 / 385 / (50.0 / 7800 / 450), 1e-9);
  EXPECT_NEAR(stable_step("material = 'steel'") / stable_step("material = 'steel', conductivity = 100"), 2,
              1e-9);
}

TEST(HeatInput, MistakesAreRefusedWithTheirRemedy) {
  const std::vector<std::pair<Overrides, std::string>> mistakes{
      {{"time.step=0.01"}, "time.step is unstable above 0.00313 s"},
      {{"boundary.x_min.signal=sqrt(10 - t)"}, "not a finite number at t = 10"},
      {{"heat.conductivity=-1"}, "heat.conductivity"},
      {{"boundary.x_max.coefficient=-3"}, "cannot be negative"},
      {{"boundary.x_min.type=wall"}, "insulated"},
      {{"body.foam.power=1", "body.foam.source=1"}, "body.foam.power"},
      {{"body.foam.surface={ type = 'flux', value = 1 }"}, "[heat] fills the box"},
      {{"body.foam.inside=fluid"}, "only in a flow"},
      {{"body.foam.max=[0.061, 1]"}, "covers no cell"},
      {{"flow.viscosity=1"}, "unknown key"}};
  for (const auto& [overrides, remedy] : mistakes) {
    try {
      record(read_case(layered_wall, overrides), open_devices(BackEnd::cpu));
      ADD_FAILURE() << overrides[0] << " was accepted";
    } catch (const config::InputError& error) {
      EXPECT_THAT(error.what(), HasSubstr(remedy));
    }
  }
}

TEST(HeatInput, ABodyBetweenTheCellsIsNamedInAWarning) {
  EXPECT_THAT(read_case(layered_wall).context.warnings, testing::IsEmpty());
  EXPECT_THAT(read_case(layered_wall, {"body.foam.max=[0.072, 1]"}).context.warnings,
              testing::ElementsAre(HasSubstr("83% of its volume")));
}

}  // namespace
}  // namespace slipstream::tests
