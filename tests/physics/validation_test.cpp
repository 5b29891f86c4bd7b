// Runs coarse versions of the cases in docs/validation/README.md, which cites the sources of the published
// values. The tolerances are chosen for these coarse grids.
#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "config/examples.hpp"
#include "sim/geometry/shapes/loft.hpp"
#include "tests/support/back_ends.hpp"
#include "tests/support/meshes.hpp"
#include "tests/support/program.hpp"
#include "tests/support/runs.hpp"

namespace slipstream::tests {
namespace {

using std::numbers::pi;

SLIPSTREAM_SUITE_ON_EACH_BACK_END(Validation);

Recording run_example(std::string_view name, Overrides overrides) {
  overrides.emplace_back("io.mode=off");
  return run_case(config::find_example(name).text, overrides, open_devices(Validation::GetParam()));
}

void expect_within(double share, double ours, double published) {
  EXPECT_NEAR(ours, published, share * published);
}

// Labels: slow
TEST_P(Validation, SteadyCylinder) {
  const Recording run = run_example("vortex_street", {"parameters.U=0.2", "time.end=25"});
  expect_within(0.01, run.last("cylinder.coefficient_x"), 5.57954);
  expect_within(0.13, run.last("cylinder.coefficient_y"), 0.010619);
  expect_within(0.04, run.last("front.pressure") - run.last("back.pressure"), 0.11752);
}

// Labels: slow
TEST_P(Validation, SteadyCylinderInNestedBoxes) {
  const Recording run =
      run_example("vortex_street", {"parameters.U=0.2", "time.end=25", "parameters.N=10",
                                    "refine.near={ level = 2, body = 'cylinder', margin = 0.03 }"});
  expect_within(0.003, run.last("cylinder.coefficient_x"), 5.57954);
  expect_within(0.05, run.last("cylinder.coefficient_y"), 0.010619);
  expect_within(0.02, run.last("front.pressure") - run.last("back.pressure"), 0.11752);
}

// Labels: slow
TEST_P(Validation, VortexStreetInNestedBoxes) {
  const Overrides nested{"time.end=10", "parameters.N=10",
                         "refine.near={ level = 2, min = [0.1, 0.08], max = [0.5, 0.32] }"};
  // A uniform grid of the finest cells makes 4 steps in 880 x 164 cells for each step of level 0.
  EXPECT_LT(
      engine::count_updates(read_case(config::find_example("vortex_street").text, nested).model().subgrids),
      0.25 * 4 * 880 * 164);
  const Recording run = run_example("vortex_street", nested);
  std::vector<double> rises;
  double max_drag = 0;
  for (std::size_t index = 1; index < run.rows.size(); ++index) {
    const io::Row& row = run.rows[index];
    if (row.stamp.time < 8) continue;
    max_drag = std::max(max_drag, run.value("cylinder.coefficient_x", row));
    if (run.value("cylinder.coefficient_y", run.rows[index - 1]) < 0 &&
        run.value("cylinder.coefficient_y", row) >= 0)
      rises.push_back(row.stamp.time);
  }
  ASSERT_GE(rises.size(), 5);
  expect_within(0.01, 0.1 * 4 / (rises[4] - rises[0]), 0.30184);
  expect_within(0.01, max_drag, 3.22739);
}

// Labels: slow
TEST_P(Validation, CylinderInADuct) {
  const Recording run = run_example("cylinder", {"grid.size=[1, 'H', 'H']", "time.end=4"});
  expect_within(0.04, run.last("cylinder.coefficient_x"), 6.185333);
}

// Labels: slow
TEST_P(Validation, SphereAndItsMesh) {
  // The grid covers a quarter of the tunnel, between two planes of symmetry.
  Overrides overrides{"grid={ origin = [-4, 0, 0], size = [11, 4, 4], spacing = 0.1 }",
                      "initial.velocity=[1, 0, 0]", "time.end=12"};
  const double drag = run_example("sphere", overrides).last("sphere.force_x");
  expect_within(0.1, 4 * drag / (pi / 8), 1.102);

  const io::TemporaryFolder folder;
  write_file(folder.path() / "sphere.stl", binary_stl(geometry::sphere_mesh({}, 0.5, 200)));
  overrides.push_back(fmt::format("body.sphere={{ file = '{}/sphere.stl' }}", folder.path().string()));
  expect_within(0.002, run_example("sphere", overrides).last("sphere.force_x"), drag);
}

// Labels: slow
TEST_P(Validation, SphereAtReynolds300) {
  const Overrides quarter{"grid={ origin = [-3, 0, 0], size = [9, 3, 3], spacing = '1/14' }",
                          "initial.velocity=[1, 0, 0]", "time.end=12", "parameters.Re=300"};
  // The boundary layer is about one cell thick here.
  expect_within(0.16, 4 * run_example("sphere", quarter).last("sphere.coefficient_x"), 0.656);
}

// Labels: slow
TEST_P(Validation, SphereArrays) {
  for (const auto& [solid, published] : {std::pair{0.064, 2.810}, {0.216, 7.442}, {0.45, 28.1}}) {
    const Recording run = run_example(
        "sphere_array", {"parameters.N=24", "time.end=1", fmt::format("parameters.solid={}", solid)});
    const double radius = 1e-3 * std::cbrt(3 * solid / (4 * pi));
    expect_within(0.02, 1e-4 * 1e-9 / (6 * pi * 1e-6 * radius * run.last("box_velocity_x")), published);
  }
}

// Labels: slow
TEST_P(Validation, TaylorGreenVortexBeforeItBreaksDown) {
  EXPECT_NEAR(run_example("taylor_green", {"parameters.Re=1600", "time.end=4"}).last("kinetic_energy"),
              0.12151, 0.0012);
}

// Labels: slow
TEST_P(Validation, AhmedBodyStaysStableWithASmoothForce) {
  const Recording run =
      run_example("ahmed", {"grid={ origin = [-1.3, -0.9, 0], size = [4.8, 1.8, 1.2], spacing = 0.05 }",
                            "refine={}", "body.car.wall_model=false", "flow.smagorinsky=0.17",
                            "monitor.every_steps=1", "time.steps=1500"});
  // If the force alternated from step to step, sampling it at any even interval would give a wrong mean.
  std::array<double, 2> means{};
  for (std::size_t row = 1001; row <= 1500; ++row)
    means[row % 2] += run.value("car.coefficient_x", run.rows[row]) / 250;
  EXPECT_NEAR(means[0], means[1], 0.01);
  // With no-slip walls on so coarse a grid, the drag is about four times the measured 0.3.
  EXPECT_NEAR(means[0], 1.3, 0.15);
}

}  // namespace
}  // namespace slipstream::tests
