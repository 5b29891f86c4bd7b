// Tests what `check` says of meshes and bodies, and bodies that are turned or repeated.
#include <numbers>

#include "tests/support/back_ends.hpp"
#include "tests/support/folders.hpp"
#include "tests/support/meshes.hpp"
#include "tests/support/warnings.hpp"

namespace slipstream::tests {
namespace {

using testing::HasSubstr;
using Placing = InEmptyFolder;

constexpr std::string_view empty_tunnel = R"toml(model = "flow"
grid = { size = [3, 2, 1], spacing = 0.0625 }
time.steps = 6
flow.viscosity = 0.05
initial.velocity = [1, 0, 0]
output.fields.fields = ["velocity", "pressure", "solid"]
boundary = { default.type = "slip", x_min = { type = "inlet", velocity = [1, 0, 0] }, x_max.type = "outlet" }
)toml";

Recording run_with_bodies(const std::string& bodies) {
  return run_case(empty_tunnel, {"body={ " + bodies + " }"}, open_devices(BackEnd::cpu));
}

TEST_F(Placing, CheckDescribesAMesh) {
  // The two boxes overlap, and form an L.
  write_file("part.STL", ascii_stl(box_mesh({0, 0, 0}, {100, 20, 10}, box_mesh({0.5, 1, 2}, {20.5, 60, 8}))));
  const nlohmann::json facts = nlohmann::json::parse(slipstream({"check", "part.STL", "--json"}).out);
  EXPECT_EQ(facts["max"], nlohmann::json({100, 60, 10}));
  EXPECT_NEAR(facts["volume"].get<double>(), 20'000 + 20 * 40 * 6, 25);
  EXPECT_THAT(facts["projected_areas"].get<std::vector<double>>(),
              testing::Pointwise(testing::DoubleNear(2), std::vector<double>{440, 1000, 2800}));
  EXPECT_EQ(facts["open_edges"], 0);
  EXPECT_THAT(slipstream({"check", "part.STL"}).out,
              HasSubstr("probably millimetres, so it is 0.1 m long; set scale = 0.001"));
  write_file("empty.obj", "");
  EXPECT_EQ(slipstream({"check", "empty.obj"}).status, 2);

  for (const char* shift : {"[0, 0, 0]", "[-50, -10, -5]", "[-50, -30, -30]", "[1.5, -10, -5]"}) {
    EXPECT_THAT(
        refusal_of(empty_tunnel, {"body.part.file=part.STL", std::string("body.part.translate=") + shift}),
        HasSubstr("is 31 times as large as the box"));
  }
}

TEST_F(Placing, AMeshTakesACentreAndTurnsAboutIt) {
  write_file("far.stl", ascii_stl(box_mesh({1000, 2000, 3000}, {1500, 2250, 3250})));
  EXPECT_THAT(refusal_of(empty_tunnel, {"body.part={ file = 'far.stl', scale = 'mm' }"}),
              HasSubstr("give it a center"));
  const Recording mesh =
      run_with_bodies("part = { file = 'far.stl', scale = 'mm', center = [1, 1, 0.5], rotate = [0, 0, 90] }");
  const Recording box =
      run_with_bodies("part = { shape = 'box', min = [0.875, 0.75, 0.375], max = [1.125, 1.25, 0.625] }");
  EXPECT_EQ(mesh.frames.back().fields[2], box.frames.back().fields[2]);
  EXPECT_NEAR(mesh.last("part.force_x"), box.last("part.force_x"), 0.01 * box.last("part.force_x"));
  EXPECT_NEAR(mesh.last("part.moment_z"), 0, 1e-3 * box.last("part.force_x"));
}

TEST_F(Placing, TheFrontalAreaIsThatWithinTheBox) {
  write_file("tunnel.toml", empty_tunnel);
  const std::string half_ball =
      "ball = { shape = 'sphere', center = [1, 1, 0], radius = 0.5, reference = { area = 'frontal', speed = "
      "1 } }";
  const nlohmann::json ball =
      nlohmann::json::parse(slipstream({"check", "tunnel.toml", "--json", "--set=body={ " + half_ball + " }"})
                                .out)["bodies"]["ball"];
  constexpr double area = std::numbers::pi / 8;
  EXPECT_NEAR(ball["frontal_area"].get<double>(), area, 1e-3 * area);
  EXPECT_NEAR(ball["blockage"].get<double>(), area / 2, 1e-3 * area);
  EXPECT_THAT(warnings_of(empty_tunnel, {"body={ " + half_ball + " }"}),
              HasSubstr("blocks 20% of the tunnel"));
  EXPECT_THAT(warnings_of(empty_tunnel, {"body={ " + half_ball + " }", "grid.size=[3, 2, 2]"}),
              testing::Not(HasSubstr("blocks")));
  const auto front_with = [&](const std::string& boundary) {
    return read_case(empty_tunnel, {"body={ " + half_ball + " }", boundary}).context.report.bodies[0].front();
  };
  EXPECT_EQ(
      front_with(
          "boundary.jet={ face = 'y_min', type = 'inlet', velocity = [0, 2, 0], region.max = [0.3, 1, 0.3] }")
          .axis,
      0);
  EXPECT_EQ(front_with("boundary={ default.type = 'slip', y_min = { type = 'outlet', pressure = 1 }, "
                       "y_max.type = 'outlet' }")
                .axis,
            1);
  EXPECT_NEAR(front_with("boundary.default.type=periodic").area, 2 * area, 2e-3 * area);
  const Recording run = run_with_bodies(half_ball);
  EXPECT_NEAR(run.last("ball.force_x") / run.last("ball.coefficient_x"), area / 2, 1e-3 * area);
}

TEST_F(Placing, AnExactShapeTurnsAsItsMeshDoes) {
  write_file("box.stl", ascii_stl(box_mesh({0.7, 0.8, 0.3}, {1.6, 1.2, 0.6})));
  const std::string motion = "rotate = [10, 20, 33], pivot = 'center', translate = [0.2, 0, 0.1] }";
  const Recording exact =
      run_with_bodies("a = { shape = 'box', min = [0.7, 0.8, 0.3], max = [1.6, 1.2, 0.6], " + motion);
  const Recording mesh = run_with_bodies("a = { file = 'box.stl', " + motion);
  for (const char* column : {"a.force_x", "a.force_y", "a.moment_z"})
    EXPECT_NEAR(exact.last(column), mesh.last(column), 2e-3 * mesh.last("a.force_x")) << column;

  const std::string rod = "a = { shape = 'cylinder', radius = 0.3, ";
  EXPECT_EQ(run_with_bodies(rod + "center = [1, 0.52, -0.9], rotate = [90, 0, 0] }").frames.back().fields[2],
            run_with_bodies(rod + "center = [1, 0.9, 0.52], axis = [0, 1, 0] }").frames.back().fields[2]);
  EXPECT_THAT(warnings_of(empty_tunnel, {"body={ " + rod + "center = [1, 0.5, 0], rotate = [0, 0, 30] } }"}),
              HasSubstr("which moves its centre to (0.616, 0.933, 0)"));
}

TEST_F(Placing, ARepeatedBodyIsItsCopies) {
  std::string copies;
  for (int copy = 0; copy < 6; ++copy) {
    copies += fmt::format("{}rod{} = {{ shape = 'cylinder', radius = 0.21, center = [{}, {}, 0] }}",
                          copy == 0 ? "" : ", ", copy, 0.75 + 0.75 * (copy % 3),
                          0.5 - 0.125 * (copy % 3) + (copy < 3 ? 0 : 1));
  }
  const Recording apart = run_with_bodies(copies);
  const Recording bank = run_with_bodies(
      "bank = { shape = 'cylinder', radius = 0.21, center = [0.75, 0.5, 0], "
      "repeat = [{ count = 3, step = [0.75, -0.125, 0] }, { count = 2, step = [0, 1, 0] }] }");
  EXPECT_EQ(bank.frames.back().fields, apart.frames.back().fields);
  double drag = 0;
  for (int copy = 0; copy < 6; ++copy) drag += apart.last(fmt::format("rod{}.force_x", copy));
  EXPECT_NEAR(bank.last("bank.force_x"), drag, 1e-6 * drag);
  EXPECT_THAT(
      refusal_of(empty_tunnel, {"body.a={ shape = 'sphere', center = [1, 1, 0], radius = 1, repeat = 3 }"}),
      HasSubstr("{ count = ..., step = ... }"));
}

}  // namespace
}  // namespace slipstream::tests
