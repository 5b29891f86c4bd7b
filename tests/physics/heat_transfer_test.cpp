// Compares the heat that a flow carries with exact and published results.
#include <numbers>

#include "tests/support/back_ends.hpp"
#include "tests/support/warnings.hpp"

namespace slipstream::tests {
namespace {

using std::numbers::pi;

SLIPSTREAM_SUITE_ON_EACH_BACK_END(HeatTransfer);

/// The conductivity and the temperature difference are 1, so a wall's heat flow is the Nusselt number.
constexpr std::string_view heated_cavity = R"toml(model = "flow"
parameters = { N = 32, Ra = 1e4 }
grid = { size = [1, 1], spacing = "1 / N" }
time = { end = 2, steady = 1e-3 }
flow = { viscosity = 0.71, gravity = [0, "-100 * 0.71 * Ra"] }
heat = { conductivity = 1, heat_capacity = 1, expansion = 0.01 }
initial.temperature = 0.5
boundary = { default.type = "wall", x_min = { type = "wall", temperature = 1 }, x_max = { type = "wall", temperature = 0 } }
)toml";

/// The hydraulic diameter and the conductivity are 1.
constexpr std::string_view heated_duct = R"toml(model = "flow"
time = { end = 1.5, steady = 3e-3 }
flow.viscosity = 1
heat = { conductivity = 1, heat_capacity = 2 }
initial.temperature = 0
io.mode = "off"
section = { a.slice.x = 3.5, b.slice.x = 5 }
boundary = { default.type = "wall", x_max.type = "outlet" }
)toml";

/// Returns the Nusselt number between the two sections, for a wall at the temperature 1.
double nusselt_at_held_wall(const Recording& run, double perimeter) {
  return 2 * run.last("a.flow_rate") / perimeter / 1.5 *
         std::log((1 - run.last("a.temperature")) / (1 - run.last("b.temperature")));
}

TEST_P(HeatTransfer, WarmFluidThatRisesThroughAnOutletHasItsGivenPressureThere) {
  constexpr std::string_view chimney = R"toml(model = "flow"
grid = { size = [0.04, 0.4], spacing = 0.01 }
time.end = 3
flow = { viscosity = 2e-3, density = 1, gravity = [0, -10] }
heat = { conductivity = 2e-3, heat_capacity = 1, expansion = 0.01, reference = 0 }
initial = { temperature = 10, velocity = [0, 1], pressure = "y - 0.4" }
boundary = { default.type = "slip", y_min = { type = "inlet", velocity = [0, 1], temperature = 10 }, y_max.type = "outlet" })toml";
  for (const Overrides& outlet : {Overrides{}, Overrides{"boundary.y_max.sponge=0.05"}}) {
    const Recording run = run_case(chimney, outlet, devices());
    EXPECT_NEAR(run.last("y_max.pressure"), 0, 0.005);
    EXPECT_NEAR(run.last("y_min.pressure"), -0.4, 0.005);
  }
}

// Labels: slow
TEST_P(HeatTransfer, AHeatedCavityHasDeVahlDavissNusseltNumber) {
  const Recording run = record(read_case(heated_cavity), devices(2));
  EXPECT_EQ(run.outcome.status, engine::Status::steady);
  EXPECT_EQ(warnings_of(heated_cavity) + warnings_of(run), "");
  EXPECT_NEAR(run.last("x_min.heat_flow"), 2.245, 0.005 * 2.245);
  EXPECT_NEAR(run.last("x_max.heat_flow"), -run.last("x_min.heat_flow"), 1e-3);
  EXPECT_EQ(run.last("y_min.heat_flow"), 0);
  // The fluid rises at the hot wall, at up to 19.6.
  EXPECT_NEAR(run.frames.back().velocity({3, 16, 0}, 1), 19.6, 0.4);
}

