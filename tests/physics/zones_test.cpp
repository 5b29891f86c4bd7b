// Tests fans and porous regions against their laws.
#include <cmath>
#include <numbers>

#include "tests/support/back_ends.hpp"
#include "tests/support/warnings.hpp"

namespace slipstream::tests {
namespace {

using testing::HasSubstr;

SLIPSTREAM_SUITE_ON_EACH_BACK_END(Zones);

// No side of a zone lies on a side of a cell.
constexpr std::string_view fan_and_filter = R"toml(model = "flow"
grid = { size = [0.4, 0.04], spacing = 0.005 }
time.end = 4
flow = { viscosity = 1.5e-5, density = 1.2 }
boundary = { default.type = "slip", x_min.type = "outlet", x_max.type = "outlet" }
zone.fan = { shape = "cylinder", center = [0.0913, 0.02], axis = [1, 0], radius = 0.1, length = 0.0071, pressure_rise = 30 }
zone.filter = { shape = "box", min = [0.2012, 0], max = [0.2435, 0.04], permeability = 1e-7, inertial_loss = 200 }
output.fields.precision = "double")toml";

double speed_by_laws(double rise, double permeability, double loss) {
  const double linear = 1.8e-5 / permeability * 0.0423;
  const double quadratic = 0.6 * loss * 0.0423;
  return 2 * rise / (linear + std::sqrt(linear * linear + 4 * quadratic * rise));
}

TEST_P(Zones, AFanAndAFilterSettleAtTheFlowRateOfTheirLaws) {
  const Recording run = run_case(fan_and_filter, {}, devices());
  const double speed = speed_by_laws(30, 1e-7, 200);
  EXPECT_NEAR(run.last("x_min.flow_rate"), 0.04 * speed, 0.002 * 0.04 * speed);
  EXPECT_EQ(warnings_of(run), "");
  // The velocity is the same in the zones as between them, and the pressure there has the whole rise.
  const Frame& frame = run.frames.back();
  EXPECT_LT(largest(frame.box(), [&](const Index& cell) { return frame.velocity(cell, 0) - speed; }),
            0.005 * speed);
  EXPECT_NEAR(frame.pressure({30, 3, 0}), 30, 0.1);
}

// Labels: slow
TEST_P(Zones, SoTheyDoWithADenseFilterAndInARefinedBox) {
  const double slow = 0.04 * speed_by_laws(30, 2e-9, 200);
  EXPECT_NEAR(run_case(fan_and_filter, {"zone.filter.permeability=2e-9", "time.end=1"}, devices())
                  .last("x_min.flow_rate"),
              slow, 0.01 * slow);
  const double usual = 0.04 * speed_by_laws(30, 1e-7, 200);
  for (const char* end : {"0.3", "0.22"}) {
    const Overrides box{fmt::format("refine.a={{ level = 1, min = [0.15, 0], max = [{}, 0.04] }}", end),
                        "flow.smagorinsky=0.17"};
    EXPECT_NEAR(run_case(fan_and_filter, box, devices()).last("x_min.flow_rate"), usual, 0.01 * usual) << end;
  }
}

// Labels: slow
TEST_P(Zones, AFanThatFillsAPipeDrivesThePoiseuilleFlow) {
  const Recording run = run_case(R"toml(model = "flow"
grid = { origin = [-0.6, 0, -0.6], size = [1.2, 1, 1.2], spacing = 0.05 }
time.end = 5
flow.viscosity = 0.05
boundary.default.type = "periodic"
body.pipe = { shape = "cylinder", center = [0, 0, 0], axis = [0, 1, 0], radius = 0.5, inside = "fluid" }
zone.fan = { shape = "cylinder", center = [0, 0.02, 0], axis = [0, -1, 0], radius = 0.5, length = 0.13, pressure_rise = 0.8 }
section.middle.slice.y = 0.5)toml",
                                 {}, devices());
  EXPECT_NEAR(run.last("middle.flow_rate"), -std::numbers::pi / 8, 0.006);
  EXPECT_NEAR(run.last("pipe.force_y"), -0.8 * std::numbers::pi / 4, 0.006);
}

TEST_P(Zones, AFilterBehindAnInletHasItsPressureDrop) {
  const Recording run =
      run_case(fan_and_filter,
               {"zone.fan.pressure_rise=0", "boundary.x_min={ type = 'inlet', velocity = [2, 0] }",
                "initial.velocity=[2, 0]"},
               devices());
  EXPECT_NEAR(run.last("x_min.pressure") - run.last("x_max.pressure"), 0.0423 * (360 + 480), 0.05);
  EXPECT_EQ(warnings_of(run), "");
}

