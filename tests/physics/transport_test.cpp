// Tests what must hold for any temperature or scalar that a flow carries.
#include <numbers>

#include "tests/support/back_ends.hpp"
#include "tests/support/random_cases.hpp"
#include "tests/support/warnings.hpp"

namespace slipstream::tests {
namespace {

using testing::HasSubstr;

SLIPSTREAM_SUITE_ON_EACH_BACK_END(Transport);

constexpr std::string_view dyed_stream = R"toml(model = "flow"
grid = { size = [64, 48], spacing = 1 }
time.end = 192
flow.viscosity = 0.05
initial.velocity = [1, 0.75]
boundary.default.type = "periodic"
scalar.dye = { diffusivity = 1e-3, initial = "abs(x - 20) < 8 && abs(y - 20) < 8" }
output.fields = { fields = ["dye"], every = 16 }
)toml";

constexpr std::string_view smoky_channel = R"toml(model = "flow"
grid = { size = [60, 16], spacing = 1 }
time.end = 400
flow.viscosity = 0.2
initial.velocity = [1, 0]
boundary = { default.type = "slip", x_min = { type = "inlet", velocity = [1, 0] }, x_max.type = "outlet" }
scalar.smoke.diffusivity = 0.05
)toml";

std::vector<int> random_cells(Dice& dice) {
  std::vector<int> cells(dice(2, 3));
  for (int& count : cells) count = cells.size() == 2 ? dice(20, 40) : dice(14, 19);
  return cells;
}

/// Returns the largest distance of the first field from a value, in all cells where it exists.
double furthest_from(double value, const Frame& frame) {
  double max = largest(frame.box(), [&](const Index& cell) {
    return frame.temperature(cell) == 0 ? 0 : frame.temperature(cell) - value;
  });
  for (const Frame& box : frame.refined) max = std::max(max, furthest_from(value, box));
  return max;
}

// Labels: slow
TEST_P(Transport, ASharpFrontDoesNotOvershootAndKeepsItsAmount) {
  for (const char* box : {"refine={}", "refine.a={ level = 1, min = [30, 14], max = [50, 36] }"}) {
    const Recording run = run_case(dyed_stream, {box}, devices());
    for (const Frame& frame : run.frames) EXPECT_LE(furthest_from(0.5, frame), 0.5 + 1e-6) << box;
    EXPECT_NEAR(run.last("box_dye") * 64 * 48, 256, 1e-2) << box;
    // It has been round the box three times, and is back.
    EXPECT_GT(run.frames.back().temperature({20, 20, 0}), 0.95) << box;
    EXPECT_LT(run.frames.back().temperature({34, 20, 0}), 0.02) << box;
  }
}

// Labels: slow
TEST_P(Transport, AWaveDriftsAndDecaysWithSecondOrder) {
  const auto error = [&](int cells) {
    const Recording run =
        run_case(dyed_stream,
                 {fmt::format("grid={{ size = [1, 1], cells = [{0}, {0}] }}", cells), "time.end=0.5",
                  "flow.viscosity=0.001", "scalar.dye={ diffusivity = 0.01, initial = 'sin(2*pi*(x + y))' }"},
                 devices());
    const Frame& frame = run.frames.back();
    const double wave = 2 * std::numbers::pi;
    return largest(frame.box(), [&](const Index& cell) {
      const Point p = frame.position(cell);
      return frame.temperature(cell) - std::exp(-0.01 * wave * wave) * std::sin(wave * (p[0] + p[1] - 0.875));
    });
  };
  const double coarse = error(24);
  EXPECT_LT(coarse, 0.04);
  EXPECT_NEAR(std::log2(coarse / error(48)), 2, 0.6);
}

