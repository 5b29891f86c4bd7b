// Tests that a flow does not depend on its units, the order of its axes, the kernel's tiles or the device.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/support/back_ends.hpp"
#include "tests/support/runs.hpp"

namespace slipstream::tests {
namespace {

SLIPSTREAM_SUITE_ON_EACH_BACK_END(Invariance);

/// Returns a lid-driven box, scaled by the length L, speed U and density rho. The box's own axes a, b and c
/// lie along the grid axes given in `axes`.
std::string driven_box(const Index& axes) {
  const auto vector = [&](const std::array<std::string, 3>& own) {
    std::array<std::string, 3> turned;
    for (int axis = 0; axis < 3; ++axis) turned[axes[axis]] = own[axis];
    return fmt::format("['{}']", fmt::join(turned, "', '"));
  };
  const auto name = [&](int axis) { return engine::axis_names[axes[axis]]; };
  return fmt::format(R"toml(model = "flow"
parameters = {{ L = 1, U = 1, rho = 1, a = "{a}/L - 2", b = "{b}/L + 1", c = "{c}/L" }}
grid = {{ size = {size}, origin = {origin}, spacing = "L/10" }}
time.end = "L/U"
flow = {{ viscosity = "U*L/50", density = "rho", acceleration = {pull} }}
initial = {{ velocity = {start}, pressure = "rho*U^2*a*b/10" }}
output.fields.precision = "double"
run.precision = "double"
[boundary]
default.type = "wall"
{b}_max = {{ type = "wall", velocity = {lid} }}
{c}_min.type = "periodic"
{c}_max.type = "periodic")toml",
                     fmt::arg("a", name(0)), fmt::arg("b", name(1)), fmt::arg("c", name(2)),
                     fmt::arg("size", vector({"1.3*L", "1.3*L", "0.9*L"})),
                     fmt::arg("origin", vector({"2*L", "-L", "0"})),
                     fmt::arg("pull", vector({"0", "-U^2/L/5", "U^2/L/3"})),
                     fmt::arg("start", vector({"0", "U*sin(7*c)/5", "U*a*b/4"})),
                     fmt::arg("lid", vector({"U*(1 + sin(7*c)/3)", "0", "U*a/2"})));
}

TEST_P(Invariance, MillimetresOfWaterFlowLikeTheUnitBox) {
  constexpr double speed = 0.0125;
  constexpr double density = 998;
  const Frame unit = run_case(driven_box({0, 1, 2}), {}, devices()).frames.back();
  const Frame water = run_case(driven_box({0, 1, 2}),
                               {"parameters.L=4e-3", "parameters.U=0.0125", "parameters.rho=998"}, devices())
                          .frames.back();
  EXPECT_EQ(water.stamp.step, unit.stamp.step);
  EXPECT_GT(largest(unit.box(), [&](const Index& cell) { return unit.velocity(cell, 1); }), 0.1);
  for (int axis = 0; axis < 3; ++axis) {
    EXPECT_LT(largest(unit.box(),
                      [&](const Index& cell) {
                        return water.velocity(cell, axis) / speed - unit.velocity(cell, axis);
                      }),
              1e-11);
  }
  EXPECT_LT(largest(unit.box(),
                    [&](const Index& cell) {
                      return water.pressure(cell) / (density * speed * speed) - unit.pressure(cell);
                    }),
            1e-10);
}

TEST_P(Invariance, AFlowTurnedOntoOtherAxesIsTheSame) {
  Index axes{0, 1, 2};
  const Frame upright = run_case(driven_box(axes), {}, devices()).frames.back();
  while (std::ranges::next_permutation(axes).found) {
    const Frame turned = run_case(driven_box(axes), {}, devices()).frames.back();
    EXPECT_LT(largest(upright.box(),
                      [&](const Index& cell) {
                        Index moved{};
                        for (int axis = 0; axis < 3; ++axis) moved[axes[axis]] = cell[axis];
                        double error = std::abs(turned.pressure(moved) - upright.pressure(cell));
                        for (int axis = 0; axis < 3; ++axis)
                          error +=
                              std::abs(turned.velocity(moved, axes[axis]) - upright.velocity(cell, axis));
                        return error;
                      }),
              1e-10)
        << testing::PrintToString(axes);
  }
}

TEST_P(Invariance, APlaneFlowMirroredInItsDiagonalIsTheSame) {
  constexpr std::string_view text = R"toml(model = "flow"
grid.spacing = 0.05
time.end = 2
flow.viscosity = 0.01
boundary.default.type = "wall"
output.fields.precision = "double"
run.precision = "double")toml";
  const Frame wide =
      run_case(text, {"grid.size=[1.5, 1]", "boundary.y_max={type='wall', velocity=[1, 0]}"}, devices())
          .frames.back();
  const Frame tall =
      run_case(text, {"grid.size=[1, 1.5]", "boundary.x_max={type='wall', velocity=[0, 1]}"}, devices())
          .frames.back();
  EXPECT_GT(wide.velocity({15, 19, 0}, 0), 0.5);
  for (int axis = 0; axis < 2; ++axis) {
    EXPECT_LT(largest(wide.box(),
                      [&](const Index& cell) {
                        return tall.velocity({cell[1], cell[0], 0}, 1 - axis) - wide.velocity(cell, axis);
                      }),
              1e-11);
  }
}

