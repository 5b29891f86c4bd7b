// Tests the wall model, the damping of the eddy viscosity at other walls, and turbulent inlets.
#include <numbers>

#include "sim/models/flow/walls/law.hpp"
#include "tests/support/back_ends.hpp"
#include "tests/support/warnings.hpp"

namespace slipstream::tests {
namespace {

using testing::AllOf, testing::HasSubstr, testing::Not;

SLIPSTREAM_SUITE_ON_EACH_BACK_END(Turbulence);

constexpr std::string_view laminar_plate = R"toml(model = "flow"
parameters = { shift = 0, dx = 0.01 }
grid = { origin = [-0.24, -0.2], size = [0.96, 0.4], spacing = "dx" }
time.end = 2
flow = { viscosity = 1.5e-5, smagorinsky = 0.17 }
initial.velocity = [1, 0]
average = { start = 1, fields = [] }
monitor.every_steps = 25
io.mode = "off"
boundary = { default.type = "slip", x_min = { type = "inlet", velocity = [1, 0] }, x_max = { type = "outlet", sponge = 0.12 } }
body.plate = { shape = "box", min = ["shift", -1e-4], max = ["shift + 0.3", 1e-4], reference = { area = 0.3, speed = 1 } }
)toml";

constexpr std::string_view open_country = R"toml(model = "flow"
parameters.z0 = 0.1
grid = { size = [1000, 200], spacing = 5 }
time.end = 600
flow.viscosity = 1.5e-5
initial.velocity = ["0.5/0.41 * log((y + z0)/z0)", 0]
output.fields.every = 600
[boundary]
x_min = { type = "inlet", velocity = ["0.5/0.41 * log((y + z0)/z0)", 0] }
x_max = { type = "outlet", sponge = 100 }
y_min = { type = "wall", roughness = "30 * z0" }
y_max.type = "slip"
)toml";

constexpr std::string_view short_pipe = R"toml(model = "flow"
grid = { origin = [0, -0.06, -0.06], size = [0.4, 0.12, 0.12], spacing = 0.01 }
time.end = 0.8
flow = { viscosity = 1e-6, density = 1000 }
initial.velocity = [1, 0, 0]
average = { start = 0.5, fields = [] }
monitor.every_steps = 7
io.mode = "off"
boundary = { default.type = "wall", x_min = { type = "inlet", velocity = [1, 0, 0] }, x_max.type = "outlet" }
body.pipe = { shape = "cylinder", center = [0, 0, 0], axis = [1, 0, 0], radius = 0.05, inside = "fluid", wall_model = true }
section = { a.slice.x = 0.06, b.slice.x = 0.34 }
)toml";

TEST(LawOfTheWall, HasTheViscousTheLogarithmicAndTheRoughLimit) {
  const auto speed_in_wall_units = [](double y_plus, double roughness_plus, double speed) {
    return speed / flow::law::friction_velocity(speed, y_plus, 1.0, roughness_plus / 30);
  };
  EXPECT_NEAR(speed_in_wall_units(0.5, 0, 0.5), 0.5, 0.005);
  for (const double y_plus : {100.0, 1e3, 1e5}) {
    const double speed = std::log(y_plus) / 0.41 + 5.2;
    EXPECT_NEAR(speed_in_wall_units(y_plus, 0, speed), speed, 0.1);
  }
  const double rough = std::log(1e5 / 1e4) / 0.41 + 8.5;  // Nikuradse's fully rough wall.
  EXPECT_NEAR(speed_in_wall_units(1e5, 1e4, rough), rough, 0.25);
}

// Labels: slow
TEST_P(Turbulence, ALaminarPlateHasAboutBlasiussDrag) {
  for (const char* placement :
       {"parameters.shift=0", "parameters.shift=0.005", "grid.origin=[-0.24, -0.201]"}) {
    const double drag =
        run_case(laminar_plate, {placement}, devices()).outcome.means.at("plate.coefficient_x").mean;
    EXPECT_NEAR(drag, 0.0188, 0.3 * 0.0188) << placement;
  }
}

// Labels: slow
TEST_P(Turbulence, AResolvedWallGetsNoEddyViscosity) {
  // A plain Smagorinsky model would nearly double the viscosity at this wall, which makes the first cell too
  // slow.
  constexpr std::string_view channel = R"toml(model = "flow"
grid = { size = [4, 16], spacing = 1 }
time.end = 4000
flow = { viscosity = 0.008, acceleration = [2.5e-4, 0], speed = 0.6 }
initial.velocity = ["y * (16 - y) / 64", 0]
boundary = { default.type = "periodic", y_min.type = "wall", y_max.type = "wall" }
output.fields.every = 4000)toml";
  const auto first_cell = [&](const char* constant) {
    return run_case(channel, {constant}, devices()).frames.back().velocity({0, 0, 0}, 0);
  };
  EXPECT_NEAR(first_cell("flow.smagorinsky=0.17") / first_cell("flow.smagorinsky=0"), 1, 0.1);
}

