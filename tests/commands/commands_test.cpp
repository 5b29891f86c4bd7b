// Tests the program's commands and the output folder that they write.
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <unistd.h>

#include <csignal>
#include <future>
#include <nlohmann/json.hpp>

#include <numeric>
#include <set>

#include "config/examples.hpp"
#include "sim/bench/measure.hpp"
#include "sim/engine/stopwatch.hpp"
#include "tests/support/program.hpp"
#include "tests/support/runs.hpp"

namespace slipstream::tests {
namespace {

using nlohmann::json;
using testing::ElementsAre;
using testing::HasSubstr;

class Commands : public InEmptyFolder {
 protected:
  Commands() { write_file("box.toml", stirred_case({9, 8, 7}, "y")); }

  static Reply run(std::vector<std::string> flags = {}) {
    flags.insert(flags.begin(), {"run", "box.toml"});
    return slipstream(flags);
  }

  static json summary() { return json::parse(read_file("out/box/summary.json")); }
};

TEST_F(Commands, HelpAndSlipsGetPlainAnswers) {
  EXPECT_EQ(slipstream({"help", "run"}).out, slipstream({"run", "--help"}).out);
  EXPECT_THAT(slipstream({"help"}).out, HasSubstr("doctor"));
  const std::vector<std::pair<Overrides, std::string>> slips{
      {{"rnu", "box.toml"}, "there is no command \"rnu\"; use one of: run, "},
      {{"help", "swep"}, "there is no command \"swep\"; did you mean \"sweep\"?"},
      {{"run", "box.toml", "--mpi"}, "--mpi needs a value"},
      {{"run", "box.toml", "--out=a", "--out=b"}, "--out may be given only once"},
      {{"run", "box.toml", "--mpi=pmix"}, "belongs to srun"},
      {{"doctor", "box.toml"}, "doctor takes no case file"},
      {{"box.toml"}, "did you mean \"slipstream run box.toml\"?"},
      {{"run", "box.toml", "--overwirte"}, "run has no flag --overwirte; did you mean \"--overwrite\"?"},
      {{"run", "box.toml", "--set", "run.seed=1", "time.steps=2"}, "\"time.steps=2\" is one word too many"}};
  for (const auto& [words, answer] : slips) {
    const Reply reply = slipstream(words);
    EXPECT_EQ(reply.status, 2);
    EXPECT_THAT(reply.log, HasSubstr(answer));
  }
}

TEST_F(Commands, RunFillsTheFolderAndNamesTheFileToOpen) {
  const Reply reply = run({"--set", "time.steps=12", "--partitions", "2", "--quiet"});
  EXPECT_EQ(reply.status, 0);
  EXPECT_THAT(reply.out, HasSubstr("out/box/fields.hdf.series"));
  EXPECT_EQ(reply.log, "");
  EXPECT_THAT(list_files("out/box"),
              ElementsAre(".slipstream", "case.toml", "fields.hdf.series", "fields/fields_000000000.hdf",
                          "fields/fields_000000008.hdf", "fields/fields_000000012.hdf", "monitor.csv",
                          "report.html", "summary.json", "view.py"));
  EXPECT_THAT(
      read_file("out/box/monitor.csv"),
      testing::MatchesRegex(
          "step,time,kinetic_energy,max_speed,box_velocity_x,box_velocity_y,box_velocity_z,dissipation\n"
          "0,0,.*\n5,0.0025,.*\n10,0.005,.*\n12,0.006,[^\n]*\n"));

  const json got = summary();
  const json expected{
      {"status", "finished"},
      {"steps", 12},
      {"time", 0.006},
      {"time_step", 5e-4},
      {"cells", 9 * 8 * 7},
      {"partitions", 2},
      {"frames_written", 3},
      {"frames_skipped", 0},
      {"bytes_written", 3 * std::filesystem::file_size("out/box/fields/fields_000000008.hdf")}};
  for (const auto& entry : expected.items()) EXPECT_EQ(got.at(entry.key()), entry.value()) << entry.key();
  for (const char* key : {"devices", "mcells_per_second", "setup_seconds", "stepping_seconds",
                          "stall_seconds", "drain_seconds", "version"}) {
    EXPECT_TRUE(got.contains(key)) << key;
  }
}

TEST_F(Commands, TheSavedCaseRunsAgainToTheSameResult) {
  write_file("box.toml", config::find_example("taylor_green").text);
  ASSERT_EQ(run({"--set", "parameters.N=8", "--set", "time.end=0.7"}).status, 0);
  ASSERT_EQ(slipstream({"run", "out/box/case.toml", "--out", "again"}).status, 0);
  EXPECT_THAT(read_file("out/box/case.toml"), HasSubstr("density = 1"));
  for (const char* file : {"case.toml", "monitor.csv", "fields.hdf.series"}) {
    EXPECT_EQ(read_file(io::Path("again") / file), read_file(io::Path("out/box") / file));
  }
}

TEST_F(Commands, ResultsAreReplacedOnlyOnRequestAndOtherFilesNever) {
  ASSERT_EQ(run().status, 0);
  write_file("out/box/fields/notes.hdf", "mine");
  const std::vector<std::string> before = list_files("out");
  const Reply refusal = run();
  EXPECT_EQ(refusal.status, 2);
  EXPECT_THAT(refusal.log, HasSubstr("--overwrite"));
  EXPECT_EQ(run({"--overwrite", "--set", "flow.viscosity=-1"}).status, 2);
  EXPECT_EQ(list_files("out"), before);

  EXPECT_EQ(run({"--overwrite", "--set", "io.mode=off"}).status, 0);
  EXPECT_THAT(list_files("out/box"), ElementsAre(".slipstream", "case.toml", "fields/notes.hdf",
                                                 "monitor.csv", "report.html", "summary.json", "view.py"));
}

TEST_F(Commands, TheUsersOwnCaseFileIsNotOverwritten) {
  std::filesystem::rename("box.toml", "case.toml");
  const Reply reply = slipstream({"run", "case.toml", "--out", ".", "--overwrite"});
  EXPECT_EQ(reply.status, 2);
  EXPECT_THAT(list_files("."), ElementsAre("case.toml"));
}

TEST_F(Commands, EachHasHelpWithAnExample) {
  EXPECT_THAT(slipstream({"--version"}).out, testing::MatchesRegex("slipstream [0-9]+[.][0-9]+[.][0-9]+\n"));
  for (const std::string command :
       {"run", "sweep", "scale", "check", "report", "bench", "devices", "example"}) {
    const Reply reply = slipstream({command, "--help"});
    EXPECT_EQ(reply.status, 0);
    EXPECT_THAT(reply.out, HasSubstr("Example: slipstream " + command));
  }
}

TEST_F(Commands, DivergenceIsStatus3) {
  const Reply reply = run({"--set", "flow.acceleration=[1000, 0, 0]", "--set", "time.steps=5000"});
  EXPECT_EQ(reply.status, 3);
  EXPECT_THAT(reply.log, HasSubstr("diverged"));
  EXPECT_EQ(summary()["status"], "diverged");
}

TEST_F(Commands, AFrameThatCannotBeWrittenIsStatus1WithItsPath) {
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  const rlimit small{10'000, limit.rlim_max};
  const auto handler = std::signal(SIGXFSZ, SIG_IGN);
  testing::internal::CaptureStderr();
  setrlimit(RLIMIT_FSIZE, &small);
  const Reply reply = run({"--quiet"});
  setrlimit(RLIMIT_FSIZE, &limit);
  std::signal(SIGXFSZ, handler);

  EXPECT_EQ(testing::internal::GetCapturedStderr(), "") << "HDF5 has added messages of its own";
  EXPECT_EQ(reply.status, 1);
  EXPECT_EQ(reply.log, "cannot write out/box/fields/fields_000000000.hdf: File too large\n");
  EXPECT_EQ(summary()["status"], "failed");
  EXPECT_THAT(list_files("out/box/fields"), testing::IsEmpty());
}

TEST_F(Commands, ASignalStopsCleanly) {
  auto reply = std::async(std::launch::async, [] { return run({"--set", "time.steps=1000000000"}); });
  while (!std::filesystem::exists("out/box/fields.hdf.series")) {
    ASSERT_EQ(reply.wait_for(std::chrono::milliseconds(1)), std::future_status::timeout);
  }
  kill(getpid(), SIGTERM);
  EXPECT_EQ(reply.get().status, 128 + SIGTERM);
  EXPECT_EQ(summary()["status"], "interrupted");
  EXPECT_EQ(json::parse(read_file("out/box/fields.hdf.series"))["files"].back()["time"], summary()["time"]);
}

// Labels: slow
TEST_F(Commands, EveryExampleIsListedAndStartsWithoutAWarning) {
  for (const config::Example& example : config::examples()) {
    const std::string name(example.name);
    EXPECT_THAT(slipstream({"example"}).out, HasSubstr(name));
    write_file("box.toml", slipstream({"example", name}).out);
    const Reply reply = run({"--set=time.steps=0", "--set=average={}", "--overwrite", "--quiet"});
    EXPECT_EQ(reply.status, 0) << name;
    // Some examples are coarse enough for a laptop, and say that they need more cells. Films have nothing to
    // show yet, no dye has been released, and the cooler says that it speeds its solids up.
    std::map<std::string, int> remarks{
        {"ahmed", 1}, {"cooler", 3}, {"cube", 2}, {"smoke", 1}, {"stirred_tank", 10}};
    EXPECT_EQ(summary()["warnings"].size(), remarks[name] + (summary()["status"] == "unconverged" ? 1 : 0))
        << reply.log;
  }
  EXPECT_THAT(slipstream({"example", "cavty"}).log, HasSubstr("did you mean \"cavity\"?"));
}

TEST_F(Commands, DevicesAlwaysListsTheCpu) {
  const Reply reply = slipstream({"devices"});
  EXPECT_EQ(reply.status, 0);
  EXPECT_THAT(reply.out, HasSubstr("CPU, "));
}

// Labels: slow
TEST_F(Commands, BenchReportsEachModeAndLeavesNoFrames) {
  const engine::Stopwatch stopwatch;
  const Reply reply = slipstream({"bench", "--json", "--shrink", "8", "--devices", "cpu"});
  const double elapsed = stopwatch.seconds();
  ASSERT_EQ(reply.status, 0) << reply.log;
  const json results = json::parse(reply.out);
  for (const char* name : {"box256", "box512", "cavity", "plane", "tunnel"})
    EXPECT_GT(results.at(name).at("share_of_limit"), 0);
  for (const char* mode : {"off", "sync", "async"})
    EXPECT_GT(results.at("output").at(mode).at("stepping_seconds"), 0);
  EXPECT_GT(results.at("heat").at("double").at("share_of_limit"), 0);
  EXPECT_GT(results.at("carried").at("tunnel").at("share_of_plain_flow"), 0);
  EXPECT_NEAR(results.at("carried").at("box").at("added_bytes_per_cell"), 13, 3);
  EXPECT_GT(results.at("disk").at("compression_ratio"), 1);
  // Each cost stands for a run of its own, and all of those runs fit into the command's time.
  std::set<double> seconds;
  for (const char* cost : {"guard_cost", "frames_cost", "defaults_draining_cost", "draining_cost"})
    seconds.insert((1 + results.at("watch").at(cost).get<double>()) *
                   results["watch"].at("stepping_seconds").get<double>());
  EXPECT_THAT(seconds, testing::AllOf(testing::SizeIs(4), testing::Each(testing::Gt(0))));
  EXPECT_LT(std::accumulate(seconds.begin(), seconds.end(), 0.0), elapsed);
  EXPECT_GT(results.at("small").at("microseconds_per_step").at("side_by_side"), 0);
  EXPECT_GT(results.at("seams").at("worst_step_over_median"), 0);
  EXPECT_GT(results.at("launches").at("microseconds_per_step").at("split"), 0);
  EXPECT_GT(results.at("overlap").at("delay_seconds"), 0);
  EXPECT_THAT(list_files("out"), testing::IsEmpty());
}

// Labels: slow
TEST(Benchmarks, AreRightOnAGridThatTheCpuWritesPastItsCaches) {
  EXPECT_LT(bench::measure(bench::periodic_box(3, 128, 60), {"cpu", 2}).error, 1);
}

TEST(Benchmarks, GiveNoSpeedForAWrongResult) {
  bench::Benchmark benchmark = bench::periodic_box(3, 32, 60);
  benchmark.exact = [exact = benchmark.exact](const Point& position) { return 1.05 * exact(position); };
  EXPECT_THAT([&] { bench::measure(benchmark, {}); },
              testing::ThrowsMessage<std::runtime_error>(HasSubstr("wrong result")));
}

}  // namespace
}  // namespace slipstream::tests
