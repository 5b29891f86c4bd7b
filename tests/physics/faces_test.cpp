// Tests inlets, outlets and slip walls on every face of the box.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <numbers>

#include "config/examples.hpp"
#include "tests/support/back_ends.hpp"
#include "tests/support/runs.hpp"

namespace slipstream::tests {
namespace {

SLIPSTREAM_SUITE_ON_EACH_BACK_END(Faces);

/// Returns a case of flow between two plates 1 m apart, with a peak speed of 1 m/s. The fluid enters through
/// the face `inlet`, and the plates are normal to the axis that follows the inlet's axis.
std::string channel(int dimensions, int inlet, double length) {
  const int along = inlet / 2;
  const int across = (along + 1) % dimensions;
  std::vector<double> size(dimensions, 1.25);
  size[along] = length;
  size[across] = 1;
  std::vector<std::string> velocity(dimensions, "0");
  velocity[along] = fmt::format("'{0} * {1} * (1 - {1})'", inlet % 2 == 0 ? 4 : -4, "xyz"[across]);
  const auto name = [](int face) {
    return fmt::format("{}_{}", "xyz"[face / 2], face % 2 == 0 ? "min" : "max");
  };
  return fmt::format(R"toml(model = "flow"
grid = {{ size = [{}], spacing = "1/12" }}
time.end = 8
flow = {{ viscosity = 0.15, density = 2 }}
initial.pressure = 5
[boundary]
default.type = "slip"
{} = {{ type = "inlet", velocity = [{}], signal = "min(t, 1)" }}
{} = {{ type = "outlet", pressure = 5 }}
{}.type = "wall"
{}.type = "wall")toml",
                     fmt::join(size, ", "), name(inlet), fmt::join(velocity, ", "), name(inlet ^ 1),
                     name(2 * across), name(2 * across + 1));
}

void expect_poiseuille_flow(const Frame& frame, int dimensions, int inlet, double length) {
  const int along = inlet / 2;
  const auto velocity_error = [&](const Index& cell) {
    const double y = frame.position(cell)[(along + 1) % dimensions];
    Point error{frame.velocity(cell, 0), frame.velocity(cell, 1), frame.velocity(cell, 2)};
    error[along] -= (inlet % 2 == 0 ? 4 : -4) * y * (1 - y);
    return std::hypot(error[0], error[1], error[2]);
  };
  EXPECT_LT(largest(frame.box(), velocity_error), 0.02);
  const double gradient = 8 * 0.15 * 2;
  const auto pressure_error = [&](const Index& cell) {
    const double x = frame.position(cell)[along];
    return frame.pressure(cell) - 5 - gradient * (inlet % 2 == 0 ? length - x : x);
  };
  EXPECT_LT(largest(frame.box(), pressure_error), 0.1 * gradient);
}

// Labels: slow
TEST_P(Faces, AChannelGivesPoiseuilleFlowWhicheverWayItPoints) {
  for (const int dimensions : {2, 3}) {
    for (int inlet = 0; inlet < 2 * dimensions; ++inlet) {
      // The length decides which axis the engine stores slowest.
      for (const double length : {0.75, 1.5}) {
        const std::string text = channel(dimensions, inlet, length);
        SCOPED_TRACE(text);
        expect_poiseuille_flow(run_case(text, {}, devices()).frames.back(), dimensions, inlet, length);
      }
    }
  }
}

constexpr std::string_view open_pipe = R"toml(model = "flow"
grid = { size = [4, 0.5, 0.5], spacing = 0.125 }
time.end = 20
flow = { viscosity = 0.05, speed = 2 }
monitor.every = 0.5
[boundary]
default.type = "slip"
x_min = { type = "inlet", velocity = [1, 0, 0] }
x_max.type = "outlet")toml";

// Labels: slow
TEST_P(Faces, ASignalScalesTheInlet) {
  const Recording run = run_case(open_pipe, {"boundary.x_min.signal='sin(pi * t / 10)^2'"}, devices());
  for (const io::Row& row : run.rows) {
    EXPECT_NEAR(run.value("box_velocity_x", row),
                std::pow(std::sin(std::numbers::pi * row.stamp.time / 10), 2), 0.005);
  }
}

// Labels: slow
TEST_P(Faces, AnInletMayDrawFluidOut) {
  const Recording run = run_case(
      open_pipe,
      {"grid={ size = [4, 1], spacing = 0.025 }", "flow={ viscosity = 0.002 }", "boundary.default.type=wall",
       "boundary.x_max.sponge=0.5",
       "boundary.x_min={ type = 'inlet', velocity = [-1, 0], signal = 'sin(pi/2 * min(t/5, 1))^2' }"},
      devices());
  EXPECT_NEAR(run.last("box_velocity_x"), -1, 0.01);
  EXPECT_LT(run.last("max_speed"), 1.6);
}

// Labels: slow
TEST_P(Faces, TwoOutletsDriveTheFluidByTheirPressures) {
  const Recording run = run_case(
      open_pipe, {"boundary.x_min={ type = 'outlet', pressure = 0.4, signal = 't / 20' }"}, devices());
  EXPECT_NEAR(run.last("box_velocity_x"), 0.4 / 4 * 20 / 2, 0.005);
}

// Labels: slow
TEST_P(Faces, ASuddenStartDoesNotRingWithOrWithoutASponge) {
  const auto ringing = [&](const std::string& sponge) {
    const Overrides overrides{"time.end=3",          "monitor.every=0.01",
                              "grid.spacing=1/32",   "grid.size=[4, 0.125, 0.125]",
                              "flow.viscosity=0.01", sponge};
    const Recording run = run_case(open_pipe, overrides, devices());
    return largest({{250, 0, 0}, {300, 1, 1}},
                   [&](const Index& row) { return run.value("box_velocity_x", run.rows[row[0]]) - 1; });
  };
  EXPECT_LT(ringing("boundary.x_max.sponge=1"), 0.01);
  EXPECT_LT(ringing("boundary.x_max.sponge=0"), 0.01);
}

TEST_P(Faces, SlipWallsAreMirrors) {
  const std::string_view vortex = config::find_example("taylor_green").text;
  const Overrides whole{"parameters.N=16",
                        "time.end=3",
                        "time.step=0.02",
                        "run.precision=double",
                        "output.fields.precision=double",
                        "flow.smagorinsky=0.1"};
  Overrides eighth = whole;
  eighth.insert(eighth.end(),
                {"grid.size=['pi', 'pi', 'pi']", "parameters.N=8", "boundary.default.type=slip"});
  const Frame all = run_case(vortex, whole, devices()).frames.back();
  const Frame part = run_case(vortex, eighth, devices()).frames.back();
  for (int axis = 0; axis < 3; ++axis) {
    EXPECT_LT(
        largest(part.box(),
                [&](const Index& cell) { return part.velocity(cell, axis) - all.velocity(cell, axis); }),
        1e-12);
  }
}

}  // namespace
}  // namespace slipstream::tests
