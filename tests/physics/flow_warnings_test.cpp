// Tests the warnings of flows that cannot be trusted, and that sound cases get none.
#include <fmt/format.h>

#include "config/examples.hpp"
#include "tests/support/back_ends.hpp"
#include "tests/support/program.hpp"
#include "tests/support/warnings.hpp"

namespace slipstream::tests {
namespace {

using testing::HasSubstr;

using testing::Not;

SLIPSTREAM_SUITE_ON_EACH_BACK_END(Untrusted);

constexpr std::string_view flat_plate = R"toml(model = "flow"
grid = { origin = [-0.24, -0.2], size = [0.96, 0.4], spacing = 0.01 }
time.end = 1
flow.viscosity = 1e-3
initial.velocity = [1, 0]
boundary = { default.type = "slip", x_min = { type = "inlet", velocity = [1, 0] }, x_max = { type = "outlet", sponge = 0.12 } }
body.plate = { shape = "box", min = [0, -1e-4], max = [0.3, 1e-4], reference = { area = 0.3, speed = 1 } })toml";

// Labels: slow
TEST_P(Untrusted, ASymmetricBodyHasNoLiftWhereverItLiesOnTheGrid) {
  for (const Overrides& body : {Overrides{},
                                {"body.plate.min=[0.005, -0.025]", "body.plate.max=[0.105, 0.025]"},
                                {"body.plate.min=[0, -0.02]", "body.plate.max=[0.1, 0.02]"},
                                {"body.plate={ shape = 'sphere', center = [0.005, 0], radius = 0.025 }"}}) {
    const Recording run = run_case(flat_plate, with(body, {"run.precision=double"}), devices());
    EXPECT_GT(run.last("plate.force_x"), 0.01);
    EXPECT_NEAR(run.last("plate.force_y"), 0, 1e-7);
  }
}

TEST(FlowAdvice, NamesAnUnresolvedBoundaryLayer) {
  EXPECT_THAT(warnings_of(flat_plate), Not(HasSubstr("y+")));
  const Overrides fast{"flow={ viscosity = 1.5e-5, smagorinsky = 0.17 }"};
  EXPECT_THAT(warnings_of(flat_plate, fast),
              testing::AllOf(
                  HasSubstr("body.plate has a boundary layer that the grid does not resolve: y+ is about 23"),
                  HasSubstr("flow.smagorinsky")));
  EXPECT_THAT(warnings_of(flat_plate, with(fast, {"grid.spacing=0.002"})), Not(HasSubstr("y+")));
  EXPECT_THAT(warnings_of(flat_plate, with(fast, {"body={}", "boundary.y_min.type=wall"})),
              HasSubstr("boundary layer on y_min"));
}

TEST(FlowAdvice, NamesANarrowThroat) {
  const Overrides orifice{
      "body={ a = { shape = 'box', min = [0, -1], max = [0.1, -0.02] }, b = { shape = 'box', min = [0, "
      "0.02], max = [0.1, 1] } }",
      "boundary.x_min.velocity=[0.1, 0]"};
  EXPECT_THAT(warnings_of(flat_plate, orifice),
              HasSubstr("a narrow gap of about 4 cells that all the flow must pass"));
  EXPECT_THAT(warnings_of(flat_plate, with(orifice, {"grid.spacing=0.0025"})), Not(HasSubstr("narrow")));
}

TEST(FlowAdvice, NamesAFixedBodyOnAMovingWall) {
  const auto wheel_at = [](double height) {
    return warnings_of(
        flat_plate,
        {"boundary.y_min={ type = 'wall', velocity = [1, 0] }",
         fmt::format("body.plate={{ shape = 'cylinder', center = [0, {}], radius = 0.1 }}", height - 0.1)});
  };
  EXPECT_THAT(wheel_at(-0.003), HasSubstr("body.plate is fixed, but touches the moving wall y_min"));
  EXPECT_THAT(wheel_at(0), HasSubstr("touches the moving wall"));
  EXPECT_THAT(wheel_at(0.03), Not(HasSubstr("touches")));
}

TEST_P(Untrusted, ANarrowSlitIsNamedWithAboutItsError) {
  constexpr std::string_view slit = R"toml(model = "flow"
grid = { size = [8e-6, 10e-6], spacing = 1e-6 }
time = { end = 2e-5, step = 3.333333333e-9 }
flow = { viscosity = 1e-6, density = 1000, speed = 2e-9, acceleration = [1e-3, 0] }
boundary.default.type = "periodic"
body.slit = { shape = "box", min = [-4e-6, 2.3e-6], max = [12e-6, 6.3e-6], inside = "fluid" })toml";
  EXPECT_THAT(warnings_of(slit), HasSubstr("narrow gaps of about 4 cells. At a relaxation time of 0.51, the "
                                           "flow through them may be off by 11%"));
  EXPECT_NEAR(run_case(slit, {}, devices()).last("box_velocity_x") / 5.333e-10, 0.89, 0.01);
  EXPECT_THAT(warnings_of(slit, {"time={ end = 2e-5 }"}), HasSubstr("narrow gaps"));
  const Overrides advised{"time={ end = 2e-5 }", "grid.spacing=4e-7"};
  EXPECT_EQ(warnings_of(slit, advised), "");
  EXPECT_NEAR(run_case(slit, advised, devices()).last("box_velocity_x") / 5.333e-10, 1, 0.02);
  EXPECT_THAT(warnings_of(slit, {"body={}", "grid.size=[8e-6, 4e-6]", "boundary.y_min.type=wall",
                                 "boundary.y_max.type=wall"}),
              HasSubstr("narrow gaps of about 4 cells"));
}

