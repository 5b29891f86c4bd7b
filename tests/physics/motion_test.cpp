// Tests spinning surfaces and moving bodies against exact solutions, and against fixed bodies.
#include <cmath>
#include <numbers>
#include <numeric>
#include <regex>

#include "io/surface_map.hpp"
#include "sim/geometry/shapes/loft.hpp"
#include "tests/support/back_ends.hpp"
#include "tests/support/folders.hpp"
#include "tests/support/meshes.hpp"
#include "tests/support/warnings.hpp"

namespace slipstream::tests {
namespace {

using std::numbers::pi;
using testing::HasSubstr;

SLIPSTREAM_SUITE_ON_EACH_BACK_END(Motion);

std::vector<double> column_since(const Recording& run, std::string_view name, double time) {
  std::vector<double> values;
  for (const io::Row& row : run.rows) {
    if (row.stamp.time >= time) values.push_back(run.value(name, row));
  }
  return values;
}

double mean_of(std::span<const double> values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

constexpr std::string_view couette = R"toml(model = "flow"
grid = { origin = [-2.11, -2.14], size = [4.25, 4.25], spacing = 0.0625 }
time.end = 12
flow = { viscosity = 0.1, density = 3 }
boundary.default.type = "wall"
body.cup = { shape = "cylinder", center = [0, 0], radius = 2, inside = "fluid" }
body.bob = { shape = "cylinder", center = [0, 0], radius = 1, spin = { rpm = "30 / pi", surface_only = true } }
output.skin.surface = "bob")toml";
constexpr double couette_torque = 4 * pi * 0.3 * 4 / 3;

TEST_P(Motion, ASpinningSurfaceHasTheCouetteTorque) {
  const Recording run = run_case(couette, {}, devices());
  EXPECT_NEAR(run.last("bob.torque"), couette_torque, 0.01 * couette_torque);
  EXPECT_NEAR(run.last("bob.power"), run.last("bob.torque"), 1e-9);
  EXPECT_NEAR(run.last("bob.moment_z"), -run.last("bob.torque"), 1e-9);
  EXPECT_NEAR(run.last("cup.moment_z"), couette_torque, 0.01 * couette_torque);
  EXPECT_EQ(warnings_of(run), "");
}

// Labels: slow
TEST_P(Motion, ASpinningSurfaceIsTheSameAtAndAcrossAPeriodicFace) {
  constexpr std::string_view rollers = R"toml(model = "flow"
grid = { origin = [-1, -1], size = [2, 2], spacing = 0.0625 }
time.steps = 300
boundary.default.type = "periodic"
body.roller = { shape = "cylinder", radius = 0.43, spin = { rpm = 20, surface_only = true } })toml";
  for (const Overrides& fluid :
       {Overrides{"flow.viscosity=0.05"},
        Overrides{"flow={ viscosity = 1e-6, smagorinsky = 0.17 }", "body.roller.wall_model=true"}}) {
    const auto at = [&](double place) {
      return with(fluid, {fmt::format("body.roller.center=[{0}, {0}]", place)});
    };
    const double torque = run_case(rollers, at(0), devices()).last("roller.torque");
    EXPECT_GT(torque, 0);
    for (const double place : {0.5625, 0.625, 1.0}) {
      EXPECT_NEAR(run_case(rollers, at(place), devices()).last("roller.torque"), torque, 0.002 * torque)
          << place;
      EXPECT_THAT(warnings_of(rollers, at(place)), testing::Not(HasSubstr("blows and sucks")));
    }
  }
}

// Labels: slow
TEST_P(Motion, ATurningMeshHasItToo) {
  const EmptyFolder folder;
  write_file("bob.stl", binary_stl(geometry::sweep({geometry::circle({0, 0, -1}, {0, 0, 1}, 1, 180),
                                                    geometry::circle({0, 0, 1}, {0, 0, 1}, 1, 180)})));
  const Overrides mesh{"body.bob={ file = 'bob.stl', spin.rpm = '30 / pi' }"};
  const engine::RunSetup setup = read_case(couette, mesh);
  const Recording run = record(setup, devices());
  EXPECT_NEAR(mean_of(column_since(run, "bob.torque", 10)), couette_torque, 0.01 * couette_torque);

  const Frame& skin = run.last_frame("skin");
  const io::SurfaceMap start = skin.series.surface();
  const io::SurfaceMap map = start.at(skin.stamp.step);
  const auto angle = [](const Point& point) { return std::atan2(point[1], point[0]); };
  EXPECT_NEAR(std::remainder(angle(map.mesh.points[0]) - angle(start.mesh.points[0]) - 12, 2 * pi), 0, 1e-6);
  const std::vector<double> shear = map.outputs[2].evaluate(skin.fields[0]);
  std::vector<double> shares;
  for (std::size_t vertex = 0; vertex < map.mesh.points.size(); ++vertex) {
    const Point& point = map.mesh.points[vertex];
    shares.push_back((point[1] * shear[3 * vertex] - point[0] * shear[3 * vertex + 1]) * 2 * pi /
                     couette_torque);
  }
  EXPECT_THAT(shares, testing::Each(testing::DoubleNear(1, 0.35)));
  EXPECT_NEAR(mean_of(shares), 1, 0.1);
}

// Labels: slow
TEST_P(Motion, TheCupMayTurnInsteadAndASignalScalesItsSpeed) {
  for (const char* only : {"true", "false"}) {
    const Recording run = run_case(
        couette,
        {"body.bob={ shape = 'cylinder', center = [0, 0], radius = 1 }",
         fmt::format("body.cup.spin={{ rpm = '30 / pi', signal = '-min(t, 0.5)', surface_only = {} }}",
                     only)},
        devices());
    EXPECT_NEAR(mean_of(column_since(run, "cup.torque", 10)), -couette_torque / 2, 0.01 * couette_torque)
        << only;
    EXPECT_NEAR(mean_of(column_since(run, "cup.power", 10)), couette_torque / 4, 0.005 * couette_torque)
        << only;
  }
}

// Labels: slow
TEST_P(Motion, ItHoldsAlongEachAxisIn3DAndAcrossARefinedBox) {
  constexpr std::string_view tube = R"toml(model = "flow"
time.end = 6
flow = { viscosity = 0.2, density = 1.5 }
body.cup = { shape = "cylinder", center = [0, 0, 0], radius = 2, inside = "fluid" }
body.bob = { shape = "cylinder", center = [0, 0, 0], radius = 1, spin.rpm = "30 / pi" })toml";
  const auto torque = [&](int axis, const char* ends, const Overrides& more) {
    std::array size{4.4, 4.4, 4.4};
    std::array direction{0, 0, 0};
    size[axis] = 0.4;
    direction[axis] = 1;
    const Overrides along{fmt::format("grid={{ origin = [{}, {}, {}], size = [{}], spacing = 0.1 }}",
                                      -size[0] / 2, -size[1] / 2, -size[2] / 2, fmt::join(size, ", ")),
                          fmt::format("boundary.default.type={}", ends),
                          fmt::format("body.cup.axis=[{}]", fmt::join(direction, ", ")),
                          fmt::format("body.bob.axis=[{}]", fmt::join(direction, ", "))};
    return mean_of(column_since(run_case(tube, with(along, more), devices()), "bob.torque", 5)) / 0.4;
  };
  EXPECT_NEAR(torque(0, "periodic", {}), couette_torque, 0.02 * couette_torque);
  EXPECT_NEAR(torque(1, "slip", {}), couette_torque, 0.02 * couette_torque);
  EXPECT_NEAR(torque(2, "slip", {"body.bob.spin.surface_only=true"}), couette_torque, 0.02 * couette_torque);