// Labels: slow
TEST_P(HeatTransfer, ARefinedCavityHasItAtAHigherRayleighNumber) {
  const Recording run =
      record(read_case(heated_cavity, {"parameters={ N = 40, Ra = 1e5 }", "time.steady=3e-3",
                                       "refine.hot={ level = 1, max = [0.15, 1] }",
                                       "refine.cold={ level = 1, min = [0.85, 0] }"}),
             devices());
  EXPECT_NEAR(run.last("x_min.heat_flow"), 4.522, 0.01 * 4.522);
  EXPECT_NEAR(run.last("heat_balance"), 0, 0.002 * 4.522);
}

// Labels: slow
TEST_P(HeatTransfer, ACavityAroundAConductingBlockHasHousesNusseltNumber) {
  const Recording run =
      record(read_case(heated_cavity, {"parameters={ N = 64, Ra = 1e5 }", "time.steady=3e-3",
                                       "body.block={ shape = 'box', min = [0.25, 0.25], max = [0.75, 0.75], "
                                       "conductivity = 5, density = 9, heat_capacity = 9 }"}),
             devices());
  EXPECT_NEAR(run.last("x_min.heat_flow"), 4.3221, 0.01 * 4.3221);
}

// Labels: slow
TEST_P(HeatTransfer, ParallelPlatesHaveTheirNusseltNumbers) {
  const Overrides plates{"grid={ size = [6, 0.5], spacing = '1/32' }",
                         "boundary.x_min={ type = 'inlet', flow_rate = 25, profile = 'developed' }",
                         "probes.wall=[4.5, 0.015625]", "section.c.slice.x=4.5"};
  const Recording held =
      record(read_case(heated_duct, with(plates, {"boundary.default.temperature=1"})), devices());
  EXPECT_NEAR(nusselt_at_held_wall(held, 2), 7.541, 0.01 * 7.541);
  const Recording heated =
      record(read_case(heated_duct, with(plates, {"boundary.default.heat_flux=1"})), devices());
  const double wall = heated.last("wall.temperature") + 1.0 / 64;
  EXPECT_NEAR(1 / (wall - heated.last("c.temperature")), 8.235, 0.01 * 8.235);
  EXPECT_NEAR(heated.last("y_max.heat_flow"), 6, 1e-5);
  EXPECT_NEAR(heated.last("x_max.heat_flow") + heated.last("x_min.heat_flow"), -12, 0.01);
}

// Labels: slow
TEST_P(HeatTransfer, APipeHasItsNusseltNumber) {
  const Recording run =
      record(read_case(heated_duct,
                       {"grid={ origin = [0, -0.56, -0.58], size = [6, '7/6', '7/6'], spacing = '1/12' }",
                        "time.steady=1e-2",
                        "boundary.x_min={ type = 'inlet', flow_rate = 24, profile = 'developed' }",
                        "body.pipe={ shape = 'cylinder', center = [0, 0, 0], axis = [1, 0, 0], radius = 0.5, "
                        "inside = 'fluid', temperature = 1 }"}),
             devices());
  EXPECT_NEAR(nusselt_at_held_wall(run, pi), 3.657, 0.02 * 3.657);
}

constexpr std::string_view still_fluid = R"toml(model = "flow"
grid = { size = [1, 1], spacing = "1/32" }
time = { end = 20, steady = 1e-4 }
flow = { viscosity = 1, speed = 1 }
heat = { conductivity = 1, heat_capacity = 1 }
initial.temperature = 0
output.fields = { fields = ["temperature", "heat_flux"], every = 100 }
boundary = { default.type = "wall", x_min = { type = "wall", temperature = 1 }, x_max = { type = "wall", temperature = 0 } }
)toml";