// Labels: slow
TEST_P(Turbulence, ALogarithmicWindCrossesRoughGround) {
  const Frame frame = run_case(open_country, {}, devices()).frames.back();
  const double error = largest({{0, 2, 0}, {170, 40, 1}}, [&](const Index& cell) {
    return frame.velocity(cell, 0) / (0.5 / 0.41 * std::log(frame.position(cell)[1] / 0.1 + 1)) - 1;
  });
  EXPECT_LT(error, 0.1);
}

// Labels: slow
TEST_P(Turbulence, ACoarsePipeKeepsItsFlowRate) {
  const Recording run = run_case(R"toml(model = "flow"
grid = { origin = [0, -0.6, -0.9], size = [4, 1.2, 1.8], spacing = 0.1 }
time.end = 16
flow.viscosity = 1e-5
initial.velocity = [1, 0, 0]
average = { start = 10, fields = [] }
monitor.every_steps = 7
io.mode = "off"
boundary = { default.type = "wall", x_min = { type = "inlet", flow_rate = 0.8 }, x_max = { type = "outlet", sponge = 0.5 } }
body.pipe = { shape = "cylinder", center = [2, 0.01, 0], axis = [1, 0, 0.15], radius = 0.5, inside = "fluid", wall_model = true }
section = { a.slice.x = 1, b.slice.x = 3 })toml",
                                 {}, devices(2));
  for (const char* place : {"x_min.flow_rate", "a.flow_rate", "b.flow_rate", "x_max.flow_rate"})
    EXPECT_NEAR(std::abs(run.outcome.means.at(place).mean), 0.8, 0.001 * 0.8) << place;
  // Blasius's friction factor is 0.0178, and more so near the entrance. A no-slip wall gives several times
  // that.
  const double drop = run.outcome.means.at("a.pressure").mean - run.outcome.means.at("b.pressure").mean;
  EXPECT_NEAR(drop / (2 * 0.5 * std::pow(0.8 / (std::numbers::pi / 4), 2)), 0.026, 0.008);
}

// Labels: slow
TEST_P(Turbulence, APipesForceMatchesItsPressureDropAlsoAcrossARefinedBox) {
  const auto drop_of = [](const Recording& run) {
    return run.outcome.means.at("a.pressure").mean - run.outcome.means.at("b.pressure").mean;
  };
  const Recording plain = run_case(short_pipe, {}, devices());
  const double area = std::numbers::pi * 0.05 * 0.05;
  EXPECT_NEAR(plain.outcome.means.at("x_min.flow_rate").mean / area, 1, 0.02);
  EXPECT_NEAR(plain.outcome.means.at("pipe.force_x").mean / (drop_of(plain) * area * 0.4 / 0.28), 1, 0.25);
  const Recording nested =
      run_case(short_pipe, {"refine.a={ level = 1, min = [0.16, -1, -1], max = [0.24, 1, 1] }"}, devices());
  EXPECT_NEAR(drop_of(nested) / drop_of(plain), 1, 0.2);
}

// Labels: slow
TEST_P(Turbulence, ACoarseChannelHasAboutLeeAndMosersFriction) {
  const Recording run = run_case(R"toml(model = "flow"
grid = { size = [40, 20, 20], spacing = 1 }
time = { end = 50, step = 0.005 }
flow = { viscosity = "10 / 5186", acceleration = [0.1, 0, 0] }
initial.velocity = ["26.5 * (1 - abs(y/10 - 1))^0.1 + 3*sin(pi*z/10)*sin(pi*y/10)",
                    "2*sin(pi*y/20)*sin(pi*x/10)*cos(pi*z/10)", "2*cos(pi*y/20)*sin(pi*x/20)*sin(pi*z/5)"]
average = { start = 30, fields = [] }
io.mode = "off"
boundary = { default.type = "periodic", y_min = { type = "wall", wall_model = true }, y_max = { type = "wall", wall_model = true } }
)toml",
                                 {}, devices());
  // The friction velocity is 1.
  EXPECT_NEAR(run.outcome.means.at("box_velocity_x").mean, 24.1, 1.3);
}

// Labels: slow
TEST_P(Turbulence, AnInletBringsInEddiesOfTheGivenSizeAndNoNetFlow) {
  const Recording run = run_case(R"toml(model = "flow"
grid = { size = [12, 32, 32], spacing = 1 }
time.end = 60
flow.viscosity = 1e-5
initial.velocity = [2, 0, 0]
monitor.every_steps = 7
section.behind.slice.x = 1
output.fields = { slice.x = 2.5, every = 1, start = 10 }
[boundary]
default.type = "periodic"
x_min = { type = "inlet", velocity = [2, 0, 0], turbulence = { intensity = 0.1, length = 4 } }
x_max = { type = "outlet", sponge = 4 })toml",
                                 {}, devices());
  Point variances{};
  std::array<double, 12> correlations{};
  for (const Frame& frame : run.frames) {
    const auto share = 1 / static_cast<double>(run.frames.size() * frame.box().cells());
    gpu::for_each_cell(frame.box(), [&](const Index& cell) {
      for (int axis = 0; axis < 3; ++axis)
        variances[axis] += share * std::pow(frame.velocity(cell, axis) - (axis == 0 ? 2 : 0), 2);
      for (int apart = 0; apart < 12; ++apart)
        correlations[apart] +=
            share * frame.velocity(cell, 1) * frame.velocity({0, (cell[1] + apart) % 32, cell[2]}, 1);
    });
  }
  for (const double variance : variances) EXPECT_NEAR(std::sqrt(variance) / 2, 0.1, 0.015);
  EXPECT_NEAR(std::reduce(correlations.begin(), correlations.end()) / correlations[0] - 0.5, 4, 1.2);
  for (const io::Row& row : std::span(run.rows).subspan(run.rows.size() / 2))
    EXPECT_NEAR(run.value("behind.flow_rate", row) / (2 * 32 * 32), 1, 1e-3);
}

