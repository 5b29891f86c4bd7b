// Tests patches, flow rates, profiles and sections.
#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "config/examples.hpp"
#include "tests/support/back_ends.hpp"
#include "tests/support/warnings.hpp"

namespace slipstream::tests {
namespace {

using testing::HasSubstr;

SLIPSTREAM_SUITE_ON_EACH_BACK_END(Ports);

constexpr std::string_view narrow_pipe = R"toml(model = "flow"
grid = { origin = [0, -0.005, -0.005], size = [0.128, 0.01, 0.01], spacing = 0.001 }
time.end = 12
flow = { viscosity = 1e-6, density = 998 }
body.pipe = { shape = "cylinder", inside = "fluid", center = [0, 0, 0], axis = [1, 0, 0], radius = 0.004 }
section = { early.slice.x = 0.01, middle.slice.x = 0.0645, late.slice.x = 0.12 }
[boundary]
default.type = "wall"
x_min = { type = "inlet", velocity = [0.02, 0, 0], signal = "min(t, 1)" }
x_max.type = "outlet")toml";

// Labels: slow
TEST_P(Ports, APipeCarriesTheSameFlowThroughEverySection) {
  const Recording run = run_case(narrow_pipe, {}, devices());
  const double rate = 0.02 * std::numbers::pi * 0.004 * 0.004;
  for (const std::string name : {"x_min", "early", "middle", "late"})
    EXPECT_NEAR(run.last(name + ".flow_rate"), rate, 1e-3 * rate) << name;
  EXPECT_NEAR(run.last("x_max.flow_rate"), -run.last("x_min.flow_rate"), 1e-4 * rate);
  EXPECT_NEAR(run.last("x_max.pressure"), 0, 0.005 * run.last("x_min.pressure"));
}

// Labels: slow
TEST_P(Ports, ADevelopedProfileStartsThePoiseuilleFlowAtOnce) {
  const Recording run = run_case(
      narrow_pipe,
      {"grid={ origin = [0, -0.005, -0.005], size = [0.02, 0.01, 0.01], spacing = 0.0005 }",
       "flow.viscosity=1e-5", "time.end=3", "section={ early.slice.x = 0.005 }", "probes.axis=[0.001, 0, 0]",
       "boundary.x_min={ type = 'inlet', flow_rate = '0.06 * litre / minute', profile = 'developed' }"},
      devices());
  const double mean = 1e-6 / (std::numbers::pi * 0.004 * 0.004);
  const double gradient = 8 * 998 * 1e-5 * mean / (0.004 * 0.004);
  EXPECT_NEAR(run.last("x_min.flow_rate"), 1e-6, 1e-11);
  EXPECT_NEAR(run.last("axis.velocity_x"), 2 * mean, 0.02 * 2 * mean);
  EXPECT_NEAR(run.last("x_min.pressure"), gradient * 0.02, 0.025 * gradient * 0.02);
  EXPECT_NEAR(run.last("early.pressure"), gradient * 0.015, 0.025 * gradient * 0.015);
  EXPECT_NEAR(run.last("pipe.friction_force_x"), gradient * 0.02 * 1e-6 / mean,
              0.04 * gradient * 0.02 * 1e-6 / mean);
}

/// A block divides the box into two slits, each 12 cells wide.
constexpr std::string_view two_slits = R"toml(model = "flow"
grid = { size = [4, 2], spacing = "1/16" }
time.end = 12
flow.viscosity = 0.2
body.divider = { shape = "box", min = [-1, 0.75], max = [5, 1.25] }
section.upper = { slice.x = 2, region.min = [0, 1] }
[boundary]
default.type = "wall"
low_in = { face = "x_min", region.max = [0, 1], type = "inlet", flow_rate = 0.3, profile = "developed" }
high_in = { face = "x_min", region.min = [0, 1], type = "outlet", pressure = 2 }
low_out = { face = "x_max", region.max = [0, 1], type = "outlet" }
high_out = { face = "x_max", region.min = [0, 1], type = "outlet", pressure = -2 })toml";

TEST_P(Ports, PatchesOnOneFaceKeepTheirOwnConditions) {
  const Recording run = run_case(two_slits, {}, devices());
  const double resistance = 12 * 0.2 * 4 / std::pow(0.75, 3);
  EXPECT_NEAR(run.last("low_in.flow_rate"), 0.3, 1e-6);
  EXPECT_NEAR(run.last("low_out.flow_rate"), -0.3, 1e-4);
  EXPECT_NEAR(run.last("low_in.pressure"), 0.3 * resistance, 0.02 * 0.3 * resistance);
  EXPECT_NEAR(run.last("high_in.flow_rate"), 4 / resistance, 0.02 * 4 / resistance);
  EXPECT_NEAR(run.last("upper.flow_rate"), run.last("high_in.flow_rate"), 1e-4);
  EXPECT_NEAR(run.last("high_out.pressure"), -2, 0.02);
  EXPECT_NEAR(run.last("upper.pressure"), 0, 0.02);
}