TEST_P(Invariance, SlidingWallsLetNoMassThrough) {
  for (const std::string& text : {stirred_case({9, 8, 7}, "y"), stirred_case({9, 8}, "x")}) {
    const Recording run = run_case(text, {"run.precision=double", "time.steps=200"}, devices());
    const auto total = [](const Frame& frame) {
      return std::accumulate(frame.fields[1].begin(), frame.fields[1].end(), 0.0);
    };
    EXPECT_NEAR(total(run.frames.back()), total(run.frames.front()), 1e-9);
  }
}

/// Returns a periodic flow that repeats bit for bit every 5 cells along each axis.
std::string repeating_case(const std::vector<int>& cells) {
  return fmt::format(R"toml(model = "flow"
parameters = {{ a = "x - 5*rint(x/5 - 0.5)", b = "y - 5*rint(y/5 - 0.5)", c = "z - 5*rint(z/5 - 0.5)" }}
grid = {{ size = [{}], spacing = 1 }}
time = {{ steps = 12, step = 1 }}
flow = {{ viscosity = 0.02, speed = 0.05 }}
initial.velocity = ["(b*c - a)/400", "(a*b + c)/400"{}]
boundary.default.type = "periodic"
output.fields = {{}}
io.buffers = 1)toml",
                     fmt::join(cells, ", "), cells.size() == 3 ? R"(, "(a*c - b*b)/400")" : "");
}

/// Checks every cell on the writer's thread, so that no second copy of a large frame is needed.
class RepetitionCheck final : public io::Sink {
 public:
  explicit RepetitionCheck(Frame pattern) : pattern_(std::move(pattern)) {}

  void write(const io::Row& /*row*/) override {}
  void write(const io::FramePart& part) override {
    const auto* velocity = reinterpret_cast<const float*>(part.values[0].data());
    const auto* pressure = reinterpret_cast<const float*>(part.values[1].data());
    gpu::for_each_cell({part.low, part.high}, [&](const Index& cell) {
      const Index same{cell[0] % 5, cell[1] % 5, cell[2] % 5};
      bool right = *pressure++ == pattern_.pressure(same);
      for (int axis = 0; axis < 3; ++axis) right &= *velocity++ == pattern_.velocity(same, axis);
      cells_right_ += right ? 1 : 0;
    });
  }

  std::int64_t cells_right() const { return cells_right_; }

 private:
  Frame pattern_;
  std::int64_t cells_right_ = 0;
};

void expect_repetition(const std::vector<int>& cells, BackEnd back_end) {
  RepetitionCheck check(
      run_case(repeating_case(std::vector(cells.size(), 5)), {}, open_devices(back_end)).frames.back());
  const engine::RunSetup setup = read_case(repeating_case(cells));
  engine::Simulation(setup, open_devices(back_end)).run(check, false);
  EXPECT_EQ(check.cells_right(), setup.input().grid.box().cells()) << testing::PrintToString(cells);
}

// Labels: slow
TEST_P(Invariance, TilesLeaveNoSeams) {
  for (const std::vector<int>& cells : {std::vector{65, 65, 70}, {320, 10, 320}, {515, 5, 515}, {515, 520}}) {
    expect_repetition(cells, GetParam());
  }
}

TEST_F(OnGpu, EveryCellOfAGridOf700CubedIsRight) {
  if (open_devices(BackEnd::gpu)[0]->free_bytes() < 30e9) GTEST_SKIP() << "it needs 30 GB on the GPU";
  expect_repetition({700, 700, 700}, BackEnd::gpu);
}

TEST_F(OnGpu, TheCpuAgreesToRounding) {
  const std::vector<std::pair<std::vector<int>, const char*>> grids{
      {{37, 29, 23}, "xyz"}, {{23, 29, 37}, ""}, {{64, 5, 70}, ""}, {{33, 34, 35}, "y"}, {{1, 1, 1}, ""},
      {{2, 1, 3}, "xyz"},    {{131, 140}, "xy"}, {{300, 129}, ""},  {{1, 9}, "x"}};
  std::vector<std::string> cases{stirred_tunnel({37, 29, 23}, 'x'), stirred_tunnel({23, 29, 37}, 'x'),
                                 stirred_tunnel({131, 140}, 'x')};
  for (const auto& [cells, walls] : grids) cases.push_back(stirred_case(cells, walls));
  for (const std::string& text : cases) {
    for (const auto& [precision, rounding] :
         {std::pair{"run.precision=single", 1e-5}, {"run.precision=double", 1e-13}}) {
      // A shorter step would magnify the pressure's rounding.
      const Overrides overrides{precision, "time.step=5e-4"};
      const Recording on_cpu = run_case(text, overrides, open_devices(BackEnd::cpu));
      const Recording on_gpu = run_case(text, overrides, open_devices(BackEnd::gpu));
      const auto difference = [](const std::vector<double>& one, const std::vector<double>& other) {
        return largest({{}, {static_cast<int>(one.size()), 1, 1}},
                       [&](const Index& at) { return one[at[0]] - other.at(at[0]); });
      };
      SCOPED_TRACE(text);
      EXPECT_LT(difference(on_cpu.frames.back().fields[0], on_gpu.frames.back().fields[0]), rounding);
      EXPECT_LT(difference(on_cpu.frames.back().fields[1], on_gpu.frames.back().fields[1]), 10 * rounding);
      EXPECT_LT(difference(on_cpu.rows.back().values, on_gpu.rows.back().values), 10 * rounding);
    }
  }
}

}  // namespace
}  // namespace slipstream::tests
