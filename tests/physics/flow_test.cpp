// Compares the flow model with exact solutions and published values.
#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "config/examples.hpp"
#include "tests/support/back_ends.hpp"
#include "tests/support/runs.hpp"

namespace slipstream::tests {
namespace {

using std::numbers::pi;

SLIPSTREAM_SUITE_ON_EACH_BACK_END(Flow);

/// Interpolates a velocity component on a centre line of the unit cavity, between two rows of cells.
double on_centre_line(const Frame& frame, int component, double along) {
  const int side = frame.series.points[0];
  const auto at = [&](int index) {
    Index cell{};
    cell[1 - component] = index;
    cell[component] = side / 2;
    const double upper = frame.velocity(cell, component);
    --cell[component];
    return (upper + frame.velocity(cell, component)) / 2;
  };
  const double place = along * side - 0.5;
  const int below = static_cast<int>(place);
  return std::lerp(at(below), at(below + 1), place - below);
}

// Labels: slow
TEST_P(Flow, CavityMatchesTheSpectralSolution) {
  // The columns are y, u(0.5, y), x and v(x, 0.5). The values are from Botella and Peyret, Computers & Fluids
  // 27 (1998), tables 9 and 10, as transcribed in UG4's Navier-Stokes plugin. They are mirrored for a lid
  // that moves along +x.
  const std::vector<std::array<double, 4>> published{
      {0.0547, -0.1812881, 0.0625, 0.2807056}, {0.0625, -0.2023300, 0.0703, 0.2962703},
      {0.0703, -0.2228955, 0.0781, 0.3099097}, {0.1016, -0.3004561, 0.0938, 0.3330442},
      {0.1719, -0.3885691, 0.1563, 0.3769189}, {0.2813, -0.2803696, 0.2266, 0.3339924},
      {0.4531, -0.1081999, 0.2344, 0.3253592}, {0.5000, -0.0620561, 0.5000, 0.0257995},
      {0.6172, 0.0570178, 0.8047, -0.3202137}, {0.7344, 0.1886747, 0.8594, -0.4264545},
      {0.8516, 0.3372212, 0.9063, -0.5264392}, {0.9531, 0.4723329, 0.9453, -0.4103754},
      {0.9609, 0.5169277, 0.9531, -0.3553213}, {0.9688, 0.5808359, 0.9609, -0.2936869},
      {0.9766, 0.6644227, 0.9688, -0.2279225}};
  const Frame frame = run_case(config::find_example("cavity").text, {}, devices()).frames.back();
  ASSERT_EQ(frame.series.points, (Index{128, 128, 1}));
  const double error = largest({{}, {2, static_cast<int>(published.size()), 1}}, [&](const Index& entry) {
    const double* pair = &published[entry[1]][entry[0] == 0 ? 0 : 2];
    return on_centre_line(frame, entry[0], pair[0]) - pair[1];
  });
  RecordProperty("error", fmt::to_string(error));
  EXPECT_LT(error, 0.01);
}

/// Checks second-order convergence. The time step shrinks with the square of the spacing, because otherwise
/// the compressibility error would not decrease.
void expect_second_order(const std::function<double(int cells, int steps)>& error) {
  const std::array errors{error(16, 64), error(32, 256), error(64, 1024)};
  testing::Test::RecordProperty("errors", fmt::format("{} {} {}", errors[0], errors[1], errors[2]));
  EXPECT_NEAR(std::log2(errors[0] / errors[1]), 2, 0.2);
  EXPECT_NEAR(std::log2(errors[1] / errors[2]), 2, 0.1);
  EXPECT_LT(errors[2], 2e-3);
}

TEST_P(Flow, DecayingVortexConvergesAtSecondOrder) {
  constexpr std::string_view text = R"toml(model = "flow"
grid.size = ["2*pi", "2*pi"]
flow = { viscosity = 0.25, density = 3 }
initial.velocity = ["sin(x)*cos(y)", "-cos(x)*sin(y)"]
initial.pressure = "3 * (cos(2*x) + cos(2*y)) / 4"
boundary.default.type = "periodic"
output.fields.precision = "double"
run.precision = "double"
time.end = 2)toml";
  expect_second_order([&](int cells, int steps) {
    const Overrides size{fmt::format("grid.cells=[{0}, {0}]", cells), fmt::format("time.step=2/{}", steps)};
    const Frame frame = run_case(text, size, devices()).frames.back();
    const double decay = std::exp(-2 * 0.25 * frame.stamp.time);
    EXPECT_LT(largest(frame.box(),
                      [&](const Index& cell) {
                        const auto [x, y, z] = frame.position(cell);
                        return frame.pressure(cell) -
                               3 * (std::cos(2 * x) + std::cos(2 * y)) / 4 * decay * decay;
                      }),
              20.0 / cells / cells);
    return largest(frame.box(), [&](const Index& cell) {
      const auto [x, y, z] = frame.position(cell);
      return std::hypot(frame.velocity(cell, 0) - decay * std::sin(x) * std::cos(y),
                        frame.velocity(cell, 1) + decay * std::cos(x) * std::sin(y));
    });
  });
}

// Labels: slow
TEST_P(Flow, BeltramiFlowConvergesAtSecondOrderIn3D) {
  constexpr std::string_view text = R"toml(model = "flow"
grid.size = ["2*pi", "2*pi", "2*pi"]
flow.viscosity = 0.5
initial.velocity = ["(sin(z) + cos(y))/2", "(sin(x) + cos(z))/2", "(sin(y) + cos(x))/2"]
initial.pressure = "-(sin(z)*cos(y) + sin(x)*cos(z) + sin(y)*cos(x))/4"
boundary.default.type = "periodic"
output.fields = {}
time.end = 1)toml";
  expect_second_order([&](int cells, int steps) {
    const Overrides size{fmt::format("grid.cells=[{0}, {0}, {0}]", cells),
                         fmt::format("time.step=1/{}", steps)};
    const Frame frame = run_case(text, size, devices()).frames.back();
    return largest(frame.box(), [&](const Index& cell) {
      const Point p = frame.position(cell);
      const int axis = cell[0] % 3;
      return frame.velocity(cell, axis) -
             std::exp(-0.5) * (std::sin(p[(axis + 2) % 3]) + std::cos(p[(axis + 1) % 3])) / 2;
    });
  });
}