// Labels: slow
TEST_P(Transport, AUniformTemperatureStaysUniformAndNoneLeavesItsRange) {
  for_each_seed(16, [](Dice& dice) {
    const std::vector<int> cells = random_cells(dice);
    Overrides overrides =
        with(random_flow(dice, cells), {"heat={ conductivity = 0.01, heat_capacity = 1000, reference = 0 }",
                                        "output.fields.fields=['temperature']"});
    if (dice(0, 1) == 0) overrides = with(with(overrides, random_boxes(dice, cells)), {"time.steps=10"});
    SCOPED_TRACE(fmt::format("{} cells\n{}", fmt::join(cells, " x "), fmt::join(overrides, "\n")));
    const std::string text = stirred_case(cells, "");
    // A uniform temperature is stored as 0, but a passive scalar is stored as it is.
    Overrides salty =
        with(overrides, {"initial.temperature=300.25", "scalar.salt={ diffusivity = 0, initial = 3 }"});
    for (const std::string& line : overrides) {
      if (line.starts_with("boundary.") && line.find("inlet") != std::string::npos)
        salty.push_back(line.substr(0, line.find('=')) + ".scalars.salt=3");
    }
    const Recording uniform = run_case(text, salty, devices());
    EXPECT_EQ(furthest_from(300.25, uniform.frames.back()), 0);
    EXPECT_EQ(uniform.last("min_salt"), 3);
    EXPECT_EQ(uniform.last("max_salt"), 3);
    const Recording mixed =
        run_case(text, with(overrides, {"initial.temperature='noise() > 0 ? 299 : 301'"}), devices());
    EXPECT_NEAR(furthest_from(300, mixed.frames.back()), 0.9, 0.1 + 1e-5);
  });
}

// Labels: slow
TEST_P(Transport, TheFlowThroughTheSidesOfEachCellMatchesItsChangeOfMass) {
  // Otherwise a scalar would not be conserved. What a cell holds is its density times its value. The
  // diffusivity is high enough that the scalar makes every step.
  for_each_seed(16, [](Dice& dice) {
    const std::vector<int> cells = random_cells(dice);
    const Overrides overrides = with(
        random_flow(dice, cells, false),
        {fmt::format("scalar.dye={{ diffusivity = '0.03 / {}', initial = '2 + noise()' }}", cells.size()),
         "run.precision=double", "time={ steps = 4, step = 5e-4 }", "flow.viscosity=1e-6",
         "output.fields={ fields = ['dye', 'pressure'], every_steps = 1, precision = 'double' }"});
    SCOPED_TRACE(fmt::format("{} cells\n{}", fmt::join(cells, " x "), fmt::join(overrides, "\n")));
    const Recording run = run_case(stirred_case(cells, ""), overrides, devices(2));
    const Frame& before = run.frames[3];
    const Frame& after = run.frames[4];
    double gained = 0;
    double moved = 0;
    gpu::for_each_cell(before.box(), [&](const Index& cell) {
      const double mass = (after.pressure(cell) - before.pressure(cell)) / (1.2 * 20 * 20 / 3);
      gained += after.temperature(cell) - before.temperature(cell) + before.temperature(cell) * mass;
      moved += std::abs(before.temperature(cell) * mass);
    });
    EXPECT_GT(moved, 0.01);
    EXPECT_NEAR(gained, 0, 1e-5 * moved);
  });
}

// Labels: slow
TEST_P(Transport, KelvinGivesWhatCelsiusGives) {
  constexpr std::string_view small_room = R"toml(model = "flow"
grid = { size = [0.06, 0.04], spacing = 0.002 }
time.end = 3
flow = { fluid = "air", gravity = [0, -9.81] }
heat.reference = "T + 20"
initial.temperature = "T + 21"
body.rod = { shape = "cylinder", center = [0.03, 0.015], radius = 0.008, material = "epoxy", power = 5, initial_temperature = "T + 30" }
[boundary]
default = { type = "wall", convection = { coefficient = 5, ambient = "T + 10" } }
x_min = { type = "inlet", velocity = [0.01, 0], temperature = "T + 20 + t" }
x_max.type = "outlet")toml";
  const Recording celsius = run_case(small_room, {"parameters.T=0"}, devices());
  const Recording kelvin = run_case(small_room, {"parameters.T=273.15"}, devices());
  for (const std::string& column : celsius.columns) {
    const double shift = column.ends_with("temperature") ? 273.15 : 0;
    EXPECT_NEAR(kelvin.last(column) - shift, celsius.last(column),
                1e-5 * std::abs(celsius.last(column)) + 1e-7)
        << column;
  }
  EXPECT_NEAR(celsius.last("x_min.temperature"), 23, 0.01);
}