TEST(TurbulenceAdvice, SaysWhereTheWallModelSuits) {
  const Overrides fast{"flow.viscosity=1e-7"};
  EXPECT_THAT(warnings_of(laminar_plate, fast), HasSubstr("set wall_model = true"));
  EXPECT_THAT(warnings_of(laminar_plate),
              AllOf(HasSubstr("the layer is laminar"), Not(HasSubstr("wall_model"))));
  EXPECT_THAT(warnings_of(laminar_plate, with(fast, {"body.plate.wall_model=true"})),
              AllOf(Not(HasSubstr("y+")), HasSubstr("is only 30 cells long")));
  EXPECT_THAT(warnings_of(laminar_plate, {"body.plate.wall_model=true"}),
              HasSubstr("assumes a turbulent boundary layer"));
  EXPECT_EQ(warnings_of(open_country), "");
  EXPECT_THAT(warnings_of(open_country, {"parameters.z0=2"}),
              HasSubstr("boundary.y_min.roughness is 12 cells"));
  EXPECT_THAT(warnings_of(open_country, {"boundary.x_min.turbulence={ intensity = 0.1, length = 5 }"}),
              HasSubstr("is under three cells"));
  EXPECT_THAT(warnings_of(open_country, {"boundary.x_min.turbulence={ intensity = 0.1, length = 150 }"}),
              HasSubstr("is too large for an inlet that is 200 m across"));
  EXPECT_THAT(warnings_of(open_country, {"parameters.z0=0.5"}), HasSubstr("may be off by 10% to 17%"));
}

TEST(TurbulenceAdvice, SaysWhichPassagesTheWallModelGetsWrong) {
  EXPECT_THAT(warnings_of(short_pipe), Not(HasSubstr("friction")));
  EXPECT_THAT(warnings_of(short_pipe, {"flow.viscosity=1e-4"}), HasSubstr("it is laminar"));
  const Overrides longer{"grid.size=[2, 0.12, 0.12]", "grid.spacing=0.005"};
  EXPECT_THAT(warnings_of(short_pipe, longer), HasSubstr("give the inlet a turbulence table"));
  EXPECT_THAT(warnings_of(short_pipe,
                          with(longer, {"boundary.x_min.turbulence={ intensity = 0.05, length = 0.02 }"})),
              Not(HasSubstr("needs eddies")));
  EXPECT_THAT(warnings_of(open_country, {"boundary.y_min={ type = 'wall', wall_model = true }"}),
              HasSubstr("needs the eddies of a 3D flow"));
}

TEST(TurbulenceAdvice, RoughnessHidesNoWarning) {
  EXPECT_THAT(warnings_of(laminar_plate, {"body.plate.roughness=1e-6"}),
              HasSubstr("roughness assumes a turbulent boundary layer"));
  EXPECT_THAT(warnings_of(laminar_plate, {"body.plate.roughness=0.012"}),
              AllOf(Not(HasSubstr("it is laminar")), HasSubstr("is only 30 cells long")));
  EXPECT_THAT(warnings_of(short_pipe, {"body.pipe.roughness=1e-5", "flow.viscosity=1e-4"}),
              HasSubstr("it is laminar"));
  EXPECT_THAT(warnings_of(open_country, {"boundary.y_max={ type = 'wall', roughness = 3 }"}),
              HasSubstr("needs the eddies of a 3D flow"));
}

TEST(TurbulenceAdvice, RefusesKeysThatContradictEachOther) {
  EXPECT_THAT(refusal_of(open_country, {"boundary.y_min.wall_model=false"}),
              HasSubstr("works only with the wall model"));
  EXPECT_THAT(refusal_of(open_country, {"boundary.y_min.roughness=-1"}), HasSubstr("must not be negative"));
  EXPECT_THAT(refusal_of(open_country, {"boundary.y_max.wall_model=true"}), HasSubstr("wall_model"));
  EXPECT_THAT(refusal_of(open_country, {"boundary.x_min.turbulence={ intensity = 10, length = 20 }"}),
              HasSubstr("such as 0.1 for 10%"));
}

}  // namespace
}  // namespace slipstream::tests
