// Opens report.html in headless Chromium, and checks what the page shows.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <boost/algorithm/string/replace.hpp>
#include <csignal>

#include "tests/support/child.hpp"
#include "tests/support/folders.hpp"

namespace slipstream::tests {
namespace {

using nlohmann::json;
using testing::AllOf, testing::HasSubstr, testing::Not;

constexpr std::string_view channel = R"toml(model = "flow"
grid = { size = [2.4, 1], spacing = 0.1 }
time = { steps = 200, step = 0.005 }
flow.viscosity = 0.05
initial.velocity = [1, 0]
boundary = { default.type = "wall", x_min = { type = "inlet", velocity = [1, 0] }, x_max.type = "outlet" }
body."Flügel" = { shape = "cylinder", center = [0.8, 0.5], radius = 0.2, reference = { area = 0.4, speed = 1 } }
monitor.every_steps = 5
average = { start = 0.5, fields = [] }
output.film = { format = "png", fields = ["speed"], every_steps = 100 })toml";

const std::string markup = R"(<!--<script><mark>"ü'\ @data@ &amp;)";

class Page : public InEmptyFolder {
 protected:
  void SetUp() override {
    if (shell("command -v chromium").status != 0) GTEST_SKIP() << "chromium is not on the PATH";
    write_file("case.toml", channel);
  }

