// Compares the heat model, in a box of one material, with published and exact solutions.
#include <fmt/format.h>

#include <numbers>

#include "config/examples.hpp"
#include "tests/support/back_ends.hpp"
#include "tests/support/runs.hpp"

namespace slipstream::tests {
namespace {

SLIPSTREAM_SUITE_ON_EACH_BACK_END(Heat);

TEST_P(Heat, MatchesNafemsT3) {
  const Recording run = run_case(config::find_example("nafems_t3").text, {}, devices());
  RecordProperty("temperature", fmt::to_string(run.last("target.temperature")));
  EXPECT_NEAR(run.last("target.temperature"), 36.6031, 0.02);
}

// Labels: slow
TEST_P(Heat, MatchesNafemsT4) {
  const Recording run = record(read_case(config::find_example("nafems_t4").text), devices());
  RecordProperty("temperature", fmt::to_string(run.last("target.temperature")));
  EXPECT_EQ(run.outcome.status, engine::Status::steady);
  EXPECT_NEAR(run.last("target.temperature"), 18.2538, 0.03);
}

TEST_P(Heat, ConvergesAtSecondOrder) {
  // The mode satisfies fixed temperatures along x, periodicity along y and insulated faces along z. The
  // source has the same shape as the mode.
  const std::string text = R"toml(model = "heat"
parameters.mode = "sin(pi*x) * cos(2*pi*y) * cos(pi*z)"
grid.size = [1, 1, 1]
time.end = 0.05
heat = { conductivity = 3, density = 2, heat_capacity = 3, source = "60 * mode" }
initial.temperature = "7 + mode"
output.fields = { precision = "double" }
[boundary]
default = { type = "temperature", value = 7 }
y_min.type = "periodic"
y_max.type = "periodic"
z_min.type = "insulated"
z_max.type = "insulated")toml";
  using std::numbers::pi;
  const double rate = 0.5 * 6 * pi * pi;
  const double height = 10 / rate + (1 - 10 / rate) * std::exp(-rate * 0.05);
  std::vector<double> errors;
  for (const int cells : {12, 24, 48}) {
    const Frame frame = run_case(text, {fmt::format("grid.spacing=1/{}", cells)}, devices()).frames.back();
    errors.push_back(largest(frame.box(), [&](const Index& cell) {
      const auto [x, y, z] = frame.position(cell);
      return frame.temperature(cell) - 7 -
             height * std::sin(pi * x) * std::cos(2 * pi * y) * std::cos(pi * z);
    }));
    RecordProperty(fmt::format("error_{}", cells), fmt::to_string(errors.back()));
  }
  EXPECT_NEAR(std::log2(errors[0] / errors[1]), 2, 0.15);
  EXPECT_NEAR(std::log2(errors[1] / errors[2]), 2, 0.05);
}

TEST_P(Heat, AFluxAndItsSignalBringInTheirEnergy) {
  const Recording run = run_case(R"toml(model = "heat"
grid = { size = [0.4, 0.2], spacing = 0.02 }
time = { end = 10, step = 0.01 }
heat = { conductivity = 5, density = 100, heat_capacity = 20 }
boundary = { default.type = "insulated", y_max = { type = "flux", value = "1000 * x", signal = "t" } })toml",
                                 {}, devices());
  // The energy per metre of depth is 80 W times the sum of t dt, with t taken at the start of each step.
  EXPECT_NEAR(run.last("box_temperature") * 2000 * 0.08, 80 * (50 - 0.05), 1e-8);
}

TEST_P(Heat, KelvinOrCelsiusMakesNoDifference) {
  const std::string text = R"toml(model = "heat"
parameters.zero = 0
grid = { size = [0.16, 0.09, 0.07], spacing = 0.01 }
time = { end = 1e5, steady = 1e-3 }
heat = { conductivity = 40, density = 7000, heat_capacity = 450, source = 100 }
initial.temperature = "zero + 20 + 0.01 * sin(50*x)"
output.fields = { precision = "double" }
[boundary]
default = { type = "convection", coefficient = 900, ambient = "zero + 19.9" }
x_min = { type = "temperature", value = "zero + 20.1" })toml";
  for (const std::string precision : {"run.precision=single", "run.precision=double"}) {
    const Recording celsius = record(read_case(text, {precision}), devices());
    const Recording kelvin = record(read_case(text, {precision, "parameters.zero=273.15"}), devices());
    EXPECT_EQ(celsius.outcome.status, engine::Status::steady);
    EXPECT_EQ(celsius.outcome.reached.step, kelvin.outcome.reached.step);
    const Frame& frame = kelvin.frames.back();
    EXPECT_LT(largest(frame.box(),
                      [&](const Index& cell) {
                        return frame.temperature(cell) - 273.15 - celsius.frames.back().temperature(cell);
                      }),
              1e-7);
  }
}

TEST_P(Heat, NothingOvershootsAtTheDefaultStep) {
  const Recording run = run_case(R"toml(model = "heat"
grid = { size = [8, 6, 5], spacing = 1 }
time.steps = 30
heat = { conductivity = 1, density = 1, heat_capacity = 1 }
initial.temperature = "noise() > 0"
monitor.every_steps = 1
boundary.default = { type = "temperature", value = "noise() > 0" })toml",
                                 {}, devices());
  for (const io::Row& row : run.rows) {
    EXPECT_GE(run.value("min_temperature", row), -1e-15);
    EXPECT_LE(run.value("max_temperature", row), 1 + 1e-15);
  }
}

TEST_F(OnGpu, HeatAgreesWithTheCpu) {
  for (const std::string& text :
       {warmed_case({37, 29, 23}, "y"), warmed_case({160, 44, 161}, ""), warmed_case({64, 32, 70}, "xyz"),
        warmed_case({1200, 1201}, ""), warmed_bodies({23, 29, 37}, "z", false)}) {
    for (const std::string precision : {"run.precision=single", "run.precision=double"}) {
      const Recording on_gpu = run_case(text, {precision}, open_devices(BackEnd::gpu));
      const Recording on_cpu = run_case(text, {precision}, open_devices(BackEnd::cpu));
      EXPECT_TRUE(on_gpu.frames.back().fields == on_cpu.frames.back().fields) << precision << '\n' << text;
    }
  }
}

}  // namespace
}  // namespace slipstream::tests
