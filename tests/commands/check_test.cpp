// Tests `slipstream check`: the figures that it reports, its warnings, and the cases that it refuses.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <numbers>

#include "tests/support/program.hpp"
#include "tests/support/runs.hpp"

namespace slipstream::tests {
namespace {

using nlohmann::json;
using testing::Contains;
using testing::HasSubstr;

constexpr std::string_view tunnel = R"toml(model = "flow"
grid = { size = [4, 2, 2], spacing = 0.1 }
time.end = 0.1
flow.viscosity = 0.01
initial.velocity = [1, 0, 0]
body.ball = { shape = "sphere", center = [1, 1, 1], radius = 0.5 }
probes.nose = [0.5, 1, 1]
output.fields.every = 0.05
[boundary]
default.type = "slip"
x_min = { type = "inlet", velocity = [1, 0, 0] }
x_max.type = "outlet"
)toml";

class Check : public InEmptyFolder {
 protected:
  Check() { write_file("tunnel.toml", tunnel); }

  static Reply ask(std::vector<std::string> arguments, const Overrides& overrides) {
    arguments.emplace_back("tunnel.toml");
    for (const std::string& assignment : overrides) arguments.push_back("--set=" + assignment);
    return slipstream(arguments);
  }

  static json check(const Overrides& overrides = {}) {
    const Reply reply = ask({"check", "--json"}, overrides);
    EXPECT_EQ(reply.status, 0) << reply.log;
    return json::parse(reply.out);
  }