constexpr std::string_view room = R"toml(model = "flow"
grid = { size = [1.5, 1, 1.25], spacing = "1/16" }
time.end = 6
flow.viscosity = 0.05
[boundary]
default.type = "wall"
y_max.type = "slip"
jet = { face = "x_min", region = { center = [0, 0.5, 0.4], radius = 0.21 }, type = "inlet", velocity = [1, 0.2, 0], signal = "min(t, 1)" }
fan = { face = "y_max", region = { min = [0.2, 0, 0.6], max = [0.7, 0, 1.1] }, type = "inlet", flow_rate = -0.05, signal = "min(t, 1)" }
belt = { face = "z_min", region = { min = [0.3, 0.2, 0], max = [1.2, 0.8, 0] }, type = "wall", velocity = ["x / 2", 0, 0] }
door = { face = "x_max", region = { max = [0, 0.5, 0.8] }, type = "outlet" }
vent = { face = "x_max", region = { min = [0, 0.5, 0.5] }, type = "outlet" })toml";

// Labels: slow
TEST_P(Ports, WhatEntersARoomLeavesIt) {
  const Recording run = run_case(room, {}, devices());
  const double jet = std::numbers::pi * 0.21 * 0.21;
  EXPECT_NEAR(run.last("jet.flow_rate"), jet, 1e-3 * jet);
  EXPECT_NEAR(run.last("fan.flow_rate"), -0.05, 1e-6);
  EXPECT_LT(run.last("door.flow_rate"), -0.01);
  EXPECT_NEAR(run.last("door.flow_rate") + run.last("vent.flow_rate"), 0.05 - jet, 1e-3 * jet);
}

TEST_P(Ports, AnOutletInAWallDoesNotThrottleAConvergingFlow) {
  const Recording run = run_case(R"toml(model = "flow"
grid = { size = [2, 2], spacing = 0.05 }
time.end = 20
flow = { viscosity = 0.01, speed = 1 }
[boundary]
default.type = "wall"
x_min = { type = "outlet", pressure = 0.5 }
slot = { face = "x_max", type = "outlet", region = { min = [0, 0.8], max = [0, 1.2] } })toml",
                                 {}, devices());
  // A potential flow at Bernoulli's speed carries pi / 4 of speed times width through the slot.
  EXPECT_NEAR(run.last("x_min.flow_rate"), 0.1 * std::numbers::pi, 0.02);
  EXPECT_NEAR(run.last("slot.pressure"), 0, 0.07);
}

// Labels: slow
TEST_P(Ports, AnInletsPressureDoesNotDependOnTheStep) {
  constexpr std::string_view slit = R"toml(model = "flow"
grid = { size = [2, 1], spacing = 0.0625 }
time.end = 30
flow.viscosity = 0.004
initial.velocity = ["6*y*(1-y)", 0]
boundary = { default.type = "wall", x_min = { type = "inlet", flow_rate = 1, profile = "developed" }, x_max.type = "outlet" })toml";
  EXPECT_EQ(warnings_of(slit, {"boundary.x_max.signal=1", "time.end=1"}), "");
  for (const char* speed : {"flow.speed=1.5", "flow.speed=4"})
    EXPECT_NEAR(run_case(slit, {speed}, devices()).last("x_min.pressure"), 0.096, 0.05 * 0.096) << speed;
}

TEST_P(Ports, APipeBetweenOutletsCarriesTheirPressureDifferenceAsFriction) {
  const Recording run =
      run_case(narrow_pipe,
               {"grid={ origin = [0, -0.0048, -0.0048], size = [0.004, 0.0096, 0.0096], spacing = 0.0004 }",
                "flow={ viscosity = 1e-4, speed = 0.02 }", "time.end=0.25", "section={}",
                "boundary.x_min={ type = 'outlet', pressure = 1e-3 }"},
               devices());
  const double force = 1e-3 * std::numbers::pi * 0.004 * 0.004;
  EXPECT_NEAR(run.last("pipe.force_x"), force, 0.015 * force);
  EXPECT_NEAR(run.last("pipe.pressure_force_x"), 0, 0.03 * force);
}

TEST_P(Ports, ASectionsRegionHasItsTrueArea) {
  const Recording run =
      run_case(room,
               {"boundary={ default.type = 'periodic' }", "initial.velocity=[1, 0, 0]", "time={ steps = 1 }",
                "section.disc={ slice.x = 1, region = { center = [0, 0.43, 0.5], radius = 0.22 } }"},
               devices());
  EXPECT_NEAR(run.last("disc.flow_rate"), std::numbers::pi * 0.22 * 0.22, 2e-4);
}