// Labels: slow
TEST_P(HeatTransfer, ARowOfCylindersHasRayleighsConductivity) {
  const Recording run =
      record(read_case(still_fluid, {"body.rod={ shape = 'cylinder', center = [0.5, 0.5], radius = 0.3, "
                                     "conductivity = 10, density = 1, heat_capacity = 1 }"}),
             devices());
  const double filled = pi * 0.09;
  const double contrast = 9.0 / 11;
  const double exact = 1 + 2 * filled / (1 / contrast - filled - 0.3058 * contrast * std::pow(filled, 4));
  EXPECT_NEAR(run.last("x_min.heat_flow"), exact, 0.015 * exact);
  EXPECT_NEAR(run.last("rod.heat_flow"), 0, 1e-3);
  EXPECT_NEAR(run.last("rod.mean_temperature"), 0.5, 1e-3);
}

// Labels: slow
TEST_P(HeatTransfer, AWallOfLayersConductsInSeriesWhereverItsSurfaceLies) {
  const std::string capacity = "density = 9, heat_capacity = 9 }";
  const Overrides layers{
      "body.a={ shape = 'box', min = [-1, -1], max = [0.25, 2], conductivity = 50, " + capacity,
      "body.b={ shape = 'box', min = [0.25, -1], max = [0.51, 2], conductivity = 4, " + capacity,
      "boundary.x_max={ type = 'wall', convection = { coefficient = 2, ambient = 0 } }",
      "probes.inside=[0.4, 0.5]", "grid.size=[1, 0.5]"};
  const double flux = 1 / (0.25 / 50 + 0.26 / 4 + 0.49 + 0.5);
  for (const char* box : {"refine={}", "refine.a={ level = 1, min = [0.35, 0.15], max = [0.7, 0.35] }"}) {
    const Recording run = record(read_case(still_fluid, with(layers, {box})), devices());
    EXPECT_NEAR(run.last("x_min.heat_flow_into_solids"), flux / 2, 1e-3 * flux) << box;
    EXPECT_NEAR(run.last("b.heat_flow"), flux / 2, 1e-3 * flux) << box;
    EXPECT_NEAR(run.last("x_max.surface_temperature"), flux / 2, 1e-3) << box;
    EXPECT_NEAR(run.last("inside.temperature"), 1 - flux * (0.25 / 50 + 0.15 / 4), 1e-3) << box;
    const Frame& frame = run.frames.back();
    EXPECT_LT(largest({{}, {32, 2, 1}},
                      [&](const Index& cell) {
                        return frame.fields[1][3 * frame.box().linear_index(cell)] - flux;
                      }),
              0.02)
        << box;
  }
}

TEST_P(HeatTransfer, AHeaterInsideASolidGivesItsFluxOnItsTrueArea) {
  const Recording run = record(
      read_case(still_fluid,
                {"time={ steps = 2 }", "initial.temperature=7",
                 "body.block={ shape = 'box', min = [0.1, 0.1], max = [0.9, 0.9], conductivity = 1, density "
                 "= 1, heat_capacity = 1 }",
                 "body.heater={ shape = 'cylinder', center = [0.5, 0.51], radius = 0.25, heat_flux = 64 }"}),
      devices());
  EXPECT_NEAR(run.last("heater.heat_flow_into_solids"), 32 * pi, 0.02 * 32 * pi);
  EXPECT_NEAR(run.last("heater.surface_temperature"), 8.2, 0.3);
}

TEST(HeatTransferInput, AGapThatHoldsNoCellIsNamed) {
  const auto warnings_with = [](double first, double second) {
    constexpr std::string_view block =
        "body.{}={{ shape = 'box', min = [{}, 0.25], max = [{}, 0.75], material = 'copper' }}";
    return warnings_of(still_fluid,
                       {fmt::format(block, "a", first, 0.375), fmt::format(block, "b", second, 0.75)});
  };
  EXPECT_THAT(warnings_with(0.01, 0.375), testing::HasSubstr("body.a is parted from x_min by a gap"));
  EXPECT_THAT(warnings_with(0, 0.378), testing::HasSubstr("body.a is parted from body.b by a gap"));
  EXPECT_THAT(warnings_with(0, 0.375), testing::Not(testing::HasSubstr("is parted")));
}