  static void expect_refusal(const Overrides& overrides, const std::string& words) {
    for (const char* command : {"check", "run"}) {
      const Reply reply = ask({command}, overrides);
      EXPECT_EQ(reply.status, 2) << words;
      EXPECT_THAT(reply.log, HasSubstr(words));
    }
    EXPECT_FALSE(std::filesystem::exists("out"));
  }
};

TEST_F(Check, ForetellsTheRunAndWritesNothing) {
  const json said = check();
  EXPECT_THAT(list_files("."), testing::ElementsAre("tunnel.toml"));
  EXPECT_THAT(said["warnings"], testing::IsEmpty());
  EXPECT_NEAR(said["mach"], 0.05 * std::numbers::sqrt3, 1e-12);
  EXPECT_NEAR(said["cell_reynolds"], 10, 1e-12);
  EXPECT_NEAR(said["bodies"]["ball"]["cells_across"], 10, 1e-12);
  EXPECT_NEAR(said["openings"]["x_min"]["area"], 4, 1e-9);
  EXPECT_NEAR(said["fluid_volume"], 16 - std::numbers::pi / 6, 0.05);
  EXPECT_THAT(ask({"check"}, {}).out,
              testing::AllOf(HasSubstr("10 cells across"), HasSubstr("4 m^2, in 400 cells")));

  EXPECT_THAT(ask({"run"}, {}).out, testing::ContainsRegex("x_min +4 +100.0%"));
  const json summary = json::parse(read_file("out/tunnel/summary.json"));
  for (const char* key : {"cells", "spacing", "time_step", "steps"})
    EXPECT_EQ(said.at(key), summary.at(key)) << key;
  EXPECT_NEAR(said["output_bytes"].get<double>() / summary["bytes_written"].get<double>(), 1, 0.05);
  EXPECT_GT(said["bytes_per_device"], summary["state_bytes"]);
}

// Labels: slow
TEST_F(Check, WorksForACaseThatIsTooLargeForAnyMachine) {
  const json said = check({"grid.spacing=5e-4"});
  EXPECT_EQ(said["cells"], 128'000'000'000);
  EXPECT_NEAR(said["bodies"]["ball"]["volume"], std::numbers::pi / 6, 0.002);
  EXPECT_THAT(said["warnings"], Contains(HasSubstr("this machine cannot run it")));
}

TEST_F(Check, WarnsAsRunDoesAndSaysWhatToChange) {
  const Overrides poor{"flow.viscosity=1e-5", "body.ball.radius=0.2", "initial.velocity=[0, 0, 0]",
                       "boundary.y_max.type=outlet"};
  const json warnings = check(poor)["warnings"];
  for (const char* remedy :
       {"flow.smagorinsky = 0.17", "a spacing of 0.02", "add sponge =", "add signal ="}) {
    EXPECT_THAT(warnings, Contains(HasSubstr(remedy)));
  }
  const Reply run = ask({"run"}, poor);
  for (const json& warning : warnings) EXPECT_THAT(run.log, HasSubstr(warning.get<std::string>()));
}

TEST_F(Check, WarnsWhereASpongeChangesTheAnswer) {
  const auto warnings = [](Overrides overrides) {
    overrides.emplace_back("boundary.x_max.sponge=0.5");
    return check(overrides)["warnings"];
  };
  EXPECT_THAT(warnings({"boundary.default.type=wall"}), testing::IsEmpty());
  EXPECT_THAT(warnings({"body.ball.center=[3.2, 1, 1]"}), Contains(HasSubstr("reaches body.ball")));
  EXPECT_THAT(warnings({"probes.nose=[3.8, 1, 1]"}), Contains(HasSubstr("reaches probes.nose")));
  EXPECT_THAT(warnings({"boundary.default.type=wall", "body.ball.center=[1, 1, 0]"}),
              Contains(HasSubstr("the force on body.ball")));
  EXPECT_THAT(warnings({"boundary.x_min={ type = 'outlet', pressure = 1 }"}),
              Contains(HasSubstr("too slow")));
}

TEST_F(Check, LooksAtProfilesOnlyInTheFluid) {
  const json pipe =
      check({"body.pipe={ shape = 'cylinder', center = [0, 1, 1], axis = [1, 0, 0], radius = 0.8, inside = "
             "'fluid' }",
             "parameters.u='(1 - sqrt((y - 1)^2 + (z - 1)^2) / 0.8)^(1/7)'",
             "boundary.x_min.velocity=['u', 0, 0]", "initial.velocity=['u', 0, 0]"});
  EXPECT_EQ(pipe["steps"], 20);
  EXPECT_GT(check({"boundary.x_min.velocity=['0.1 * ln(z / 1e-3)', 0, 0]"})["steps"], 0);
}

TEST_F(Check, WritesVoxelsButNeverOverARun) {
  ASSERT_EQ(ask({"check", "--out=here"}, {}).status, 0);
  EXPECT_THAT(list_files("here"), testing::IsSupersetOf({"bodies/ball.vtp", "voxels.hdf.series"}));
  ASSERT_EQ(ask({"run", "--out=here"}, {}).status, 0);
  const std::vector<std::string> results = list_files("here");
  EXPECT_EQ(ask({"check", "--out=here"}, {}).status, 2);
  EXPECT_EQ(list_files("here"), results);
}

TEST_F(Check, RefusesAProbeOutsideTheFluid) {
  expect_refusal({"probes.nose=[1, 2.1, 1]"}, "probes.nose lies outside the box");
  expect_refusal({"probes.nose=[1, 1, 1]"}, "probes.nose lies deep in a solid");
}

// Labels: serial
TEST_F(Check, RefusesAnInletWithNoWayOut) {
  expect_refusal({"boundary.x_max.type=wall"}, "no way out; make another face");
  expect_refusal({"body.dam={ shape = 'box', min = [3, 0, 0], max = [3.5, 2, 2] }"},
                 "no way out: bodies shut");
  expect_refusal({"body.foil={ shape = 'box', min = [3, -1, -1], max = [3.01, 3, 3] }"},
                 "no way out: bodies shut");
  expect_refusal({"body.lid={ shape = 'box', min = [-1, 0, 0], max = [0.2, 2, 2] }"},
                 "bodies cover all of x_min");
  expect_refusal({"boundary.x_max={ type = 'inlet', velocity = [1, 0, 0], signal = '1 - t' }"},
                 "differ by 10% of their flow");
  EXPECT_THAT(check({"boundary.x_max={ type = 'inlet', velocity = ['1.5*y*(2 - y)', 0, 0] }",
                     "flow.speed=3"})["warnings"],
              testing::IsEmpty());
}

TEST_F(Check, RefusesNamesThatClashOrWouldLeaveTheFolder) {
  expect_refusal({"probes.ball=[3, 1, 1]"}, "ball");
  expect_refusal({"body.'../up'={ shape = 'sphere', center = [3, 1, 1], radius = 0.5 }"},
                 "needs another name");
}

}  // namespace
}  // namespace slipstream::tests
