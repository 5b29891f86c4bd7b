// Cases that fail, or are large, only once they are laid on the grid. `check` must agree with `run` on them.
#include <fmt/format.h>

#include "io/text/monitor_file.hpp"
#include "tests/meshes/fixture.hpp"

namespace slipstream::tests {
namespace {

using testing::HasSubstr;

class CaseSetUp : public InEmptyFolder {
 protected:
  static constexpr std::string_view heat = R"toml(model = "heat"
grid = { size = [1, 1, 1], spacing = 0.125 }
time.steps = 1
heat = { conductivity = 1, density = 1, heat_capacity = 1 }
boundary.default.type = "insulated"
boundary.x_max = { type = "convection", coefficient = 5, ambient = 20 }
)toml";

  static constexpr std::string_view flow = R"toml(model = "flow"
grid = { size = [1, 1, 1], spacing = 0.125 }
time.steps = 1
flow = { viscosity = 0.01, speed = 1 }
boundary.default.type = "wall"
)toml";

  static void expect_same_refusal(std::string_view text, const std::string& setting,
                                  const std::string& cause) {
    write_file("case.toml", text);
    const Reply check = slipstream({"check", "case.toml", "--set", setting});
    const Reply run = slipstream({"run", "case.toml", "--set", setting, "--devices", "cpu", "--overwrite"});
    for (const Reply& reply : {check, run}) {
      EXPECT_EQ(reply.status, 2) << setting;
      EXPECT_THAT(reply.log, HasSubstr(cause)) << setting;
    }
  }
};

TEST_F(CaseSetUp, CheckRefusesWhatAHeatRunRefuses) {
  expect_same_refusal(heat, "boundary.x_max.coefficient=-5", "cannot be negative");
  expect_same_refusal(heat, "boundary.x_max.coefficient=0.9 - y", "cannot be negative");
  for (const std::string key : {"boundary.x_max.ambient", "heat.source", "initial.temperature"})
    expect_same_refusal(heat, key + "=sqrt(0.9 - z)", key + " is not a finite number");
}

TEST_F(CaseSetUp, CheckSamplesALargeGridUpToItsEnds) {
  const std::string large = with_replaced(std::string(heat), "0.125", "0.005");
  for (const std::string axis : {"x", "y", "z"})
    expect_same_refusal(large, "initial.temperature=sqrt(0.995 - " + axis + ")", "is not a finite number");
}

TEST_F(CaseSetUp, CheckRefusesWhatAFlowRunRefuses) {
  expect_same_refusal(flow, "initial.pressure=1e6 * x", "varies too much");
  // Slanted links cross the face at y = 0.5, between the centres of its cells.
  expect_same_refusal(flow, "boundary.z_max={type='wall', velocity=['abs(y - 0.5) < 0.01 ? 99 : 1', 0, 0]}",
                      "gives an unstable step");
}

TEST_F(CaseSetUp, AMeshOfAnySizeAgainstTheCellsIsAnsweredWithAMessage) {
  write_file("part.stl", binary_stl(box_mesh({0.25, 0.25, 0.25}, {0.75, 0.75, 0.75})));
  for (const std::string_view model : {flow, heat}) {
    const std::string text = std::string(model) + "body.part.file = 'part.stl'\n";
    for (const char* setting : {"grid.spacing=1e19", "grid.spacing=1e100", "body.part.scale=1e-25"})
      expect_same_refusal(text, setting, "covers no cell");
  }
}

TEST_F(CaseSetUp, EachOfManyProbesReadsItsOwnPlace) {
  constexpr int probes = 10'000;
  std::string text = std::string(heat) + "initial.temperature = 'y'\n[probes]\n";
  for (int probe = 0; probe < probes; ++probe)
    text += fmt::format("p{} = [0.5, {}, 0.5]\n", probe, 0.3 + 0.4 * probe / probes);
  write_file("case.toml", text);
  ASSERT_EQ(slipstream({"run", "case.toml", "--out", "out", "--devices", "cpu"}).status, 0);
  const auto [columns, row] = io::read_last_row("out/monitor.csv");
  for (const int probe : {0, 4321, probes - 1}) {
    const auto column = std::ranges::find(columns, fmt::format("p{}.temperature", probe)) - columns.begin();
    EXPECT_NEAR(row.values.at(column), 0.3 + 0.4 * probe / probes, 1e-6);
  }
}

}  // namespace
}  // namespace slipstream::tests