// Labels: slow
TEST_P(Flow, StartingChannelFollowsItsSeries) {
  constexpr double gap = 2e-3;
  constexpr double viscosity = 1e-6;
  constexpr double top_speed = 0.01;
  const auto series = [&](double y, double time) {
    double share = 4 * y * (gap - y) / (gap * gap);
    for (int n = 1; n < 400; n += 2) {
      const double k = n * pi / gap;
      share -= 32 / std::pow(n * pi, 3) * std::sin(k * y) * std::exp(-viscosity * k * k * time);
    }
    return top_speed * share;
  };
  const Overrides solid{"grid.size=['gap/8', 'gap', 'gap/16']", "flow.acceleration=['8*nu*U/gap^2', 0, 0]",
                        "boundary.z_min.type=periodic", "boundary.z_max.type=periodic"};
  double worst = 0;
  for (const Overrides& overrides : {Overrides{}, solid}) {
    const Recording run = run_case(config::find_example("channel").text, overrides, devices());
    ASSERT_EQ(run.frames.size(), 21);
    for (const Frame& frame : run.frames) {
      const double error = largest(frame.box(), [&](const Index& cell) {
        return frame.velocity(cell, 0) - series(frame.position(cell)[1], frame.stamp.time);
      });
      EXPECT_LT(error, 2e-3 * top_speed) << "at t = " << frame.stamp.time;
      worst = std::max(worst, error / top_speed);
    }
  }
  RecordProperty("error", fmt::to_string(worst));
}

constexpr std::string_view between_plates = R"toml(model = "flow"
grid = { size = [0.3, 1.6, 0.2], spacing = 0.1 }
time.end = 100
flow = { viscosity = 0.1, density = 5, speed = 1 }
initial.pressure = 100
boundary = { default.type = "periodic", y_min.type = "wall", y_max.type = "wall" }
output.fields.precision = "double"
run.precision = "double")toml";

// Labels: slow
TEST_P(Flow, SlidingPlatesGiveAStraightProfile) {
  const Overrides sliding{"boundary.y_min.velocity=[0, 0, 0.4]", "boundary.y_max.velocity=[0.8, 0, 0]"};
  const Frame frame = run_case(between_plates, sliding, devices()).frames.back();
  EXPECT_LT(largest(frame.box(),
                    [&](const Index& cell) {
                      const double y = frame.position(cell)[1];
                      return std::hypot(frame.velocity(cell, 0) - y / 2, frame.velocity(cell, 1),
                                        frame.velocity(cell, 2) - (0.4 - y / 4));
                    }),
            1e-10);
}

TEST_P(Flow, GravityBetweenWallsOnlyAddsItsPressure) {
  const Overrides slow{"boundary.y_max.velocity=['0.01 * sin(2*pi*x/0.3)', 0, 0]", "flow.speed=0.01",
                       "time.end=1"};
  const Frame weightless = run_case(between_plates, slow, devices()).frames.back();
  for (const char* start : {"initial.pressure=100", "initial.pressure='100 - 5*9.81*(y - 0.8)'"}) {
    Overrides overrides = slow;
    overrides.insert(overrides.end(), {"flow.acceleration=[0, -9.81, 0]", start});
    const Frame frame = run_case(between_plates, overrides, devices()).frames.back();
    EXPECT_LT(largest(frame.box(),
                      [&](const Index& cell) {
                        const double weight = -5 * 9.81 * (frame.position(cell)[1] - 0.8);
                        return std::hypot(frame.velocity(cell, 1) - weightless.velocity(cell, 1),
                                          frame.pressure(cell) - weightless.pressure(cell) - weight);
                      }),
              1e-10);
  }
}

TEST_P(Flow, SinglePrecisionKeepsAVerySlowFlowUnderAHighPressure) {
  const Recording run = run_case(R"toml(model = "flow"
grid = { size = ["pi/8", "2*pi"], cells = [4, 64] }
time.end = 1
flow.viscosity = 1
initial = { velocity = ["1e-9 * sin(y)", 0], pressure = 101325 }
boundary.default.type = "periodic")toml",
                                 {}, devices());
  const Frame& frame = run.frames.back();
  EXPECT_LT(largest(frame.box(),
                    [&](const Index& cell) {
                      return frame.velocity(cell, 0) * 1e9 - std::exp(-1) * std::sin(frame.position(cell)[1]);
                    }),
            2e-3);
}

}  // namespace
}  // namespace slipstream::tests