  /// Returns what probe.js sees in a copy of the page. Chromium can resolve no host, and must log nothing.
  static json open(const io::Path& folder) {
    const std::string probe = read_file(SCRIPTS "/probe.js");
    const std::string start = "<script>\n\"use strict\";";
    write_file(folder / "probed.html", boost::replace_last_copy(read_file(folder / "report.html"), start,
                                                                "<script>" + probe + "</script>" + start));
    std::filesystem::remove("link");
    std::filesystem::create_directory_symlink(folder, "link");
    const Reply reply = shell(
        "timeout 200 chromium --headless --no-sandbox --disable-gpu --disable-background-networking "
        "--host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir=profile --enable-logging=stderr "
        "--virtual-time-budget=5000 --dump-dom \"file://$PWD/link/probed.html\" >seen");
    EXPECT_EQ(reply.status, 0) << reply.out;
    EXPECT_THAT(reply.out, Not(HasSubstr("CONSOLE")));
    const std::string page = read_file("seen");
    const std::size_t first = page.find("<html lang=\"en\">%7B");
    if (first == std::string::npos) throw std::runtime_error("the page did not finish: " + reply.out);
    const std::string hex = page.substr(page.find('%'), page.rfind('<') - page.find('%'));
    std::string text;
    for (std::size_t at = 0; at < hex.size(); at += hex[at] == '%' ? 3 : 1)
      text += hex[at] == '%' ? static_cast<char>(std::stoi(hex.substr(at + 1, 2), nullptr, 16)) : hex[at];
    json seen = json::parse(text);
    EXPECT_EQ(seen["injected"], 0);
    return seen;
  }
};

// Labels: slow
TEST_F(Page, ShowsARunAndKeepsNamesAsText) {
  const std::string file = markup + "</script>/case.toml";
  write_file(file, std::string(channel) + "\noutput.late.start = 9");
  ASSERT_EQ(slipstream({"run", file, "--out", markup}).status, 0);
  json seen = open(markup);
  EXPECT_THAT(seen["header"].get<std::string>(), AllOf(testing::StartsWith(markup + "finished"),
                                                       HasSubstr("t = 1 s, at step 200."), HasSubstr(file)));
  EXPECT_THAT(seen["case"].get<std::string>(),
              AllOf(HasSubstr("24 × 10"), HasSubstr(read_file(markup + "/case.toml"))));
  EXPECT_THAT(seen["time"].get<std::string>(), testing::ContainsRegex("Computing: [0-9.]+ m?s .[0-9]+%"));

  json drag = read_json(markup + "/summary.json")["means"]["Flügel.coefficient_x"];
  const std::string values = seen["values"];
  const std::string lead = "Flügel.coefficient_x";
  const double error = drag["standard_error"];
  EXPECT_NEAR(std::stod(values.substr(values.find(lead) + lead.size())), drag["mean"], error / 10);
  EXPECT_NEAR(std::stod(values.substr(values.find("± ", values.find(lead)) + 3)), error, error / 10);

  json plot = seen["plots"]["Flügel.force (N/m)"];
  const std::vector<std::string> forces = csv_column(read_file(markup + "/monitor.csv"), "Flügel.force_x");
  ASSERT_EQ(plot["rows"].size(), forces.size());
  EXPECT_EQ(plot["rows"][8][0], 0.2);
  EXPECT_NEAR(plot["rows"][8][1][1], std::stod(forces[8]), 1e-5);
  EXPECT_GT(plot["coloured"], 300);

  // The player starts at the last picture, which is in the page, and then plays the files.
  ASSERT_EQ(seen["frames"].size(), 3);
  EXPECT_EQ(seen["frames"][0][0], "t = 1 s, frame 3 of 3");
  EXPECT_EQ(seen["frames"][2][0], "t = 0.5 s, frame 2 of 3");
  for (const json& frame : seen["frames"]) EXPECT_GT(frame[1], 100);
}

// Labels: slow
TEST_F(Page, ShowsAKilledRunWithEveryPeakOfALongMonitor) {
  Child run(
      {"run", "case.toml", "--devices=cpu", "--out=out", "--set=time.steps=1000000000", "--set=io.mode=off"});
  ASSERT_EQ(run.wait_for("out/monitor.csv").send(SIGKILL).wait(), -SIGKILL);
  std::string rows = "step,time,probe.pressure,max_speed\n";
  for (int step = 0; step < 100'000; ++step)
    rows += fmt::format("{},{},{},{}\n", step, step * 0.005, step == 77'777 ? 1000 : step % 2,
                        step < 100 ? NAN : 3);
  write_file("out/monitor.csv", rows + "100000,500,12");
  ASSERT_EQ(slipstream({"report", "out"}).status, 0);
  EXPECT_LT(std::filesystem::file_size("out/report.html"), 300'000);

  json seen = open("out");
  EXPECT_THAT(seen["header"].get<std::string>(),
              AllOf(HasSubstr("outkilled"), HasSubstr("step 99,999 of 1,000,000,000")));
  EXPECT_THAT(seen["values"].get<std::string>(),
              AllOf(HasSubstr("probe.pressure0.51 ± "), HasSubstr("max_speed3m/s")));
  EXPECT_FALSE(seen.contains("time"));
  json points = seen["plots"]["pressure (Pa)"]["rows"];
  EXPECT_THAT(points.size(), AllOf(testing::Gt(1000), testing::Le(2000)));
  const auto peak =
      std::ranges::max_element(points, {}, [](const json& row) { return row[1][2].get<double>(); });
  EXPECT_EQ((*peak)[1][2], 1000);
  EXPECT_NEAR((*peak)[0], 77'777 * 0.005, 0.2);
  EXPECT_EQ(points[5][1], json({0, 0.5, 1}));
}

// Labels: slow
TEST_F(Page, PlotsThePolarOfASweep) {
  ASSERT_EQ(slipstream({"sweep", "case.toml", "--out=out", "--set=io.mode=off",
                        R"(--vary=body."Flügel".center=[0.8, 0.35],[0.8, 0.5],[0.8, 0.6])"})
                .status,
            0);
  json polar = open("out")["plots"]["Polar: Flügel.coefficient_y"];
  EXPECT_GT(polar["coloured"], 300);
  json means = read_json("out/run_000/summary.json")["means"];
  const json lift = means["Flügel.coefficient_y"]["mean"];
  EXPECT_THAT(polar["rows"],
              testing::Contains(json{means["Flügel.coefficient_x"]["mean"], {lift, lift, lift}}));
}

// Labels: slow
TEST_F(Page, PlotsTheLastValueOfARunThatEndsBeforeItsAverage) {
  ASSERT_EQ(
      slipstream({"sweep", "case.toml", "--out=out", "--set=io.mode=off", "--vary=time.steps=50,200"}).status,
      0);
  json seen = open("out");
  EXPECT_THAT(seen["results"].get<std::string>(), HasSubstr("show their last values"));
  EXPECT_DOUBLE_EQ(seen["plots"]["Flügel.force_x (N/m)"]["rows"][0][1][1],
                   std::stod(csv_column(read_file("out/run_000/monitor.csv"), "Flügel.force_x").back()));
}

TEST_F(Page, PlotsASweepAgainstEachKey) {
  // The page starts with the first key, and the probe then chooses the second, whose last value is refused.
  ASSERT_EQ(slipstream({"sweep", "case.toml", "--out=out", "--set=io.mode=off",
                        "--vary=flow.viscosity=0.4,0.05,0.01",
                        R"(--vary=flow.density=2,"1<2 ? 3 : 4",'<mark>"a,b"</script>')"})
                .status,
            2);
  json seen = open("out");
  EXPECT_THAT(seen["header"].get<std::string>(), HasSubstr("in 9 runs: 6 finished, 3 refused"));
  EXPECT_THAT(seen["runs"].get<std::string>(), HasSubstr(R"(run_0050.05'<mark>"a,b"</script>'refused)"));
  EXPECT_EQ(seen["links"].size(), 6);
  for (const std::string link : seen["links"]) EXPECT_TRUE(std::filesystem::exists("out/" + link)) << link;

  json logarithmic = seen["first_plots"]["Flügel.force_x (N/m)"];
  EXPECT_EQ(logarithmic["rows"][0][0], -2);
  EXPECT_GT(logarithmic["coloured"], 300);

  json plot = seen["plots"]["Flügel.force_x (N/m)"];
  EXPECT_THAT(plot["text"].get<std::string>(),
              AllOf(HasSubstr("flow.viscosity = 0.05"), HasSubstr("1<2 ? 3 : 4")));
  EXPECT_GT(plot["coloured"], 300);
  ASSERT_EQ(plot["rows"].size(), 2);
  json force = read_json("out/run_004/summary.json")["means"]["Flügel.force_x"];
  EXPECT_DOUBLE_EQ(plot["rows"][1][2][1], force["mean"]);
  EXPECT_DOUBLE_EQ(plot["rows"][1][2][2],
                   force["mean"].get<double>() + 2 * force["standard_error"].get<double>());
}

}  // namespace
}  // namespace slipstream::tests