  const Overrides coarse{"grid={ origin = [-2.25, -2.25], size = [4.5, 4.5], spacing = 0.125 }",
                         "time.end=10"};
  const Recording inside = run_case(couette,
                                    with(coarse, {"body.bob.spin.surface_only=false",
                                                  "refine.a={ level = 1, body = 'bob', margin = 0.4 }"}),
                                    devices());
  EXPECT_NEAR(mean_of(column_since(inside, "bob.torque", 9)), couette_torque, 0.02 * couette_torque);
  const Overrides across = with(coarse, {"refine.a={ level = 1, min = [0.3, -1.5], max = [1.5, 1.5] }"});
  EXPECT_NEAR(run_case(couette, across, devices()).last("bob.torque"), couette_torque, 0.05 * couette_torque);
  EXPECT_THAT(warnings_of(couette, across), HasSubstr("crosses the side of a refined box"));
}

// Labels: slow
TEST_P(Motion, ATowedCylinderHasTheDragOfAFixedOne) {
  // The towed one crosses a periodic face.
  constexpr std::string_view channel = R"toml(model = "flow"
grid = { size = [8, 4], spacing = "1 / 24" }
time = { end = 7, step = 0.002 }
flow = { viscosity = 0.025, speed = 1 }
monitor.every_steps = 3
boundary = { default.type = "periodic", y_min.type = "wall", y_max.type = "wall" }
body.rod = { shape = "cylinder", center = [3, 2], radius = 0.5 })toml";
  const auto drags = [&](const Overrides& overrides) {
    return column_since(run_case(channel, overrides, devices()), "rod.force_x", 3);
  };
  const double fixed = mean_of(drags(
      {"initial.velocity=[-1, 0]", "boundary.y_min.velocity=[-1, 0]", "boundary.y_max.velocity=[-1, 0]"}));
  EXPECT_NEAR(mean_of(drags({"body.rod.displacement=['t', 0]"})), fixed, 0.01 * std::abs(fixed));

  // A smooth start makes no sound, which would hide the noise of the cells.
  const std::vector<double> towed =
      drags({"body.rod.displacement=['t < pi ? (t - sin(t)) / 2 : t - pi / 2', 0]"});
  constexpr std::size_t window = 14;  // The cylinder crosses two cells.
  std::vector<double> squares;
  for (std::size_t row = 0; row + window < towed.size(); ++row)
    squares.push_back(std::pow(towed[row + window / 2] - mean_of(std::span(towed).subspan(row, window)), 2));
  EXPECT_LT(std::sqrt(mean_of(squares)), 0.03 * std::abs(fixed));
}

