// Tests the user's own monitor columns, mixing times, and the results that a run prints.
#include <numbers>

#include "tests/support/back_ends.hpp"
#include "tests/support/folders.hpp"
#include "tests/support/warnings.hpp"

namespace slipstream::tests {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using Results = InEmptyFolder;

constexpr std::string_view post_in_a_channel = R"toml(model = "flow"
parameters.U = 2
grid = { size = [2.4, 1], spacing = 0.05 }
time.steps = 40
flow.viscosity = 0.1
initial.velocity = ["U", 0]
boundary = { default.type = "wall", x_min = { type = "inlet", velocity = ["U", 0] }, x_max.type = "outlet" }
body."2-Flügel" = { shape = "cylinder", center = [0.8, 0.45], radius = 0.2, reference = { area = 0.4, speed = 1 } }
monitor.every_steps = 4
io.mode = "off"
)toml";

/// The dye's variation is that of a cosine wave, which decays at the rate diffusivity * (2 pi / 32)^2.
constexpr std::string_view still_dye = R"toml(model = "flow"
grid = { size = [32, 4], spacing = 1 }
time = { end = 1000, step = 1 }
flow = { viscosity = 0.1, speed = 0.05 }
boundary.default.type = "periodic"
scalar.dye = { diffusivity = 0.1, initial = "3 + 3 * cos(2 * pi * x / 32)", mixed_within = 0.05 }
monitor.every_steps = 4
io.mode = "off"
)toml";

TEST_F(Results, AColumnOfYourOwnIsItsExpressionInEachRow) {
  const Recording run =
      run_case(post_in_a_channel,
               {"monitor.columns.drop='(x_min.pressure-x_max.pressure) / (U * mbar) + t'",
                "monitor.columns.glide='2-Flügel.force_y / 2-Flügel.force_x - 1.5e-1'",
                "parameters.max_speed=7", "monitor.columns.hidden='max_speed'", "average.start=0"},
               open_devices(BackEnd::cpu));
  ASSERT_EQ(run.rows.size(), 11);
  for (const io::Row& row : std::span(run.rows).subspan(1)) {
    EXPECT_NEAR(run.value("drop", row),
                (run.value("x_min.pressure", row) - run.value("x_max.pressure", row)) / 200 + row.stamp.time,
                1e-12);
    EXPECT_NEAR(run.value("glide", row),
                run.value("2-Flügel.force_y", row) / run.value("2-Flügel.force_x", row) - 0.15, 1e-12);
  }
  EXPECT_EQ(run.outcome.means.at("hidden").mean, 7);
}

TEST_F(Results, ABadColumnIsRefusedOrNamed) {
  const auto refusal = [](const std::string& column) {
    return refusal_of(post_in_a_channel, {"monitor.columns." + column});
  };
  EXPECT_THAT(refusal("a='x_min.presure'"), HasSubstr(R"(did you mean "x_min.pressure"?)"));
  EXPECT_THAT(refusal("a='max_sped'"), HasSubstr(R"(did you mean "max_speed"?)"));
  EXPECT_THAT(refusal("a='max_speed * x'"), HasSubstr("cannot use x, y, z"));
  EXPECT_THAT(refusal("a='time'"), HasSubstr("neither a parameter nor one of the values that it may use"));
  EXPECT_THAT(refusal("time=1"), HasSubstr("has the name of a built-in column"));
  EXPECT_THAT(refusal("max_speed=1"), HasSubstr("has the name of a built-in column"));
  EXPECT_THAT(refusal("'a,b'=1"), HasSubstr("needs another name"));
  EXPECT_THAT(warnings_of(run_case(post_in_a_channel, {"monitor.columns.a='1 / box_velocity_z'"},
                                   open_devices(BackEnd::cpu))),
              HasSubstr("not finite in the last row, and means leave such rows out: a"));
}

TEST_F(Results, ARunAndASweepPrintThemFirst) {
  write_file("case.toml", std::string(post_in_a_channel) + "monitor.columns.twice = '2 * U'\n");
  EXPECT_THAT(slipstream({"run", "case.toml", "--out=last"}).out,
              ContainsRegex("Results at the end:\n  twice +4\n  2-Flügel.coefficient_x +[0-9.]+\n"));
  EXPECT_THAT(
      slipstream({"run", "case.toml", "--out=means", "--set=average.fields=[]"}).out,
      ContainsRegex("errors of means:\n  twice +4 \\+- 0\n  2-Flügel.coefficient_x +[0-9.]+ \\+- [0-9.]+\n"));
  for (const char* flag : {"--overwrite", "--resume"})
    EXPECT_THAT(slipstream({"sweep", "case.toml", "--vary=parameters.U=1,2", flag}).out,
                ContainsRegex("time +twice +2-Flügel.coefficient_x +2-Flügel.coefficient_y"));
}

TEST_F(Results, ThoseOfAnInterruptedRunAreNotCalledFinal) {
  write_file("case.toml", post_in_a_channel);
  EXPECT_THAT(
      slipstream({"run", "case.toml", "--set=time.steps=100000000", "--set=run.max_minutes=1e-4"}).out,
      testing::AllOf(HasSubstr("Results so far:"), HasSubstr("So far  "),
                     testing::Not(HasSubstr("the end"))));
}