TEST_P(Ports, GiveTheSameBitsOnAnySplitAndASectionChangesNone) {
  const Overrides brief{"time={ steps = 40 }", "monitor.every_steps=7",
                        "body.ball={ shape = 'sphere', center = [0.7, 0.5, 0.3], radius = 0.3 }"};
  const Overrides measured =
      with(brief, {"section={ a.slice.x = 0.75, b.slice.y = 0.3, c.slice.z = 0.9 }",
                   "output.skin={ surface = 'ball', fields = ['pressure', 'mean_wall_shear'] }",
                   "output.fields={}"});
  const Recording whole = run_case(room, measured, devices());
  EXPECT_TRUE(same_bits(whole, run_case(room, measured, devices(3))));
  EXPECT_EQ(whole.last_frame("fields").fields, run_case(room, brief, devices()).last_frame("fields").fields);
}

TEST_P(Ports, AUniformStreamStaysUniformBetweenSeveralInlets) {
  const Recording run = run_case(R"toml(model = "flow"
grid = { size = [2, 1], spacing = 0.1 }
time.steps = 200
flow.viscosity = 0.01
run.precision = "double"
initial.velocity = [1, 0.3]
boundary = { default.type = "outlet", x_min = { type = "inlet", velocity = [1, 0.3] }, y_min = { type = "inlet", velocity = [1, 0.3] } })toml",
                                 {}, devices());
  EXPECT_NEAR(run.last("max_speed"), std::hypot(1, 0.3), 1e-12);
  EXPECT_NEAR(run.last("x_min.flow_rate"), 1, 1e-12);
  EXPECT_NEAR(run.last("y_min.flow_rate"), 0.6, 1e-12);
  EXPECT_NEAR(run.last("x_max.flow_rate") + run.last("y_max.flow_rate"), -1.6, 1e-12);
}

// Labels: slow
TEST_P(Ports, TheManifoldSplitsItsFlow) {
  const std::string_view manifold = config::find_example("manifold").text;
  EXPECT_EQ(warnings_of(manifold), "");
  const Recording run = run_case(manifold, {"parameters.N=8", "time.end=6", "io.mode=off"}, devices());
  const double rate = 0.1e-3 / 60;
  EXPECT_NEAR(run.last("feed.flow_rate"), rate, 1e-5 * rate);
  EXPECT_NEAR(run.last("first.flow_rate") + run.last("second.flow_rate"), -rate, 1e-3 * rate);
  EXPECT_NEAR(run.last("between.flow_rate"), -run.last("second.flow_rate"), 1e-3 * rate);
  EXPECT_NEAR(run.last("second.flow_rate") / rate, -0.55, 0.05);
}

TEST(PortInput, OpeningsHaveTheirTrueAreas) {
  const engine::SetupReport report = read_case(room).context.report;
  ASSERT_EQ(report.openings.size(), 4);
  for (const auto& [name, area] :
       {std::pair{"jet", std::numbers::pi * 0.21 * 0.21}, {"fan", 0.25}, {"door", 0.4}, {"vent", 0.375}})
    EXPECT_NEAR(std::ranges::find(report.openings, name, &engine::SetupReport::Opening::name)->area, area,
                5e-4 * area)
        << name;
}

TEST(PortInput, BadPatchesAndSectionsAreRefusedWithTheirLines) {
  const auto expect = [](const Overrides& overrides, const char* words) {
    EXPECT_THAT(refusal_of(room, overrides), HasSubstr(words));
  };
  expect({"boundary.jet.region.radius=0.01"},
         "case.toml:8: boundary.jet covers no fluid cell of x_min; move");
  expect({"body.plug={ shape = 'box', min = [1.2, -1, -1], max = [2, 0.5, 2] }"},
         "case.toml:11: boundary.door covers no fluid cell");
  expect({"boundary.door.region.max=[0, 0.6, 0.8]"},
         "case.toml:12: boundary.vent overlaps boundary.door on x_max; give");
  expect({"body.screen={ shape = 'box', min = [1, -1, -1], max = [1.2, 2, 2] }"},
         "is an inlet with no way out");
  expect({"boundary.door.type=wall", "boundary.vent.type=slip"}, "is an inlet with no way out");
  expect({"boundary.z_min.type=periodic", "boundary.z_max.type=periodic"}, "boundary.belt.face is periodic");
  expect({"boundary.jet.flow_rate=1"}, "flow_rate");
  expect({"boundary.jet.face=left"}, "boundary.jet.face");
  expect({"boundary.extra.type=wall"}, "to make it a patch, add face =");
  expect({"boundary.y_max.region.min=[0, 0, 0]"}, "add a patch with a name of your own");
  expect({"boundary.xmin.type=wall"}, "x_min");
  expect({"probes.jet=[1, 0.5, 0.5]"}, "has the same name as probes.jet");
  expect({"section.cut.slice.x=2"}, "section.cut.slice.x lies outside the box");
  expect({"section.cut.slice={ x = 1, y = 0.5 }"}, "must name one plane");
  expect({"section.cut={ slice.x = 1, region.min = [0, 3, 3] }"}, "meets no fluid cell");
}

}  // namespace
}  // namespace slipstream::tests