TEST_P(Motion, ABodyThatDriftsWithTheFluidLeavesItUndisturbed) {
  const Recording run = run_case(R"toml(model = "flow"
grid = { size = [2, 1.5, 1.25], spacing = 0.0625 }
time.steps = 150
flow.viscosity = 0.001
boundary.default.type = "periodic"
initial.velocity = [1, -0.7, 0.4]
body.brick = { shape = "box", min = [1.2, 0.1, 0.5], max = [1.9, 0.6, 1.1], displacement = ["t", "-0.7 * t", "0.4 * t"] }
output.fields.fields = ["velocity", "pressure", "solid"])toml",
                                 {}, devices());
  const Frame& frame = run.last_frame("fields");
  EXPECT_LT(largest(frame.box(), [&](const Index& cell) { return frame.pressure(cell); }), 1e-3);
  EXPECT_NEAR(run.last("brick.force_x"), 0, 1e-4);
  gpu::for_each_cell(frame.box(), [&](const Index& cell) {
    const Point place = frame.position(cell);
    const double time = frame.stamp.time;
    const double outside = std::max({std::abs(std::remainder(place[0] - 1.55 - time, 2)) - 0.35,
                                     std::abs(std::remainder(place[1] - 0.35 + 0.7 * time, 1.5)) - 0.25,
                                     std::abs(std::remainder(place[2] - 0.8 - 0.4 * time, 1.25)) - 0.3});
    if (std::abs(outside) < 0.015) return;
    ASSERT_EQ(frame.fields[2][frame.box().linear_index(cell)], outside < 0 ? 1 : 0);
    ASSERT_NEAR(frame.velocity(cell, 1), outside < 0 ? 0 : -0.7, 1e-4);
  });
}

constexpr std::string_view paddle = R"toml(model = "flow"
grid = { origin = [-1.503, -1.51], size = [3, 3], spacing = "1 / 24" }
time.end = "4 * pi"
flow.viscosity = 0.01
monitor.every_steps = 7
boundary.default.type = "wall"
body.paddle = { shape = "box", min = [-1, -0.01], max = [1, 0.01], spin = { rpm = "30 / pi", signal = "min(t, 1)" } }
output.fields = { fields = ["velocity", "pressure", "solid"], every = "pi", precision = "double" })toml";

