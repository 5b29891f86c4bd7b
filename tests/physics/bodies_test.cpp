// Tests bodies in a flow: the position of their walls, the forces and moments on them, and probes near them.
#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "tests/support/back_ends.hpp"
#include "tests/support/runs.hpp"

namespace slipstream::tests {
namespace {

using std::numbers::pi;

SLIPSTREAM_SUITE_ON_EACH_BACK_END(Bodies);

/// This case is a creeping flow along x in a periodic unit box. It is steady by the end of the run.
constexpr std::string_view creeping = R"toml(model = "flow"
grid = { size = [1, 1, 1], spacing = "1/20" }
time.end = 3
flow = { viscosity = 1, density = 3, speed = 0.1, acceleration = [0.5, 0, 0] }
boundary.default.type = "periodic"
output.fields.fields = ["velocity", "pressure", "solid"]
)toml";

std::string ball_at(std::string_view centre) {
  return fmt::format("body.ball={{ shape = 'sphere', center = {}, radius = 0.33 }}", centre);
}

TEST_P(Bodies, WallsSitAtTheirTrueDistance) {
  // A staircase approximation would put the two walls in the same places for all of these gaps.
  for (const double gap : {0.66, 0.69, 0.74}) {
    const std::string slot =
        fmt::format("body.slot={{ shape = 'box', min = [-1, {}], max = [2, {}], inside = 'fluid' }}",
                    0.5 - gap / 2, 0.5 + gap / 2);
    const Recording run =
        run_case(creeping, {"grid.size=[0.2, 1]", "flow.acceleration=[0.5, 0]", slot}, devices());
    EXPECT_NEAR(run.last("box_velocity_x") / (0.5 * gap * gap * gap / 12), 1, 0.025) << gap;
  }
}

// Labels: slow
TEST_P(Bodies, APipeCarriesThePoiseuilleFlow) {
  const Recording run = run_case(creeping,
                                 {"grid.size=[0.2, 1, 1]", "time.end=0.5",
                                  "body.pipe={ shape = 'cylinder', center = [0, 0.51, 0.48], radius = 0.43, "
                                  "axis = [1, 0, 0], inside = 'fluid' }"},
                                 devices());
  EXPECT_NEAR(run.last("box_velocity_x") / (0.5 * pi * std::pow(0.43, 4) / 8), 1, 0.015);
  EXPECT_NEAR(run.last("pipe.force_x") / (3 * 0.5 * 0.2 * pi * 0.43 * 0.43), 1, 0.015);
}

TEST_P(Bodies, DuctsUniteAndSolidsAreTakenOut) {
  const Overrides flat{"grid.size=[0.2, 1]", "flow.acceleration=[0.5, 0]"};
  const auto flux = [&](const Overrides& bodies) {
    Overrides overrides = flat;
    overrides.insert(overrides.end(), bodies.begin(), bodies.end());
    return run_case(creeping, overrides, devices()).last("box_velocity_x");
  };
  const auto layer = [](char name, double low, double high, const char* inside) {
    return fmt::format("body.{}={{ shape = 'box', min = [-1, {}], max = [2, {}], inside = '{}' }}", name, low,
                       high, inside);
  };
  const double whole = flux({layer('a', 0.11, 0.74, "fluid")});
  EXPECT_NEAR(flux({layer('a', 0.11, 0.5, "fluid"), layer('b', 0.5, 0.74, "fluid")}), whole, 1e-5 * whole);
  EXPECT_NEAR(
      flux({layer('a', 0.74, 0.95, "solid"), layer('b', 0.11, 0.6, "fluid"), layer('c', 0.4, 0.9, "fluid")}),
      whole, 1e-5 * whole);
}

// Labels: slow
TEST_P(Bodies, TheDragBalancesWhatDrivesTheFluid) {
  const Recording run =
      run_case(creeping,
               {ball_at("[0.5, 0.5, 0.5]"),
                "body.ball.reference={ area = 2, speed = 0.1, center = [0.5, 0.25, 0.6] }", "time.end=0.6"},
               devices());
  const std::vector<double>& solid = run.frames.back().fields[2];
  const double drag = 3 * 0.5 * static_cast<double>(std::ranges::count(solid, 0.0)) / 8000;
  EXPECT_NEAR(run.last("ball.force_x"), drag, 1e-3 * drag);
  EXPECT_NEAR(run.last("ball.force_y"), 0, 1e-5 * drag);
  EXPECT_NEAR(run.last("ball.coefficient_x"), drag / (1.5 * 0.01 * 2), 0.1 * drag);
  EXPECT_NEAR(run.last("ball.moment_x"), 0, 1e-5 * drag);
  EXPECT_NEAR(run.last("ball.moment_y"), -0.1 * drag, 1e-3 * drag);
  EXPECT_NEAR(run.last("ball.moment_z"), -0.25 * drag, 1e-3 * drag);
}

TEST_P(Bodies, ABodyAcrossPeriodicFacesIsTheSameBody) {
  const Recording inside = run_case(creeping, {ball_at("[0.51, 0.52, 0.53]"), "time.steps=100"}, devices());
  const Recording across = run_case(creeping, {ball_at("[0.01, 0.92, 0.13]"), "time.steps=100"}, devices());
  for (const char* column : {"box_velocity_x", "ball.force_x", "ball.force_y", "ball.moment_z"}) {
    EXPECT_NEAR(across.last(column), inside.last(column), 1e-5 * inside.last("ball.force_x")) << column;
  }
}

TEST_P(Bodies, ABoxBetweenCellsIsSymmetricWhereverItStands) {
  const auto run = [](double low) {
    const std::string box = fmt::format(
        "body.box={{ shape = 'box', min = [{0}, {0}, {0}], max = [{1}, {1}, {1}] }}", low, low + 0.4);
    return run_case(creeping, {box, "time.steps=100"}, devices());
  };
  const Recording middle = run(0.3);
  EXPECT_NEAR(middle.last("box.force_y"), 0, 1e-5 * middle.last("box.force_x"));
  for (const double low : {0.0, 0.3001})
    EXPECT_NEAR(run(low).last("box.force_x") / middle.last("box.force_x"), 1, 1e-3) << low;
}

TEST_P(Bodies, ASphereWiderThanItsPeriodicBoxMeetsItsImages) {
  const auto drag = [](const char* centre) {
    return run_case(creeping, {ball_at(centre), "body.ball.radius=0.57", "time.steps=100"}, devices())
        .last("ball.force_x");
  };
  EXPECT_NEAR(drag("[0.55, 0.45, 0.5]") / drag("[0.5, 0.5, 0.5]"), 1, 1e-4);
}

TEST_P(Bodies, HalfABodyOnASlipWallHasHalfTheDrag) {
  const Recording whole = run_case(creeping, {ball_at("[0.5, 0.5, 0.5]"), "time.steps=100"}, devices());
  const Recording half = run_case(creeping,
                                  {ball_at("[0.5, 0.5, 0.5]"), "time.steps=100", "grid.size=[1, 0.5, 1]",
                                   "boundary.y_min.type=slip", "boundary.y_max.type=slip"},
                                  devices());
  EXPECT_NEAR(2 * half.last("ball.force_x") / whole.last("ball.force_x"), 1, 1e-4);
}

TEST_P(Bodies, BodiesThatOverlapShareTheLoadOfTheirUnion) {
  const auto block = [](char name, double low, double high) {
    return fmt::format("body.{}={{ shape = 'box', min = [0.31, {}, 0.3], max = [0.62, {}, 0.7] }}", name, low,
                       high);
  };
  const Recording one = run_case(creeping, {block('a', 0.21, 0.79), "time.steps=100"}, devices());
  for (const double overlap : {0.0, 0.2}) {
    const Recording two = run_case(
        creeping, {block('a', 0.21, 0.5 + overlap), block('b', 0.5, 0.79), "time.steps=100"}, devices());
    EXPECT_NEAR((two.last("a.force_x") + two.last("b.force_x")) / one.last("a.force_x"), 1, 1e-5);
    EXPECT_GT(two.last("b.force_x"), 0.2 * one.last("a.force_x"));
  }
}

TEST_P(Bodies, ABodyInStillWaterFeelsItsBuoyancy) {
  const Recording run = run_case(creeping,
                                 {ball_at("[0.5, 0.45, 0.52]"), "time.steps=10", "boundary.default.type=wall",
                                  "flow.acceleration=[0, 0, -10]", "initial.pressure=1e5"},
                                 devices());
  EXPECT_NEAR(run.last("ball.force_z") / (3 * 10 * 4 * pi / 3 * std::pow(0.33, 3)), 1, 0.01);
  EXPECT_NEAR(run.last("ball.force_x"), 0, 1e-6);
}

TEST_P(Bodies, APlateThinnerThanACellBlocksTheFlow) {
  const Recording run = run_case(
      creeping,
      {"body.plate={ shape = 'box', min = [0.49, -1, -1], max = [0.495, 2, 2] }", "grid.size=[1, 0.2, 0.2]",
       "time.end=1", "probes={ before = [0.49, 0.1, 0.1], behind = [0.495, 0.1, 0.1] }"},
      devices());
  EXPECT_NEAR(run.last("box_velocity_x"), 0, 1e-4);
  EXPECT_NEAR(run.last("plate.force_x"), 3 * 0.5 * 0.04, 1e-4);
  EXPECT_NEAR(run.last("before.pressure") - run.last("behind.pressure"), 3 * 0.5, 0.1);
}

// Labels: slow
TEST_P(Bodies, AClosedBoxKeepsItsPressure) {
  const Recording run = run_case(
      creeping,
      {"grid.size=[1, 1]", "flow={ viscosity = 0.02 }", "time.end=40", "boundary.default.type=wall",
       "boundary.y_max={ type = 'wall', velocity = [1, 0] }",
       "body.rod={ shape = 'cylinder', center = [0.43, 0.61], radius = 0.21 }", "probes.corner=[0.1, 0.1]"},
      devices());
  EXPECT_NEAR(run.last("corner.pressure"), run.value("corner.pressure", run.rows[run.rows.size() / 2]), 1e-3);
}

TEST_P(Bodies, ProbesInterpolateFromFluidCellsOnly) {
  const Recording run =
      run_case(creeping,
               {ball_at("[0.5, 0.5, 0.5]"), "time.steps=1",
                "initial={ velocity = ['x/10', 'y/20', '-z/30'], pressure = '100 + x' }",
                "probes={ free = [0.11, 0.87, 0.14], surface = [0.17, 0.5, 0.5], seam = [0, 0.1, 1] }"},
               devices());
  const io::Row& start = run.rows.front();
  EXPECT_NEAR(run.value("free.velocity_x", start), 0.011, 1e-7);
  EXPECT_NEAR(run.value("free.velocity_y", start), 0.0435, 1e-7);
  EXPECT_NEAR(run.value("free.velocity_z", start), -0.14 / 30, 1e-7);
  EXPECT_NEAR(run.value("free.pressure", start), 100.11, 1e-5);
  EXPECT_NEAR(run.value("surface.pressure", start), 100.17, 0.05);
  EXPECT_NEAR(run.value("seam.pressure", start), 100.5, 1e-5);
}

}  // namespace
}  // namespace slipstream::tests