// Labels: slow
TEST_P(Zones, AFilterAtAnInletOrAnOutletShiftsNoPressure) {
  const Overrides stream{"boundary.x_min={ type = 'inlet', velocity = [1, 0] }", "initial.velocity=[1, 0]",
                         "flow.viscosity=1e-3"};
  for (const auto& [low, high] :
       {std::pair{0.3, 0.4}, {0.39, 0.4}, {0.0, 0.4}, {0.0, 0.005}, {0.0, 0.02}, {0.005, 0.01}}) {
    const std::string filter = fmt::format(
        "zone={{ filter = {{ shape = 'box', min = [{}, 0], max = [{}, 0.04], inertial_loss = {} }} }}", low,
        high, 5 / (high - low));
    const Recording run =
        run_case(fan_and_filter, with(stream, {filter, "boundary.x_max.sponge=0.05"}), devices());
    EXPECT_NEAR(run.last("x_min.pressure"), 3, high == 0.005 ? 0.15 : 0.06) << filter;
    EXPECT_NEAR(run.last("x_max.pressure"), 0, 0.06) << filter;
  }
}

TEST(ZoneInput, AThinZoneAlongTheSideOfARefinedBoxIsWarnedOf) {
  const auto warns = [](double low, double high) {
    return warnings_of(fan_and_filter,
                       {fmt::format("refine.a={{ level = 1, min = [{}, 0], max = [{}, 0.04] }}", low, high)})
               .find("zone.fan is thin") != std::string::npos;
  };
  EXPECT_TRUE(warns(0.09, 0.15));
  EXPECT_TRUE(warns(0.1, 0.15));
  EXPECT_TRUE(warns(0.03, 0.08));
  EXPECT_FALSE(warns(0.08, 0.15));
  EXPECT_FALSE(warns(0.11, 0.15));
}

// Labels: slow
TEST_P(Zones, TheVelocityIsRightInADenseScreenAndWhereZonesOverlap) {
  for (const char* filter :
       {"zone.filter={ shape = 'box', min = [0.2, 0], max = [0.205, 0.04], inertial_loss = 1e5 }",
        "zone.more={ shape = 'box', min = [0.22, 0], max = [0.26, 0.04], permeability = 2e-9 }"}) {
    const Recording run =
        run_case(fan_and_filter,
                 {"zone.filter.permeability=2e-9", filter, "flow.viscosity=1e-4", "time.end=1"}, devices());
    const double speed = -run.last("x_max.flow_rate") / 0.04;
    const Frame& frame = run.frames.back();
    EXPECT_LT(
        largest({{40, 0, 0}, {50, 8, 1}}, [&](const Index& cell) { return frame.velocity(cell, 0) - speed; }),
        0.1 * speed)
        << filter;
  }
}

TEST_P(Zones, AFanTurnsWithItsShape) {
  const Recording run =
      run_case(fan_and_filter,
               {"zone.fan={ shape = 'box', min = [0.08, 0], max = [0.09, 0.04], axis = [1, 0], "
                "pressure_rise = 30, rotate = [0, 0, 180], pivot = 'center' }",
                "time.end=0.05"},
               devices());
  EXPECT_LT(run.last("box_velocity_x"), -0.1);
}

TEST(ZoneInput, WhatCannotWorkIsNamed) {
  for (const auto& [line, cause] : std::vector<std::pair<std::string, std::string>>{
           {"zone.filter={ shape = 'box', min = [0.2, 0], max = [0.3, 1] }", "does nothing"},
           {"zone.filter.pressure_rise=3", "the direction in which the fan blows"},
           {"zone.filter.axis=[1, 0]", "belongs to a fan"},
           {"zone.filter.inertial_loss=-1", "must not be negative"},
           {"zone.fan.axis=[0, 0, 1]", "out of the plane"},
           {"zone.fan={ shape = 'cylinder', center = [0, 0], radius = 1, pressure_rise = 1 }",
            "fan's thickness"},
           {"zone.permeability=1", "[zone.NAME]"},
           {"body.plug={ shape = 'box', min = [0.19, -1], max = [0.26, 1] }", "holds no fluid"}})
    EXPECT_THAT(refusal_of(fan_and_filter, {line}), HasSubstr(cause));
  EXPECT_THAT(refusal_of(fan_and_filter, {"zone.filter.permeability=1e-10", "time.step=1e-4"}),
              HasSubstr("is too long for the porous zones"));
  EXPECT_THAT(warnings_of(fan_and_filter, {"zone.fan.center=[0, 0.02]"}),
              HasSubstr("only a part of its pressure"));
}

}  // namespace
}  // namespace slipstream::tests