// Labels: slow
TEST_P(Motion, ARodThatFallsBetweenTheNodesStillStirs) {
  const EmptyFolder folder;
  constexpr std::string_view tank = R"toml(model = "flow"
grid = { origin = [-1, -1, -0.5], size = [2, 2, 1], spacing = 0.0625 }
time.end = 0.75
flow = { viscosity = 0.05, speed = 1.8 }
monitor.every_steps = 1
boundary.default.type = "wall"
body.rotor = { file = "rotor.stl", spin = { rpm = 20, center = [0, 0, 0] } })toml";
  const auto torque = [&](double cells) {
    const auto end = [&](double x) { return geometry::circle({x, 0, 0}, {1, 0, 0}, cells * 0.0625 / 2, 16); };
    const io::Mesh hub = box_mesh({-0.125, -0.125, -0.125}, {0.125, 0.125, 0.125});
    write_file("rotor.stl", binary_stl(cells > 0 ? geometry::sweep({end(-0.75), end(0.75)}, hub) : hub));
    return mean_of(column_since(run_case(tank, {}, devices()), "rotor.torque", 0.25));
  };
  const double shown = torque(0.9);
  EXPECT_THAT(warnings_of(tank), testing::Not(HasSubstr("has rods")));
  EXPECT_GT(shown, 3 * torque(0));
  for (const double cells : {0.1, 0.6}) {
    EXPECT_NEAR(torque(cells), shown, 0.2 * shown) << cells;
    EXPECT_THAT(warnings_of(tank), HasSubstr("has rods"));
  }
}

// Labels: slow
TEST_P(Motion, AThinPaddleHasTheTorqueOfAResolvedOne) {
  const double thin =
      mean_of(column_since(run_case(paddle, {"time.end=2 * pi"}, devices()), "paddle.torque", pi));
  const double resolved =
      mean_of(column_since(run_case(paddle,
                                    {"time.end=2 * pi", "grid.spacing=1/64", "body.paddle.min=[-1, -0.0146]",
                                     "body.paddle.max=[1, 0.0146]"},
                                    devices()),
                           "paddle.torque", pi));
  EXPECT_NEAR(thin, resolved, 0.04 * resolved);
}

// Labels: slow
TEST_P(Motion, AClosedTankKeepsItsMassAlsoWithAGapOfOneCell) {
  // The lattice's density is 1 + 3 p / 400 here.
  for (const char* tip : {"1", "1.45"}) {
    const Recording run = run_case(paddle,
                                   {"time={ end = '8 * pi', step = '1 / 480' }", "flow.viscosity=0.002",
                                    "flow.smagorinsky=0.12", fmt::format("body.paddle.max=[{}, 0.01]", tip)},
                                   devices());
    for (const Frame& frame : run.frames) EXPECT_NEAR(mean_of(frame.fields[1]), 0, 0.02) << tip;
  }
}

// Labels: slow
TEST_P(Motion, ScalarsStayInTheirRangeAndNearlyKeepTheirAmount) {
  for (const char* half : {"0.01", "0.2"}) {
    const Recording run =
        run_case(paddle,
                 {"scalar.dye={ diffusivity = 1e-5, initial = 'x > 0 ? 1 : 0' }", "scalar.salt.initial=3",
                  "scalar.salt.diffusivity=0", fmt::format("body.paddle.max=[1, {}]", half),
                  fmt::format("body.paddle.min=[-1, -{}]", half), "body.paddle.spin.center=[0, 0]"},
                 devices());
    for (const io::Row& row : run.rows) {
      ASSERT_GE(run.value("min_dye", row), -1e-6);
      ASSERT_LE(run.value("max_dye", row), 1 + 1e-6);
      ASSERT_EQ(run.value("min_salt", row), 3);
      ASSERT_EQ(run.value("max_salt", row), 3);
    }
    EXPECT_NEAR(run.last("box_dye"), run.value("box_dye", run.rows.front()), 0.01) << half;
  }
}

// Labels: slow
TEST_P(Motion, TheLossOfAScalarIsMeasuredAndWarnedOf) {
  const Recording run = run_case(
      paddle,
      {"scalar.blob={ diffusivity = 1e-5, initial = '(x - 0.7)^2 + (y - 0.35)^2 < 0.02' }",
       "scalar.fed={ diffusivity = 0.05, points = [{ position = [1.3, 1.3], rate = 't > 1 && t < 3' }] }",
       "body.paddle.max=[1, 0.2]", "body.paddle.min=[-1, -0.2]", "time.end='4 * pi'"},
      devices());
  const double change = run.last("box_blob") / run.value("box_blob", run.rows.front()) - 1;
  EXPECT_NEAR(run.last("blob_conservation_error"), change, 0.01);
  EXPECT_EQ(warnings_of(run).find("of the blob was lost") != std::string::npos, change < -0.02);
  EXPECT_NEAR(change, 0, 0.1);
  EXPECT_THAT(warnings_of(run), testing::Not(HasSubstr("of the fed")));
}

