// What happens to a run whose output folder is changed under it, or holds files with Slipstream's names.
#include <csignal>
#include <fstream>

#include "io/comm/communicator.hpp"
#include "tests/cluster/fixture.hpp"

namespace slipstream::tests {
namespace {

using testing::HasSubstr;
using testing::Not;

class OutputFolder : public OnCluster {
 protected:
  /// Holds an endless run after its third frame, lets `change` run in a shell, and then stops the run.
  static int run_with_change(const std::string& change) {
    Child running({"run", "case.toml", "--devices=cpu", "--out=out", "--set=time.steps=1000000000",
                   "--set=output={ fields.every_steps = 10 }"});
    running.wait_for("out/fields/fields_000000030.hdf").send(SIGSTOP);
    EXPECT_EQ(shell(change).status, 0);
    return running.send(SIGTERM).send(SIGCONT).wait();
  }

  static std::int64_t bytes_written() {
    std::ifstream counters("/proc/self/io");
    std::int64_t count = 0;
    for (std::string name; counters >> name >> count && name != "wchar:";) continue;
    return count;
  }
};

TEST_F(OutputFolder, DeletingItOrAPartOfItFailsTheRun) {
  for (const char* change : {"rm -r out", "rm -r out && mkdir out", "rm -r out/fields", "rm out/monitor.csv",
                             "sed -i 2d out/monitor.csv", ": >out/monitor.csv"}) {
    std::filesystem::remove_all("out");
    EXPECT_EQ(run_with_change(change), 1) << change;
    // The first to fail may be a file in the folder, or the sync of the folder itself.
    EXPECT_THAT(read_file("log"), testing::ContainsRegex("cannot write ([^ ]*/)?out[/:]")) << change;
  }
}

TEST_F(OutputFolder, DeletedFramesLeaveTheSeries) {
  EXPECT_EQ(run_with_change("rm out/fields/fields_000000010.hdf"), 128 + SIGTERM);
  EXPECT_THAT(read_file("log"), HasSubstr("1 frames of output.fields were deleted"));
  EXPECT_THAT(read_file("out/fields.hdf.series"), Not(HasSubstr("000000010.")));
}

TEST_F(OutputFolder, AFileWithTheNameOfAFolderIsRefusedBeforeTheRun) {
  for (const std::string name : {"checkpoints", "wake", "bodies"}) {
    std::filesystem::remove_all("out");
    write_file("out/" + name, "mine");
    const Reply reply = run("", "--set 'body.ball={ shape = \"sphere\", center = [6, 6, 6], radius = 4 }'");
    EXPECT_EQ(reply.status, 2);
    EXPECT_THAT(reply.out, HasSubstr("out/" + name + " is in the way"));
    EXPECT_THAT(list_files("out"), testing::ElementsAre(name));
  }
}

TEST_F(OutputFolder, NothingIsWrittenThroughALinkWithADraftsName) {
  write_file("precious", "mine");
  ASSERT_EQ(run("").status, 0);
  ASSERT_EQ(shell("cd out && ln -s ../precious monitor.csv.part && ln -s ../precious .slipstream.part && ln "
                  "../precious case.toml.part")
                .status,
            0);
  EXPECT_EQ(run("", "--overwrite").status, 0);
  EXPECT_EQ(read_file("precious"), "mine");
}

TEST_F(OutputFolder, TheNextRunRemovesTheDraftsOfAKilledOne) {
  for (const char* flag : {"--resume", "--overwrite --set io.mode=off"}) {
    ASSERT_EQ(run("", "--overwrite --trace --set 'checkpoint={}'").status, 0);
    std::filesystem::remove("out/summary.json");
    for (const char* draft : {"trace.json.part", "wake.hdf.series.part", "wake/wake_000000050.hdf.part",
                              "checkpoints/checkpoint_000000090.h5.parts/rank_1_of_2.h5.part"})
      write_file(io::Path("out") / draft, "half");
    ASSERT_EQ(run("", flag).status, 0);
    EXPECT_THAT(list_files("out"), testing::Each(Not(HasSubstr(".part")))) << flag;
  }
}

// Labels: slow
TEST_F(OutputFolder, AMonitorThatHasLostRowsIsNamedOnResume) {
  const std::vector<std::pair<std::string, std::string>> losses{
      {"true", ""},
      {"sed -i '6,$d' out/monitor.csv", "its rows after step 15"},
      {"sed -i 4d out/monitor.csv", "some of its rows"},
      {"rm out/monitor.csv", "all its rows"}};
  for (const auto& [change, loss] : losses) {
    ASSERT_EQ(run("", "--overwrite --set 'checkpoint={}'").status, 0);
    ASSERT_EQ(shell(change).status, 0);
    const Reply reply = run("", "--resume --set time.steps=50 --set monitor.every_steps=2");
    EXPECT_EQ(reply.status, 0);
    EXPECT_EQ(reply.out.find("monitor.csv has lost " + loss) != std::string::npos, !loss.empty())
        << reply.out;
  }
}

TEST_F(OutputFolder, AFinishedRunWhoseMonitorHasLostRowsIsNamedOnResume) {
  ASSERT_EQ(run("").status, 0);
  EXPECT_THAT(run("", "--resume").out, Not(HasSubstr("lost")));
  ASSERT_EQ(shell("sed -i '$d' out/monitor.csv").status, 0);
  EXPECT_THAT(run("", "--resume").out, HasSubstr("monitor.csv has lost its last rows"));
}

// Labels: slow
TEST_F(OutputFolder, DoctorLeavesNoFramesAfterASignalOrAKill) {
  const io::Path frames = "out/slipstream-doctor-" + io::Communicator::alone().place().node + "/frames_0";
  EXPECT_EQ(Child({"doctor", "--devices=cpu"}).wait_for(frames).send(SIGTERM).wait(), 128 + SIGTERM);
  EXPECT_FALSE(std::filesystem::exists("out"));
  EXPECT_EQ(Child({"doctor", "--devices=cpu"}).wait_for(frames).send(SIGKILL).wait(), -SIGKILL);
  Child({"doctor", "--devices=cpu"}).wait();
  EXPECT_TRUE(std::filesystem::is_empty("out"));
}

// Labels: slow
TEST_F(OutputFolder, TheIndexOfManySmallFramesCostsLessThanTheFrames) {
  const std::int64_t before = bytes_written();
  ASSERT_EQ(
      slipstream({"run", "case.toml", "--devices=cpu", "--out=out", "--set=grid.size=[8, 8, 8]",
                  "--set=time.steps=1500", "--set=io.mode=sync", "--set=output={ fields.every_steps = 1 }"})
          .status,
      0);
  EXPECT_EQ(read_json("out/fields.hdf.series")["files"].size(), 1501);
  EXPECT_LT(bytes_written() - before, 2 * read_json("out/summary.json")["bytes_written"].get<std::int64_t>());
}

TEST_F(OutputFolder, ManyStreamsShareTheirThreads) {
  constexpr int streams = 200;
  std::vector<std::string> words{
      "run", "case.toml", "--devices=cpu", "--out=out", "--set=time.steps=1000000000", "--set=output={}"};
  for (int stream = 0; stream < streams; ++stream)
    words.push_back(fmt::format("--set=output.s{}={{ slice.x = 1, every_steps = 1000000 }}", stream));
  Child running(words);
  running.wait_for(fmt::format("out/s{}.hdf.series", streams - 1));
  const std::filesystem::directory_iterator threads(fmt::format("/proc/{}/task", processes_here().at(0)));
  EXPECT_LT(std::distance(threads, {}), streams + 3 * sysconf(_SC_NPROCESSORS_ONLN));
}

}  // namespace
}  // namespace slipstream::tests
