// Opens view.py in ParaView, and checks what the scene shows.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "config/examples.hpp"
#include "tests/support/child.hpp"
#include "tests/support/folders.hpp"

namespace slipstream::tests {
namespace {

using nlohmann::json;
using testing::AllOf, testing::Gt, testing::Lt, testing::Not;

/// The block fills 4 x 4 x 4 cells, and cuts 0.16 m² out of a slice of 2.4 m².
constexpr std::string_view tunnel = R"toml(model = "flow"
grid = { size = [2.4, 1, 1], spacing = 0.1 }
time = { steps = 20, step = 0.005 }
flow.viscosity = 0.01
initial.velocity = [1, 0, 0]
boundary = { default.type = "slip", x_min = { type = "inlet", velocity = [1, 0, 0] }, x_max.type = "outlet" }
body."Flügel" = { shape = "box", min = [0.8, 0.3, 0.3], max = [1.2, 0.7, 0.7] }
output.fields.every_steps = 10
output.skin.surface = "Flügel"
output.fast = { isosurface = { field = "speed", value = 0.9 }, fields = ["q_criterion"] })toml";

constexpr std::string_view flat = R"toml(model = "flow"
grid = { size = [2.4, 1], spacing = 0.1, origin = [-1, 3] }
time = { steps = 20, step = 0.005 }
flow.viscosity = 0.01
initial.velocity = [1, 0]
boundary.default.type = "periodic"
body.block = { shape = "box", min = [0, 3.3], max = [0.4, 3.7] })toml";

class View : public InEmptyFolder {
 protected:
  void SetUp() override {
    if (shell("command -v pvpython && command -v xvfb-run").status != 0)
      GTEST_SKIP() << "ParaView's pvpython or xvfb-run is not on the PATH";
  }

  static void run(std::string_view text, const std::string& folder, const std::vector<std::string>& keys = {},
                  int ranks = 0) {
    write_file("case.toml", text);
    std::vector<std::string> words{"run", "case.toml", "--devices=cpu", "--out=" + folder};
    for (const std::string& key : keys) words.push_back("--set=" + key);
    ASSERT_EQ(Child(words, ranks).wait(), 0) << read_file("log");
  }

  /// One process opens all folders, since ParaView is slow to start. It hangs on some bad files.
  static void open(const std::vector<std::string>& folders) {
    const Reply reply =
        shell(fmt::format("xvfb-run -a -s '-screen 0 640x480x24 -noreset' timeout 200 pvpython "
                          "'" SCRIPTS "/print_scenes.py' {}",
                          fmt::join(folders, " ")));
    ASSERT_EQ(reply.status, 0) << reply.out;
    EXPECT_THAT(reply.out, Not(testing::ContainsRegex("ERR|WARN|Error|Warning")));
  }
};