TEST(MotionInput, ASpinningSurfaceThatConductsIsWarnedOf) {
  const Overrides roller{"heat={ conductivity = 0.01, heat_capacity = 1 }", "initial.temperature=0",
                         "body.bob.material='steel'", "body.bob.spin.surface_only=true"};
  EXPECT_THAT(warnings_of(couette, roller), HasSubstr("does not carry its heat round"));
  EXPECT_THAT(warnings_of(couette, with(roller, {"body.bob.conductivity=1e9"})),
              testing::Not(HasSubstr("does not carry")));
}

TEST_P(Motion, AMovingBodyFeelsItsBuoyancy) {
  const Recording run = run_case(
      couette,
      {"body.bob.spin={ rpm = 0 }", "flow.speed=1", "flow.acceleration=[0, -10]", "time={ steps = 10 }"},
      devices());
  EXPECT_NEAR(run.last("bob.force_y"), 30 * pi, 0.3);
}

constexpr std::string_view wheel = R"toml(model = "flow"
grid = { origin = [-1.5, 0], size = [4.5, 2], spacing = 0.03125 }
time.end = 2
flow.viscosity = 0.01
initial.velocity = [1, 0]
body.wheel = { shape = "cylinder", center = [0.01, 0.29], radius = 0.3, spin = { rpm = 31.83, surface_only = true } }
[boundary]
x_min = { type = "inlet", velocity = [1, 0] }
x_max.type = "outlet"
y_min = { type = "wall", velocity = [1, 0] }
y_max.type = "slip")toml";

// Labels: slow
TEST_P(Motion, AWheelRollsOnAMovingFloorAndPumpsNoFluid) {
  EXPECT_THAT(warnings_of(wheel), HasSubstr("rolls the body on y_min"));
  const auto lifted = [](double cells) {
    return warnings_of(wheel,
                       {"grid.spacing=0.02", fmt::format("body.wheel.center=[0, {}]", 0.3 + 0.02 * cells)});
  };
  EXPECT_THAT(lifted(1), HasSubstr("only one cell between"));
  for (const double cells : {-0.5, 2.0})
    EXPECT_THAT(lifted(cells), testing::Not(HasSubstr("only one cell between")));
  EXPECT_THAT(warnings_of(wheel, {"body.wheel.spin.rpm=-31.83"}), HasSubstr("it rolls at 31.83"));
  for (const Overrides& walls :
       {Overrides{}, Overrides{"flow.viscosity=1e-6", "body.wheel.wall_model=true"}}) {
    const Recording run = run_case(wheel, with(walls, {"time.end=20"}), devices());
    EXPECT_NEAR(mean_of(column_since(run, "x_max.flow_rate", 4)), -2, 0.006);
    EXPECT_GT(mean_of(column_since(run, "wheel.force_x", 4)), 0.05);
  }
}

TEST(MotionInput, TheStepHeedsTheTipAndThePath) {
  const auto step = [](const Overrides& overrides) {
    return read_case(paddle, with({"time={ end = 10 }"}, overrides)).model().clock.time_step;
  };
  EXPECT_NEAR(step({}), 0.05 / 24, 1e-5);
  EXPECT_NEAR(step({"body.paddle.spin.signal=t / 5"}), 0.05 / 48, 1e-5);
  EXPECT_NEAR(step({"body.paddle.displacement=['0.4 * sin(2.5 * t)', 0]"}), 0.05 / 48, 1e-5);
  // Sound must cross the box of 3 m while a quick swing turns by one radian.
  EXPECT_NEAR(step({"body.paddle.displacement=['0.001 * sin(30 * t)', 0]"}), 0.57735 / 24 / 90, 1e-5);
  EXPECT_THAT(refusal_of(paddle, {"time.step=0.02"}), HasSubstr("body.paddle.spin reaches"));
}

TEST(MotionInput, APistonThatJerksIsWarnedOf) {
  const auto warns = [](const char* path, double half_width) {
    return warnings_of(paddle,
                       {"time={ end = 4 }",
                        fmt::format("body.paddle={{ shape = 'box', min = [-0.2, -{0}], max = [0.2, {0}], "
                                    "displacement = ['{1}', 0] }}",
                                    half_width, path)})
               .find("will ring") != std::string::npos;
  };
  EXPECT_TRUE(warns("0.1 * t", 1));
  EXPECT_TRUE(warns("0.1 * sin(t)", 1));
  EXPECT_TRUE(warns("0.1 * min(t, 1.7)^2", 1));
  EXPECT_FALSE(warns("0.1 * (1 - cos(t))", 1));
  EXPECT_FALSE(warns("0.1 * t", 0.2));
}