TEST(HeatTransferInput, BuoyancyCountsFromTheTemperatureOutside) {
  const Overrides chimney{"time={ steps = 40 }",
                          "flow.gravity=[0, -10]",
                          "heat.expansion=0.01",
                          "initial.temperature=1",
                          "boundary.y_min={ type = 'outlet', temperature = 0.2 }",
                          "boundary.y_max={ type = 'outlet', temperature = 0.2 }"};
  const Recording run = run_case(still_fluid, chimney, open_devices(BackEnd::cpu));
  EXPECT_GT(run.last("y_min.flow_rate"), 0);
  EXPECT_TRUE(same_bits(
      run, run_case(still_fluid, with(chimney, {"heat.reference=0.2"}), open_devices(BackEnd::cpu))));
}

constexpr std::string_view heated_rods = R"toml(model = "flow"
grid = { size = [0.08, 0.03], spacing = 0.001 }
time = { end = 90, steady = 2e-3 }
flow.fluid = "air"
heat = {}
initial = { velocity = [0.03, 0], temperature = 25 }
io.mode = "off"
boundary = { default.type = "wall", x_min = { type = "inlet", velocity = [0.03, 0] }, x_max.type = "outlet" }
body.hot = { shape = "cylinder", center = [0.025, 0.0142], radius = 0.005, material = "silicon", power = 4 }
body.warm = { shape = "cylinder", center = [0.0337, 0.0161], radius = 0.0045, material = "copper", priority = 1 }
)toml";

// Labels: slow
TEST_P(HeatTransfer, BodiesThatTouchGiveOffTheirPowerSoon) {
  double plain = 0;
  for (const char* box :
       {"refine={}", "refine.a={ level = 1, min = [0.016, 0.006], max = [0.033, 0.024] }"}) {
    const engine::RunSetup setup = read_case(heated_rods, {box});
    const Recording run = record(setup, devices());
    EXPECT_EQ(run.outcome.status, engine::Status::steady) << box;
    EXPECT_LT(run.outcome.reached.step, 40'000) << box;  // In real time, they would take three million.
    EXPECT_NEAR(run.last("hot.heat_flow") + run.last("warm.heat_flow"), 4, 0.005 * 4) << box;
    EXPECT_NEAR(run.last("x_max.heat_flow") + run.last("x_min.heat_flow"), -4, 0.005 * 4) << box;
    EXPECT_NEAR(run.last("x_max.temperature"), 25 + 4 / (1.184 * 1006 * 0.03 * 0.03), 0.02) << box;
    if (plain == 0) plain = run.last("hot.max_temperature");
    EXPECT_NEAR(run.last("hot.max_temperature"), plain, 0.02 * (plain - 25)) << box;
  }
  EXPECT_THAT(warnings_of(heated_rods), testing::HasSubstr("are not physical"));
}

TEST(HeatTransferInput, ABodyInASealedChamberIsNotAccelerated) {
  const Overrides chambers{
      "body.wall={ shape = 'box', min = [0.2, -1], max = [0.3, 2] }", "boundary.x_max={ type = 'wall' }",
      "body.block={ shape = 'box', min = [0.6, 0.4], max = [0.7, 0.6], material = 'glass' }"};
  EXPECT_THAT(refusal_of(heated_cavity, chambers), testing::HasSubstr("acts on all of body.block"));
  EXPECT_THAT(
      refusal_of(heated_cavity, with(chambers, {"body.block.repeat={ count = 2, step = [-0.55, 0] }"})),
      testing::HasSubstr("acts on all of body.block"));
  EXPECT_EQ(refusal_of(heated_cavity, with(chambers, {"body.wall.max=[0.3, 0.8]"})), "");
  EXPECT_EQ(refusal_of(heated_cavity, with(chambers, {"body.wall.material='glass'"})), "");
}

// Labels: slow
TEST_P(HeatTransfer, ARunThatIsSteadyBeforeItsSourceStartsSaysSo) {
  const auto warnings_with = [&](const char* power) {
    const Recording run =
        record(read_case(heated_cavity,
                         {"parameters={ N = 8, Ra = 100 }", "time.end=20",
                          fmt::format("heat.points={{ position = [0.5, 0.5], power = '{}' }}", power)}),
               devices());
    EXPECT_EQ(run.outcome.status, engine::Status::steady);
    return warnings_of(run);
  };
  EXPECT_THAT(warnings_with("t > 15"), testing::HasSubstr("power changes after t = "));
  EXPECT_THAT(warnings_with("1 - exp(-50 * t)"), testing::Not(testing::HasSubstr("changes after")));
}

TEST_P(HeatTransfer, AMetalWarmsAtItsTrueRateEvenBelowTheLastBit) {
  // Each step adds 1.3e-6 K, and the state's last bit is worth 7.6e-6 K.
  const Recording run = run_case(R"toml(model = "flow"
grid = { size = [0.016, 0.016], spacing = 0.001 }
time = { steps = 2000, step = 1e-5 }
flow = { fluid = "air", speed = 1 }
heat.conductivity = 1e-9
initial.temperature = 20
boundary.default.type = "wall"
body.block = { shape = "box", min = [0.004, 0.004], max = [0.012, 0.012], material = "copper", power = "1400 * t", initial_temperature = 120 })toml",
                                 {}, devices());
  const double rise = 1400 * 0.02 * 0.02 / 2 / (8933 * 385 * 0.008 * 0.008);
  EXPECT_NEAR(run.last("block.mean_temperature") - 120, rise, 0.03 * rise);
  EXPECT_NEAR(run.last("heat_balance"), 1400 * 0.02, 0.05);
}