// Labels: slow
TEST_F(View, ShowsTheLastFrameOfAFlowWithoutItsSolidCells) {
  run(tunnel, R"(it's """ \ here)", {}, Child::launcher().empty() ? 0 : 2);
  std::filesystem::rename(R"(it's """ \ here)", "moved");
  run(tunnel, "refined", {"refine.near={ level = 1, body = 'Flügel', margin = 0.2 }"});
  run(tunnel, "speeds",
      {"output.fast={ isosurface = { field = 'velocity_x', value = 0.9 }, fields = ['speed'] }"});
  write_file("case.toml", flat);
  ASSERT_EQ(slipstream({"sweep", "case.toml", "--out=flat", "--vary=time.steps=20,30"}).status, 0);
  run(tunnel, "no_frames", {"output.fields.start=1", "output.skin.start=1", "output.fast.start=1"});
  ASSERT_NO_FATAL_FAILURE(open({"moved", "refined", "flat", "no_frames", "speeds"}));

  for (const std::string folder : {"moved", "refined", "flat"}) {
    SCOPED_TRACE(folder);
    json scene = read_json(folder + ".json");
    EXPECT_EQ(scene["time"], 0.1);
    EXPECT_THAT(scene["coloured"].get<double>(), AllOf(Gt(0.1), Lt(0.7)));
    json slice = scene["shown"]["fluid cells"];
    EXPECT_EQ(slice["bar"], "velocity magnitude (m/s)");
    EXPECT_NEAR(slice["size"], 2.4 - 0.16, 1e-4);
    EXPECT_THAT(slice["range"][1].get<double>(), AllOf(Gt(1), Lt(3)));
    if (folder == "flat") continue;
    EXPECT_EQ(scene["shown"]["skin"]["bar"], "pressure (Pa)");
    EXPECT_EQ(scene["shown"]["fast"]["bar"], "q_criterion (1/s²)");
    EXPECT_FALSE(scene["shown"].contains("Flügel"));
  }
  EXPECT_NEAR(read_json("flat.json")["shown"]["fluid cells"]["bounds"][2], 3, 1e-6);
  json speeds = read_json("speeds.json")["shown"];
  EXPECT_EQ(speeds["fast"]["field"], "speed");
  EXPECT_EQ(speeds["fast"]["bar"], speeds["fluid cells"]["bar"]);
  EXPECT_EQ(speeds["fast"]["range"], speeds["fluid cells"]["range"]);
  json empty = read_json("no_frames.json")["shown"];
  EXPECT_EQ(empty.size(), 2) << empty;
  EXPECT_EQ(empty["Flügel"]["opacity"], 1);
}

// Labels: slow
TEST_F(View, KeepsTheFinsOfTheHeatSinkAndTheUnitOfItsTemperatures) {
  const std::string_view sink = config::find_example("heat_sink").text;
  run(sink, "sink", {"time.steps=200"});
  run(sink, "plane",
      {"time.steps=200", "units={}", "output.fields={ fields = ['temperature'], slice = { x = 0.02 } }"});
  run(config::find_example("nafems_t3").text, "bar", {"time.steps=200"});
  ASSERT_NO_FATAL_FAILURE(open({"sink", "plane", "bar"}));

  json bodies = read_json("sink.json")["shown"]["solid cells"];
  EXPECT_EQ(bodies["bar"], "temperature (°C)");
  // The chip, the base, and five fins that are one cell thick, in mm³.
  EXPECT_NEAR(bodies["size"].get<double>() * 1e9, 12 * 10 * 2 + 36 * 34 * 4 + 5 * 36 * 2 * 20, 1);
  const std::string monitor = read_file("sink/monitor.csv");
  EXPECT_NEAR(bodies["mean"], std::stod(csv_column(monitor, "box_temperature").back()), 1e-3);
  EXPECT_NEAR(bodies["range"][0], std::stod(csv_column(monitor, "min_temperature").back()), 1e-3);
  EXPECT_NEAR(bodies["range"][1], std::stod(csv_column(monitor, "max_temperature").back()), 1e-3);

  json plane = read_json("plane.json")["shown"]["solid cells"];
  EXPECT_EQ(plane["bar"], "temperature (K or °C)");
  EXPECT_NEAR(plane["size"].get<double>() * 1e6, 10 * 2 + 34 * 4 + 5 * 2 * 20, 0.1);
  // This 2D case is a single row of cells, which a slice across y would show edge on.
  EXPECT_GT(read_json("bar.json")["shown"]["slice"]["bounds"][3],
            read_json("bar.json")["shown"]["slice"]["bounds"][2]);
}

// Labels: slow
TEST_F(View, ShowsTheTemperatureThatAFlowCarriesAlsoInItsBodies) {
  run(config::find_example("cooler").text, "cooler", {"time={ steps = 20 }", "average={}"});
  run(flat, "smoke", {"scalar.smoke={ diffusivity = 0, initial = 'x' }"});
  ASSERT_NO_FATAL_FAILURE(open({"cooler", "smoke"}));
  json shown = read_json("cooler.json")["shown"];
  EXPECT_EQ(shown["conducting bodies"]["bar"], "temperature (°C)");
  EXPECT_NEAR(shown["conducting bodies"]["size"].get<double>() * 1e9,
              16 * 16 * 2 + 40 * 42 * 4 + 6 * 40 * 2 * 23, 1);
  EXPECT_NEAR(shown["fluid cells"]["size"].get<double>() * 1e6, 100 * 32, 0.1);
  EXPECT_THAT(read_json("smoke.json")["shown"]["fluid cells"]["bar"].get<std::string>(),
              testing::StartsWith("smoke"));
}