TEST_F(Results, AFinishedRunRepeatsItsWarningsAndSaysThatItKeepsItsMeans) {
  write_file("case.toml", std::string(post_in_a_channel) + "monitor.columns.a = '1 / box_velocity_z'\n");
  for (const config::Names& command :
       {config::Names{"run", "--out=one"}, config::Names{"sweep", "--vary=parameters.U=1,2"}}) {
    const auto log_with = [&](const std::string& average) {
      return slipstream({command[0], "case.toml", command[1], "--resume", "--set=" + average}).log;
    };
    log_with("average.start=0");
    EXPECT_THAT(log_with("average.start=0"),
                testing::AllOf(HasSubstr("(from that run) these columns are not finite"),
                               testing::Not(HasSubstr("no effect"))));
    EXPECT_THAT(log_with("average.start=0.02"), HasSubstr("its means are still those from t = 0 s"));
  }
  slipstream({"run", "case.toml", "--out=last"});
  EXPECT_THAT(slipstream({"run", "case.toml", "--out=last", "--resume", "--set=average.start=0"}).log,
              HasSubstr("its results are still those of the last step"));
}

// Labels: serial
TEST_F(Results, TheMixingTimeIsThatOfTheDecayingWave) {
  const Recording run =
      run_case(still_dye, {"average.start=0", "monitor.columns.minutes='dye_mixing_time / minute'"},
               open_devices(BackEnd::cpu));
  const double at_first = 1 / std::numbers::sqrt2;
  const double time = std::log(at_first / 0.05) / (0.1 * std::pow(std::numbers::pi / 16, 2));
  EXPECT_NEAR(run.value("dye_variation", run.rows[0]), at_first, 1e-6);
  EXPECT_NEAR(run.last("dye_mixing_time"), time, 0.01 * time);
  EXPECT_EQ(run.last("minutes"), run.last("dye_mixing_time") / 60);
  EXPECT_FALSE(run.outcome.means.contains("dye_mixing_time") || run.outcome.means.contains("minutes"));
  EXPECT_THAT(warnings_of(run), testing::Not(HasSubstr("mixed")));

  const Recording cut_short = run_case(still_dye, {"time.end=600"}, open_devices(BackEnd::cpu));
  EXPECT_TRUE(std::isnan(cut_short.last("dye_mixing_time")));
  EXPECT_THAT(warnings_of(cut_short), HasSubstr("the dye had not mixed: its variation was still 0.07"));
  const auto warnings_with = [](const std::string& change) {
    return warnings_of(run_case(still_dye, {change}, open_devices(BackEnd::cpu)));
  };
  EXPECT_THAT(warnings_with("scalar.dye.initial='5 + 0 * x'"), HasSubstr("still uniform at the end"));
  EXPECT_THAT(warnings_with("scalar.dye.initial='x < 16 ? 1 : -1'"), HasSubstr("its mean must differ"));
  EXPECT_THAT(warnings_with("monitor.every_steps=200"), HasSubstr("may be up to 400 s too long"));
  EXPECT_EQ(run_case(still_dye, {"scalar.dye.initial='100 + x/32'"}, open_devices(BackEnd::cpu))
                .last("dye_mixing_time"),
            0);
}

TEST_F(Results, TheMixingTimeCountsFromTheReleaseAlsoAfterAResume) {
  write_file("case.toml", still_dye);
  const auto mixing_time = [](const std::string& folder, int release, int end, int background) {
    const Reply reply = slipstream(
        {"run", "case.toml", "--resume", "--out=" + folder, "--set=checkpoint.keep=1",
         fmt::format("--set=time.end={}", end), fmt::format("--set=scalar.dye.initial={}", background),
         fmt::format(
             "--set=scalar.dye.points={{ position = [16, 2], rate = 't > {0} && t < {0} + 8 ? 10 : 0' }}",
             release)});
    EXPECT_EQ(reply.status, 0) << reply.log;
    return read_json(folder + "/summary.json")["dye_mixing_time"];
  };
  const double at_once = mixing_time("early", 0, 1000, 0);
  // A point's slowest wave has twice the amplitude of the mean.
  EXPECT_NEAR(at_once, std::log(std::numbers::sqrt2 / 0.05) / (0.1 * std::pow(std::numbers::pi / 16, 2)), 15);
  EXPECT_NEAR(mixing_time("late", 200, 1200, 5), at_once, 4);
  EXPECT_TRUE(mixing_time("parts", 200, 502, 0).is_null());
  EXPECT_EQ(mixing_time("parts", 200, 1200, 0), at_once);
}

TEST_F(Results, AResumedRunMayAddAColumnButNotChangeOne) {
  write_file("case.toml",
             std::string(post_in_a_channel) + "monitor.columns.a = 'max_speed'\ncheckpoint.keep = 1\n");
  ASSERT_EQ(slipstream({"run", "case.toml"}).status, 0);
  EXPECT_THAT(slipstream({"run", "case.toml", "--resume", "--set=time.steps=60",
                          "--set=monitor.columns.a='2 * max_speed'"})
                  .log,
              HasSubstr("monitor.columns.a was max_speed, and is now 2*max_speed"));
  ASSERT_EQ(
      slipstream({"run", "case.toml", "--resume", "--set=time.steps=60", "--set=monitor.columns.b=3"}).status,
      0);
  EXPECT_EQ(csv_column(read_file("out/case/monitor.csv"), "b").back(), "3");
}

}  // namespace
}  // namespace slipstream::tests