// Labels: slow
TEST_P(HeatTransfer, ATurbulentChannelHasAboutGnielinskisNusseltNumber) {
  const Recording run = run_case(R"toml(model = "flow"
grid = { size = [40, 20, 20], spacing = 1 }
time = { end = 60, step = 0.005 }
flow = { viscosity = "10 / 5186", acceleration = [0.1, 0, 0] }
heat = { conductivity = "10 / 5186 / 0.71", heat_capacity = 1, source = 0.1 }
initial.velocity = ["26.5 * (1 - abs(y/10 - 1))^0.1 + 3*sin(pi*z/10)*sin(pi*y/10)",
                    "2*sin(pi*y/20)*sin(pi*x/10)*cos(pi*z/10)", "2*cos(pi*y/20)*sin(pi*x/20)*sin(pi*z/5)"]
initial.temperature = "21 * (1 - abs(y/10 - 1))^0.1"
average = { start = 35, fields = [] }
section.cut.slice.x = 20
io.mode = "off"
[boundary]
default.type = "periodic"
y_min = { type = "wall", wall_model = true, temperature = 0 }
y_max = { type = "wall", wall_model = true, temperature = 0 })toml",
                                 {}, devices());
  const auto mean = [&](const char* column) { return run.outcome.means.at(column).mean; };
  const double flux = -(mean("y_min.heat_flow") + mean("y_max.heat_flow")) / (2 * 40 * 20);
  const double nusselt = flux / mean("cut.temperature") * 40 / (10 / 5186.0 / 0.71);
  const double reynolds = mean("box_velocity_x") * 40 / (10 / 5186.0);
  const double eighth = std::pow(0.79 * std::log(reynolds) - 1.64, -2) / 8;
  const double gnielinski =
      eighth * (reynolds - 1000) * 0.71 / (1 + 12.7 * std::sqrt(eighth) * (std::pow(0.71, 2.0 / 3) - 1));
  EXPECT_NEAR(nusselt / gnielinski, 1, 0.15);
}

}  // namespace
}  // namespace slipstream::tests