TEST_P(Transport, AFluidThatIsWarmerAtTheTopStaysAtRest) {
  const Recording run = run_case(R"toml(model = "flow"
grid = { size = [16, 16], spacing = 1 }
time.end = 800
flow = { viscosity = 0.5, gravity = [0, -10] }
heat = { conductivity = 0.5, heat_capacity = 1, expansion = 0.005 }
initial.temperature = "y"
boundary = { default.type = "wall", y_min = { type = "wall", temperature = 0 }, y_max = { type = "wall", temperature = 16 } })toml",
                                 {}, devices());
  EXPECT_LT(run.last("max_speed"), 2e-4);  // Free fall would reach 3.6.
  EXPECT_NEAR(run.last("y_max.heat_flow"), 8, 1e-2);
  // The pressure leaves out the weight of the fluid at the reference temperature.
  EXPECT_NEAR(run.frames.back().pressure({3, 15, 0}) - run.frames.back().pressure({3, 8, 0}),
              0.05 * (7.5 * 7.5 - 0.25) / 2, 1e-3);
}

// Labels: slow
TEST_P(Transport, AllThatIsReleasedLeavesThroughTheOutlet) {
  const std::string points =
      "[{ position = [10.3, 7.2], rate = 2 }, { position = [20, 0], rate = 'min(t, 1)' }]";
  const Recording run =
      run_case(smoky_channel,
               {"scalar.smoke.points=" + points, "scalar.age={ diffusivity = 0, source = 1 }",
                "scalar.salt={ diffusivity = 0.05, source = '0.01 * (x > 30 && x < 40)' }",
                "boundary.x_min.scalars.salt='y / 16'", "section.cut.slice.x=15", "probes.p=[30, 8]",
                "heat={ conductivity = 0.1, heat_capacity = 2 }",
                "heat.points={ position = [30, 8], power = 64 }", "initial.temperature=5"},
               devices(2));
  EXPECT_NEAR(run.last("x_max.smoke_flow"), -3, 1e-3);
  EXPECT_NEAR(run.last("cut.smoke"), 2.0 / 16, 1e-3);
  EXPECT_NEAR(run.last("smoke_balance"), 0, 1e-3);
  EXPECT_NEAR(run.last("p.age"), 30, 0.1);
  EXPECT_NEAR(run.last("x_max.salt"), 0.6, 1e-3);
  EXPECT_NEAR(run.last("x_max.temperature"), 7, 1e-3);
  EXPECT_NEAR(run.last("x_max.heat_flow"), -64, 0.02);
}

TEST_P(Transport, AGuardCanLimitAnyScalar) {
  const Overrides source{"scalar.smoke.points={ position = [10.5, 7.5], rate = 2 }", "time.end=40"};
  const Recording clamped = run_case(
      smoky_channel, with(source, {"guard.lid={ field = 'smoke', max = 0.5, action = 'clamp' }"}), devices());
  EXPECT_NEAR(clamped.last("max_smoke"), 0.5, 1e-6);
  EXPECT_NEAR(clamped.last("max_speed"), 1, 1e-3);
  const Recording stopped = record(
      read_case(smoky_channel, with(source, {"guard.alarm={ field = 'smoke', max = 0.5, action = 'stop' }"})),
      devices());
  EXPECT_THAT(stopped.outcome.message, HasSubstr("the smoke rose above 0.5"));
  EXPECT_THAT(stopped.outcome.message, HasSubstr("(10.5, 7.5) m"));
}

