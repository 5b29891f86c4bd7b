// Tests parameter sweeps with `slipstream sweep`.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <boost/algorithm/string.hpp>

#include "config/error.hpp"
#include "io/text/csv.hpp"
#include "sim/cli/variations.hpp"
#include "tests/support/back_ends.hpp"
#include "tests/support/folders.hpp"
#include "tests/support/runs.hpp"

namespace slipstream::tests {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

class Sweep : public InEmptyFolder {
 protected:
  Sweep() { write_file("stir.toml", stirred_case({12, 10}, "y")); }

  static Reply sweep(std::vector<std::string> flags) {
    flags.insert(flags.begin(),
                 {"sweep", "stir.toml", "--set", "time.steps=400", "--set", "output.fields.every_steps=200"});
    return slipstream(flags);
  }

  static std::vector<std::string> lines_of(const io::Path& file) {
    std::vector<std::string> lines;
    const std::string text = boost::trim_copy(read_file(file));
    return boost::split(lines, text, [](char c) { return c == '\n'; });
  }
};

TEST_F(Sweep, MakesAGridOfRunsWithTheBitsOfTheirOwn) {
  const Reply reply = sweep(
      {"--vary", "flow.viscosity=1e-3,2e-3,3e-3", "--vary", "flow.acceleration=[1, 0], [0, 'max(1, 2)']"});
  ASSERT_EQ(reply.status, 0) << reply.log;
  EXPECT_THAT(reply.out, HasSubstr("run_005  3e-3"));
  const std::vector<std::string> table = lines_of("out/stir/sweep.csv");
  ASSERT_EQ(table.size(), 7);
  EXPECT_THAT(table[0], StartsWith("run,flow.viscosity,flow.acceleration,status,step,time,kinetic_energy,"));
  EXPECT_EQ(table[4], "run_003,2e-3,\"[0, 'max(1, 2)']\",finished," +
                          lines_of("out/stir/run_003/monitor.csv").back() + ',');
  for (const std::string run : {"out/stir/run_000", "out/stir/run_005"}) {
    ASSERT_EQ(slipstream({"run", run + "/case.toml", "--out", "alone", "--overwrite"}).status, 0);
    EXPECT_EQ(read_file("alone/monitor.csv"), read_file(run + "/monitor.csv"));
    EXPECT_EQ(list_files("alone"), list_files(run));
  }
  EXPECT_NE(read_file("out/stir/run_000/monitor.csv"), read_file("out/stir/run_005/monitor.csv"));
}

TEST_F(Sweep, ShowsMeansWithTheCoefficientsFirstAlsoAfterAResume) {
  const std::string ball =
      "{ shape = 'sphere', center = [0.06, 0.05], radius = 0.02, reference = { area = 1, speed = 1 } }";
  const std::vector<std::string> flags{"--vary=flow.viscosity=1e-3,2e-3", "--set=average.fields=[]",
                                       "--set=monitor.every_steps=10", "--set=checkpoint={}",
                                       "--set=body.a=" + ball};
  const Reply reply = sweep(flags);
  ASSERT_EQ(reply.status, 0) << reply.log;
  const nlohmann::json drag = read_json("out/stir/run_001/summary.json")["means"]["a.coefficient_x"];
  EXPECT_THAT(reply.out, testing::ContainsRegex("time +a.coefficient_x"));
  EXPECT_THAT(reply.out, HasSubstr(fmt::format("{:.5g} +- {:.2g}", drag["mean"].get<double>(),
                                               drag["standard_error"].get<double>())));
  const std::vector<std::string> table = lines_of("out/stir/sweep.csv");
  EXPECT_THAT(table[0], HasSubstr(",a.coefficient_x.mean,a.coefficient_x.standard_error,"));
  EXPECT_THAT(table[2], HasSubstr(fmt::format(",{},{},", drag["mean"].get<double>(),
                                              drag["standard_error"].get<double>())));
  ASSERT_EQ(sweep(with(flags, {"--resume"})).status, 0);
  EXPECT_EQ(lines_of("out/stir/sweep.csv"), table);
}

TEST_F(Sweep, ShowsTheLastValuesOfARunThatEndsBeforeItsAverage) {
  const Reply reply = sweep({"--vary=average.start=0,99", "--set=average.fields=[]"});
  ASSERT_EQ(reply.status, 0) << reply.log;
  const double energy =
      std::stod(csv_column(read_file("out/stir/run_001/monitor.csv"), "kinetic_energy").back());
  EXPECT_THAT(reply.out, HasSubstr(fmt::format(" {:.5g} ", energy)));
  EXPECT_THAT(reply.out, HasSubstr("show their last values"));
}

TEST_F(Sweep, OneFailureStopsNoOtherRunAndSetsTheExitStatus) {
  const Reply reply = sweep({"--vary", "flow.acceleration=5,[900, 0],[1, 0]"});
  EXPECT_EQ(reply.status, 3);
  EXPECT_THAT(reply.log, HasSubstr("run_001: the run diverged"));
  EXPECT_THAT(lines_of("out/stir/sweep.csv"),
              ElementsAre(testing::_, StartsWith("run_000,5,refused,,"), HasSubstr(",diverged,"),
                          HasSubstr(",finished,400,")));
  EXPECT_EQ(sweep({"--vary", "flow.viscosity=1e-3,-1", "--overwrite"}).status, 2);
}

TEST_F(Sweep, AMistakeInEveryRunWritesNothing) {
  const Reply reply = sweep({"--vary", "flow.viscocity=1,2"});
  EXPECT_EQ(reply.status, 2);
  EXPECT_THAT(reply.log, HasSubstr("did you mean \"viscosity\""));
  EXPECT_THAT(list_files("."), ElementsAre("stir.toml"));
}

TEST_F(Sweep, KeepsEarlierResultsIfNoRunCanBeSetUp) {
  ASSERT_EQ(sweep({"--vary", "run.seed=1,2"}).status, 0);
  const std::vector<std::string> files = list_files("out");
  EXPECT_EQ(sweep({"--vary", "run.seed=3,4", "--overwrite", "--partitions", "1000"}).status, 2);
  EXPECT_EQ(list_files("out"), files);
}

// Labels: serial
TEST_F(Sweep, ReadsItsCaseOnceAndSoMayReplaceIt) {
  ASSERT_EQ(slipstream({"run", "stir.toml"}).status, 0);
  EXPECT_EQ(slipstream({"sweep", "out/stir/case.toml", "--out", "out/stir", "--overwrite", "--vary",
                        "run.seed=1,2,3", "--vary", "flow.density=1,2,3,4,5,6"})
                .status,
            0);
  EXPECT_THAT(lines_of("out/stir/sweep.csv").back(), StartsWith("run_017,3,6,finished"));
}

TEST_F(Sweep, OverwritesOnlyItsOwnFilesAndOnlyOnRequest) {
  ASSERT_EQ(sweep({"--vary", "run.seed=1,2,3", "--trace"}).status, 0);
  write_file("out/stir/run_001/notes.txt", "mine");
  write_file("out/stir/case.toml", "mine too");
  EXPECT_THAT(sweep({"--vary", "run.seed=4"}).log, HasSubstr("--overwrite"));
  ASSERT_EQ(sweep({"--vary", "run.seed=4", "--overwrite"}).status, 0);
  std::vector<std::string> files = list_files("out/stir");
  std::erase_if(files, [](const std::string& file) { return file.starts_with("run_000/"); });
  EXPECT_THAT(files, ElementsAre(".slipstream", "case.toml", "report.html", "run_001/notes.txt", "sweep.csv",
                                 "view.py"));
}

// Labels: serial
TEST_F(Sweep, AResumeShowsEveryRunThatHasFinished) {
  const Overrides flags{"--vary", "run.seed=1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20", "--resume"};
  ASSERT_EQ(sweep(flags).status, 0);
  const std::string table = read_file("out/stir/sweep.csv");
  // This imitates a sweep that was killed after a run wrote its summary, but before the table was updated.
  write_file("out/stir/sweep.csv", boost::replace_last_copy(table, "finished", "not_run"));
  ASSERT_EQ(sweep(flags).status, 0);
  EXPECT_EQ(read_file("out/stir/sweep.csv"), table);

  std::filesystem::remove_all("out/stir/run_000");
  ASSERT_EQ(sweep(with(flags, {"--set=run.max_minutes=1e-9"})).status, 0);
  EXPECT_THAT(csv_column(read_file("out/stir/sweep.csv"), "status"),
              testing::Not(testing::Contains("not_run")));
}

TEST_F(Sweep, AResumeNeverShowsAnEarlierRowAsTheLast) {
  const Overrides flags{"--vary", "run.seed=1,2", "--resume"};
  ASSERT_EQ(sweep(flags).status, 0);
  const std::string table = read_file("out/stir/sweep.csv");
  const std::string rows = read_file("out/stir/run_000/monitor.csv");
  write_file("out/stir/run_000/monitor.csv", rows.substr(0, rows.rfind('\n', rows.size() - 2) + 1));
  EXPECT_THAT(sweep(flags).log, testing::HasSubstr("run_000/monitor.csv has lost its last rows"));
  EXPECT_EQ(read_file("out/stir/sweep.csv"), table);

  std::filesystem::remove_all("out/stir/run_001");
  ASSERT_EQ(sweep(flags).status, 0);
  EXPECT_THAT(csv_column(read_file("out/stir/sweep.csv"), "step"),
              testing::ElementsAre("", csv_column(table, "step")[1]));
}

SLIPSTREAM_SUITE_ON_EACH_BACK_END(SweepOnAllDevices);

TEST_P(SweepOnAllDevices, GivesEachRunTheBitsOfItsOwn) {
  const EmptyFolder folder;
  write_file("stir.toml", stirred_case({12, 10}, "y"));
  const Reply reply =
      slipstream({"sweep", "stir.toml", "--devices", device_list(GetParam(), 8), "--set=time.steps=300",
                  "--set=output.fields.every_steps=300", "--vary=run.seed=0,1,2,3,4,5,6,7,8,9"});
  ASSERT_EQ(reply.status, 0) << reply.log;
  for (int number = 0; number < 10; ++number) {
    const std::string run = "out/stir/run_00" + std::to_string(number);
    ASSERT_EQ(slipstream({"run", run + "/case.toml", "--out=alone", "--overwrite", "--devices",
                          device_list(GetParam(), 1)})
                  .status,
              0);
    EXPECT_TRUE(same_results("alone", run));
  }
}

TEST(Variations, SplitAtCommasOutsideBracketsAndQuotes) {
  EXPECT_THAT(cli::read_variations({R"(a = min(1,2), "x,\",y" ,{ b = [1,2], c = ')' })"}).values,
              ElementsAre(ElementsAre("min(1,2)"), ElementsAre(R"("x,\",y")"),
                          ElementsAre("{ b = [1,2], c = ')' }")));
  for (const char* mistake : {"a", "=1", "a=", "a=1,,2", "a=[1,2", "a='x"})
    EXPECT_THROW(cli::read_variations({mistake}), config::InputError) << mistake;
  EXPECT_THROW(cli::read_variations({"a=1", "a=2"}), config::InputError);
}

TEST(Csv, KeepsTextAsTextAndNumbersAsNumbers) {
  EXPECT_EQ(io::csv_line({"-1e-3", "+2", "-U*2", "=A1", "say \"a,b\"", ""}),
            "-1e-3,+2,'-U*2,'=A1,\"say \"\"a,b\"\"\",\n");
}

}  // namespace
}  // namespace slipstream::tests
