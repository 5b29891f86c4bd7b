// Tests gravity, and the loads of ambient and hydrostatic pressure.
#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "tests/support/back_ends.hpp"
#include "tests/support/warnings.hpp"

namespace slipstream::tests {
namespace {

using testing::HasSubstr;

SLIPSTREAM_SUITE_ON_EACH_BACK_END(Hydrostatics);

constexpr double weight = 1000 * 9.81;

constexpr std::string_view closed_tank = R"toml(model = "flow"
grid = { size = [1, 1, 1], spacing = 0.03125 }
time.steps = 10
flow = { viscosity = 1e-2, density = 1000, speed = 1, acceleration = [0, 0, -9.81] }
boundary.default.type = "wall"
io.mode = "off")toml";

constexpr std::string_view open_tank = R"toml(model = "flow"
grid = { size = [1, 1], spacing = 0.015625 }
time.end = 0.5
flow = { viscosity = 1e-3, density = 1000, speed = 1, acceleration = [0, -9.81] }
boundary = { default.type = "wall", y_max.type = "outlet" }
probes.low = [0.5, 0.1]
body.a = { shape = "sphere", center = [0.5, 0.4], radius = 0.2 })toml";

TEST_P(Hydrostatics, ABallThatTouchesTheFloorFeelsItsBuoyancyAtAnyAmbientPressure) {
  const double buoyancy = weight * 4 / 3 * std::numbers::pi / 64;
  for (const char* pressure : {"initial.pressure=0", "initial.pressure=101325"}) {
    const Recording run = run_case(
        closed_tank, {"body.a={ shape = 'sphere', center = [0.5, 0.5, 0.25], radius = 0.25 }", pressure},
        devices());
    EXPECT_NEAR(run.last("a.force_z"), buoyancy, 1e-3 * buoyancy);
    EXPECT_EQ(run.last("a.pressure_force_z"), run.last("a.force_z"));
  }
}

TEST_P(Hydrostatics, ABoxFeelsItsBuoyancyWhereverItStands) {
  for (const double shift : {0.0, 0.015625, 0.007}) {
    const Recording run =
        run_case(closed_tank,
                 {fmt::format("body.a={{ shape = 'box', min = [{}, 0.3, {}], max = [{}, 0.7, {}] }}",
                              0.3 + shift, 0.31 + shift, 0.7 + shift, 0.6 + shift)},
                 devices());
    EXPECT_NEAR(run.last("a.force_z"), weight * 0.4 * 0.4 * 0.29, 0.05);
    EXPECT_NEAR(run.last("a.moment_y"), 0, 0.01);
  }
}

TEST_P(Hydrostatics, ABlockOnTheFloorCarriesThePressureOnItsTrueTop) {
  const Recording run = run_case(
      closed_tank,
      {"body.a={ shape = 'box', min = [0.3, 0.3, 0], max = [0.71, 0.7, 0.2] }", "initial.pressure=1e5"},
      devices());
  EXPECT_NEAR(run.last("a.force_z"), -(1e5 + weight * 0.3) * 0.41 * 0.4, 2);
}

TEST_P(Hydrostatics, WaterStaysStillUnderAnOpenTop) {
  for (const Overrides& start : {Overrides{},
                                 {"initial.pressure=4905"},
                                 {"initial.pressure=0"},
                                 {"initial.pressure='9810 * (1 - y)'"}}) {
    const Recording run = run_case(open_tank, start, devices());
    EXPECT_LT(run.last("max_speed"), 1e-9);
    EXPECT_NEAR(run.last("a.force_y"), weight * std::numbers::pi * 0.04, 0.1);
    EXPECT_NEAR(run.last("low.pressure"), 8829, 0.01);
  }
}

TEST_P(Hydrostatics, WaterStaysStillWhicheverFacesAreOpen) {
  for (const Overrides& faces :
       {Overrides{"boundary.x_max.type=outlet"},
        {"boundary.default.type=outlet"},
        {"boundary.y_min={ type = 'outlet', pressure = 9810 }"},
        {"boundary.drain={ face = 'x_min', region = { max = [0, 0.2] }, type = 'outlet' }"}}) {
    const Recording run = run_case(open_tank, faces, devices());
    EXPECT_LT(run.last("max_speed"), 1e-9) << faces[0];
    EXPECT_NEAR(run.last("low.pressure"), 8829, 0.01) << faces[0];
  }
}

TEST_P(Hydrostatics, GravityOnlyAddsItsPressureToAFlowUpAPipe) {
  const Overrides upwards{"boundary.y_min={ type = 'inlet', velocity = [0, 0.5] }",
                          "boundary.y_max.pressure=1e5"};
  const Recording heavy = run_case(open_tank, upwards, devices());
  const Recording light = run_case(open_tank, with(upwards, {"flow.acceleration=[0, 0]"}), devices());
  EXPECT_NEAR(heavy.last("kinetic_energy"), light.last("kinetic_energy"), 1e-9);
  EXPECT_NEAR(heavy.last("y_min.pressure") - light.last("y_min.pressure"), weight, 0.01);
  EXPECT_NEAR(heavy.last("a.force_y") - light.last("a.force_y"), weight * std::numbers::pi * 0.04, 0.1);
}

TEST_P(Hydrostatics, AnOutletsPressureHoldsAtTheCentreOfItsOpening) {
  const Recording run =
      run_case(open_tank,
               {"body={ a = { shape = 'box', inside = 'fluid', min = [0.3, 0.05], max = [2, 0.22] }, b = { "
                "shape = 'box', inside = 'fluid', min = [0.3, 0.05], max = [0.6, 2] } }",
                "boundary.x_max={ type = 'outlet', pressure = '9810 * (1 - 0.135)' }"},
               devices());
  EXPECT_EQ(run.last("max_speed"), 0);
  EXPECT_NEAR(run.last("low.pressure"), 8829, 0.01);
}

TEST_P(Hydrostatics, WaterFallsBetweenOutletsWithTheSameActualPressure) {
  const Overrides falling{"body={}", "boundary.default.type=slip", "boundary.y_min.type=outlet",
                          "flow.outlet_pressures=actual", "flow.speed=5"};
  EXPECT_EQ(warnings_of(open_tank, with(falling, {"flow.viscosity=0.01"})), "");
  EXPECT_NEAR(run_case(open_tank, with(falling, {"flow.viscosity=0.01"}), devices()).last("box_velocity_y"),
              -9.81 / 2, 0.05);
}

TEST(HydrostaticAdvice, SaysWhenGravityDrivesNothingOrTheOutletsAreAmbiguous) {
  EXPECT_EQ(warnings_of(open_tank), "");
  EXPECT_THAT(warnings_of(open_tank, {"boundary.y_min.type=outlet"}), HasSubstr("drives no flow"));
  EXPECT_THAT(warnings_of(open_tank, {"boundary.y_min={ type = 'outlet', pressure = 9000 }"}),
              HasSubstr("read as including the hydrostatic part, so 810 Pa"));
}

}  // namespace
}  // namespace slipstream::tests