// Labels: slow
TEST_F(View, HidesTheSolidCellsWhateverTheFieldsAreCalled) {
  run(flat, "pressure", {"initial.pressure=101325", "output.fields.fields=['pressure']"});
  run(flat, "component", {"output.fields.fields=['velocity_x']"});
  run(flat, "rounded", {"output.fields.tolerance={ velocity = 1e-3 }"});
  run(flat, "names", {"scalar={ dye-1.diffusivity = 0, sum.diffusivity = 0, 'Ruß'.diffusivity = 0 }"});
  run(tunnel, "pair",
      {"body={ a = { shape = 'box', min = [0.8, 0.1, 0.3], max = [1.2, 0.3, 0.7] }, "
       "b = { shape = 'box', min = [0.8, 0.7, 0.4], max = [1.2, 0.9, 0.6] } }",
       "output={ fields = {} }"});
  run(config::find_example("heat_sink").text, "flux",
      {"time.steps=200", "output.fields={ fields = ['heat_flux'] }"});
  ASSERT_NO_FATAL_FAILURE(open({"pressure", "component", "rounded", "names", "pair", "flux"}));
  for (const std::string folder : {"pressure", "component", "rounded", "names", "pair"})
    EXPECT_NEAR(read_json(folder + ".json")["shown"]["fluid cells"]["size"], 2.4 - 0.16, 1e-4) << folder;
  EXPECT_NEAR(read_json("flux.json")["shown"]["solid cells"]["size"].get<double>() * 1e9,
              12 * 10 * 2 + 36 * 34 * 4 + 5 * 36 * 2 * 20, 1);
}

// Labels: slow
TEST_F(View, ShowsThreeDecadesOfAPlume) {
  run(flat, "plume",
      {"scalar.smoke={ diffusivity = 0.01, points = [{ position = [-0.5, 3.5], rate = 1 }] }"});
  ASSERT_NO_FATAL_FAILURE(open({"plume"}));
  const json shown = read_json("plume.json")["shown"];
  const auto smoke = std::ranges::find(shown, "smoke", [](const json& entry) { return entry["field"]; });
  ASSERT_NE(smoke, shown.end());
  EXPECT_NEAR((*smoke)["range"][1].get<double>() / (*smoke)["range"][0].get<double>(), 1000, 1);
}

// Labels: slow
TEST_F(View, TheWindowOfParaViewFindsTheFolderOfTheScript) {
  run(flat, "some folder");
  // The window stays open after the script, so these lines end it.
  write_file("some folder/view.py",
             read_file("some folder/view.py") +
                 "Path('seen').write_text(simple.GetActiveSource().Scalars[1])\nos._exit(0)\n");
  const Reply folder = shell(
      "pvpython -c 'from paraview.modules.vtkRemotingCore import vtkProcessModule as m; "
      "print(m.GetProcessModule().GetSelfDir(), end=\"\")'");
  if (!std::filesystem::exists(folder.out + "/paraview")) GTEST_SKIP() << "this ParaView has no window";
  const Reply reply =
      shell(fmt::format("xvfb-run -a -s '-screen 0 1280x800x24 -noreset' timeout 200 '{}/paraview' "
                        "--disable-registry '--script=some folder/view.py'",
                        folder.out));
  ASSERT_EQ(reply.status, 0) << reply.out;
  EXPECT_THAT(reply.out, Not(testing::ContainsRegex("ERR|WARN|Error")));
  EXPECT_EQ(read_file("seen"), "sum of all fields");
}

}  // namespace
}  // namespace slipstream::tests