// Labels: slow
TEST_P(Untrusted, ASymmetricWakeThatShouldShedIsNamed) {
  constexpr std::string_view cylinder = R"toml(model = "flow"
grid = { origin = [-4, -4], size = [16, 8], spacing = 0.125 }
time = { end = 200, steady = 1e-2 }
flow.viscosity = 0.01
run.precision = "double"
initial.velocity = [1, 0]
boundary = { default.type = "slip", x_min = { type = "inlet", velocity = [1, 0] }, x_max = { type = "outlet", sponge = 2 } }
body.a = { shape = "sphere", center = [0, 0], radius = 0.5 })toml";
  const auto run = [&](const Overrides& overrides) {
    return record(read_case(cylinder, overrides), devices());
  };
  const Recording symmetric = run({});
  EXPECT_EQ(symmetric.outcome.status, engine::Status::steady);
  EXPECT_THAT(warnings_of(symmetric), HasSubstr("a symmetric case needs a disturbance"));
  EXPECT_EQ(warnings_of(run({"flow.viscosity=0.03"})), "");
  const Recording disturbed = run({"body.a.center=[0, 0.0125]", "time={ end = 150 }"});
  EXPECT_EQ(warnings_of(disturbed), "");
  EXPECT_GT(disturbed.last("a.force_x"), 1.05 * symmetric.last("a.force_x"));
}

TEST_P(Untrusted, AnInletUnderASheetIsNamedAndSolidSideClosesIt) {
  const io::TemporaryFolder folder;
  write_file(folder.path() / "hill.obj",
             "v -1 -0.15 -1\nv -1 -0.15 1\nv 1 -0.05 -1\nv 1 -0.05 1\nf 1 3 4 2\n");
  const Overrides sheet{fmt::format("body.plate={{ file = '{}/hill.obj' }}", folder.path().string()),
                        "boundary.x_max.sponge=0", "time={ steps = 20 }", "output.fields.fields=['solid']"};
  EXPECT_THAT(
      warnings_of(flat_plate, sheet),
      HasSubstr("x_min blows under it as well as over it; if it is the ground, add solid_side = \"y_min\""));
  const Overrides ground = with(sheet, {"body.plate.solid_side=y_min"});
  EXPECT_EQ(warnings_of(flat_plate, ground), "");
  const Recording run = run_case(flat_plate, ground, devices());
  const Frame& frame = run.frames.back();
  gpu::for_each_cell(frame.box(), [&](const Index& cell) {
    const Point at = frame.position(cell);
    const double height = at[1] + 0.1 - 0.05 * at[0];
    if (std::abs(height) < 1e-4) return;
    ASSERT_EQ(frame.fields[0][frame.box().linear_index(cell)], height < 0 ? 1 : 0);
  });
  EXPECT_NEAR(run.last("x_min.flow_rate"), 0.312, 3e-4);
}

}  // namespace
}  // namespace slipstream::tests