TEST(MotionInput, CollisionsAreRefusedButLastingOverlapsAreNot) {
  const auto with_post = [](const char* place, const char* more = "") {
    return refusal_of(paddle, {fmt::format("body.post={{ shape = 'cylinder', center = {}, radius = 0.1{} }}",
                                           place, more)});
  };
  EXPECT_THAT(with_post("[0, 1]"), HasSubstr("collide with body.post near ("));
  EXPECT_EQ(with_post("[0, 1.15]"), "");
  // This pin lies on the corner of a cell, so it cuts only diagonal links.
  EXPECT_THAT(
      refusal_of(paddle, {"body.pin={ shape = 'cylinder', center = [-0.003, 0.49], radius = 0.008 }"}),
      HasSubstr("collide with body.pin"));
  EXPECT_EQ(with_post("[0, 0]", ", spin = { rpm = '30 / pi', signal = 'min(t, 1)' }"), "");
  EXPECT_EQ(with_post("[0, 0]", ", spin = { rpm = '30 / pi', signal = 'min(t, 1)', surface_only = true }"),
            "");
  EXPECT_THAT(with_post("[0, 1.3]", ", displacement = [0, '-t / 20']"), HasSubstr("collide with body.p"));
  EXPECT_THAT(refusal_of(paddle, {"body.paddle.displacement=['t / 10', 0]"}),
              HasSubstr("with the face x_max"));
  EXPECT_EQ(refusal_of(paddle, {"body.post={ shape = 'cylinder', center = [0, 1], radius = 0.1 }",
                                "body.paddle.spin.signal=cos(t)"}),
            "");
}

TEST(MotionInput, TheBoxThatARefusalSuggestsIsAccepted) {
  for (const char* length : {"0.3", "0.31234567", "0.4", "0.45678912"}) {
    const std::string blade = fmt::format(
        "body.paddle={{ shape = 'box', min = [-{0}, -0.04], max = [{0}, 0.04], spin.rpm = 5 }}", length);
    const std::string refusal =
        refusal_of(paddle, {blade, "refine.a={ level = 1, min = [0, 0], max = [1, 1] }"});
    std::smatch corners;
    ASSERT_TRUE(std::regex_search(refusal, corners, std::regex(R"(from (\[.*\]) to (\[.*\]))"))) << refusal;
    EXPECT_EQ(refusal_of(paddle, {blade, fmt::format("refine.a={{ level = 1, min = {}, max = {} }}",
                                                     corners.str(1), corners.str(2))}),
              "");
  }
}

TEST(MotionInput, WhatCannotWorkIsNamed) {
  for (const auto& [overrides, cause] : std::vector<std::pair<Overrides, std::string>>{
           {{"body.paddle.wall_model=true"}, "surface_only"},
           {{"body.paddle.spin=200"}, "{ rpm = 200 }"},
           {{"body.paddle.spin.axis=[1, 0, 0]"}, "out of the plane"},
           {{"body.paddle.spin.surface_only=true", "body.paddle.displacement=[0, 0]"},
            "remove one of the two"},
           {{"body.paddle.displacement=['x', 0]"}, "displacement[0]"},
           {{"body.paddle.displacement=['t > 1 ? 0.2 : 0', 0]"}, "body.paddle.displacement"},
           {{"refine.a={ level = 1, min = [0, 0], max = [1.2, 1.2] }"}, "must stay within one level"},
           {{"body.paddle.displacement=[4, 0]"}, "never touches the fluid"},
           {{"scalar.dye={ diffusivity = 0, points = [{ position = [0, 0.5], rate = 1 }] }"},
            "would swallow it"},
           {{"output.skin={ surface = 'paddle', fields = ['mean_pressure'] }"}, "time average"},
           {{"scalar.dye.diffusivity=0", "body.paddle.scalars={ dye = 1 }"}, "always insulated"}})
    EXPECT_THAT(refusal_of(paddle, overrides), HasSubstr(cause));
  EXPECT_THAT(warnings_of(paddle, {"body.paddle.spin.surface_only=true"}), HasSubstr("blows and sucks"));
  EXPECT_THAT(warnings_of(paddle, {"flow.viscosity=1e-6"}), HasSubstr("A moving body has no wall model"));
}

}  // namespace
}  // namespace slipstream::tests