TEST(TransportInput, NamesWhatIsMissingOrOutOfPlace) {
  const Overrides heat{"heat={ conductivity = 1, heat_capacity = 10 }", "initial.temperature=20"};
  const std::string rod = "body.rod={ shape = 'cylinder', center = [20, 8], radius = 4, ";
  const std::vector<std::pair<Overrides, std::string>> faults{
      {{"heat.conductivity=1", "initial.temperature=1"}, "heat.heat_capacity is missing"},
      {{heat[0]}, "initial.temperature is missing"},
      {with(heat, {"flow.gravity=[0, -9.81]"}), "heat.expansion is missing"},
      {with(heat, {rod + "power = 3 }"}), "body.rod.conductivity is missing"},
      {with(heat, {rod + "conductivity = 3, density = 1 }"}), "body.rod.heat_capacity is missing"},
      {with(heat, {rod + "material = 'coper' }"}), "did you mean \"copper\"?"},
      {with(heat, {rod + "material = 'copper', temperature = 5 }"}), "keep one of them"},
      {with(heat, {"boundary.default={ type = 'wall', temperature = 1, heat_flux = 2 }"}), "heat_flux"},
      {with(heat, {"boundary.x_min.temperature='y * t'"}), "not on both"},
      {with(heat, {"boundary.x_max.heat_flux=1"}), "unknown key"},
      {with(heat, {"time.step=0.04", "heat.conductivity=100"}), "too long for diffusion"},
      {{"boundary.x_min.temperature=3"}, "needs a [heat] table"},
      {{rod + "material = 'copper' }"}, "needs a [heat] table"},
      {{"flow.fluid=copper"}, "air"},
      {{"time.accelerate=true"}, "works only where heat is conducted"},
      {{"boundary.x_min.scalars.smoek=1"}, "did you mean \"smoke\"?"},
      {{"scalar.dye.initial=1"}, "scalar.dye.diffusivity is missing"},
      {{"scalar.pressure.diffusivity=0"}, "has the name of a built-in field"},
      {{"scalar.flow_rate.diffusivity=0"}, "gives a second monitor column"},
      {{"scalar.smoke.points={ position = [70, 1], rate = 1 }"}, "lies outside the box"},
      {{rod + "scalars.smoke = 1 }", "scalar.smoke.points={ position = [20, 8], rate = 1 }"},
       "lies deep in a solid"},
      {with(heat, {rod + "temperature = 1 }", "probes.p=[20, 8]"}), "lies deep in a solid"},
      {with(heat,
            {"body.foil={ shape = 'box', min = [9, 3.9], max = [20, 4], material = 'copper', power = 1 }"}),
       "has no cell to go into"},
      {with(heat,
            {rod + "material = 'glass' }", "boundary={ default.type = 'wall' }", "time.accelerate=true"}),
       "depends on the heat that it holds"}};
  for (const auto& [overrides, message] : faults)
    EXPECT_THAT(refusal_of(smoky_channel, overrides), HasSubstr(message)) << overrides.back();
}

TEST(TransportInput, ANamedFluidGivesDefaultsAndAKeyOverridesThem) {
  const auto prandtl = [](const Overrides& overrides) {
    const engine::RunSetup setup =
        read_case(smoky_channel, with({"flow={ fluid = 'water' }", "heat.reference=20"}, overrides));
    return std::ranges::find(setup.context.report.metrics, "prandtl", &engine::SetupReport::Metric::key)
        ->value;
  };
  EXPECT_NEAR(prandtl({}), 6.14, 0.01);
  EXPECT_NEAR(prandtl({"flow.fluid=Air"}), 0.707, 0.001);
  EXPECT_NEAR(prandtl({"heat.conductivity=1.213"}), 3.07, 0.01);
}

TEST(TransportInput, WarnsOfBuoyancyThatItCannotComputeWell) {
  constexpr std::string_view box = R"toml(model = "flow"
grid = { size = [0.02, 0.02], spacing = 0.001 }
time.end = 0.5
flow = { fluid = "air", gravity = [0, -9.81] }
heat.reference = 20
boundary = { default.type = "wall", x_min = { type = "wall", temperature = 40 } })toml";
  EXPECT_EQ(warnings_of(box), "");
  EXPECT_THAT(warnings_of(box, {"boundary.x_min.temperature=120"}),
              HasSubstr("changes the density by 34%. The Boussinesq approximation"));
  const Recording heated =
      run_case(box, {"boundary.x_min={ type = 'wall', heat_flux = 1000 }"}, open_devices(BackEnd::cpu));
  EXPECT_THAT(warnings_of(heated), HasSubstr("The Boussinesq approximation"));
  EXPECT_THAT(warnings_of(smoky_channel, {"flow.gravity=[0, -1]"}),
              HasSubstr("no effect without a [heat] table"));
}

}  // namespace
}  // namespace slipstream::tests
