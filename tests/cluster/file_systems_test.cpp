// Runs on file systems that cache names, lack locks, or report a failed write only when the file is closed.
#include <csignal>

#include "tests/cluster/fixture.hpp"
#include "tests/support/doctor.hpp"

namespace slipstream::tests {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

/// Each of two ranks works in its own view of the test's folder. A view caches names for 30 s, as NFS does.
class CachedNames : public OnClusterWithMpi {
 protected:
  void SetUp() override {
    OnClusterWithMpi::SetUp();
    if (IsSkipped()) return;
    const Reply mounted = shell(R"(mkdir server && cp case.toml server && for n in 0 1; do mkdir node$n &&
bindfs --no-allow-other --multithreaded -o negative_timeout=30,entry_timeout=30,attr_timeout=30 server node$n || exit; done)");
    if (mounted.status != 0) GTEST_SKIP() << "it needs bindfs and FUSE: " << mounted.out;
  }

  void TearDown() override { shell("for n in 0 1; do fusermount -uz node$n || umount -l node$n; done"); }

  static std::string on_two_nodes() {
    return Child::launch_line(2) + R"(sh -c 'cd node${OMPI_COMM_WORLD_RANK:-$PMI_RANK} && exec "$0" "$@"')";
  }

  static void expect_run(const std::string& flags, int frames) {
    const Reply reply = run(on_two_nodes(), flags);
    ASSERT_EQ(reply.status, 0) << flags << '\n' << reply.out;
    EXPECT_EQ(read_json("server/out/wake.hdf.series")["files"].size(), frames);
  }
};

TEST_F(CachedNames, AStreamOfWhichTheFirstRankHasNoShareIsWritten) {
  expect_run("", 5);
}

// Labels: slow
TEST_F(CachedNames, ARunCanBeOverwritten) {
  ASSERT_EQ(
      shell(command("cd server && " + Child::launch_line(2), "run case.toml --devices cpu --out out")).status,
      0);
  expect_run("--overwrite", 5);
  expect_run("--overwrite --set time.steps=20", 3);
}

// Labels: slow
TEST_F(CachedNames, OneScriptStartsARunAndResumesIt) {
  const std::string flags = "--resume --set checkpoint.every_steps=20 --set time.steps=";
  expect_run(flags + "40", 5);
  // This is what a kill leaves: frames that are later than the last checkpoint.
  ASSERT_EQ(shell("cd node0/out && rm -r summary.json checkpoints/*40*").status, 0);
  expect_run(flags + "60", 7);
  EXPECT_EQ(read_json("server/out/summary.json")["resumed_from"], 20);
}

TEST_F(CachedNames, AFolderThatANodeHasLookedForIsFound) {
  ASSERT_FALSE(std::filesystem::exists("node1/out"));
  expect_run("", 5);
}

// Labels: slow
TEST_F(CachedNames, AScalingStudyRuns) {
  const Reply reply = shell(command(on_two_nodes(), "scale case.toml --devices cpu --repeats 1"));
  EXPECT_EQ(reply.status, 0) << reply.out;
}

// Labels: slow
TEST_F(CachedNames, DoctorFindsThatTheLocksAreLocal) {
  const Reply reply = shell(command(on_two_nodes(), "doctor --json --devices cpu"));
  const DoctorReport report{reply.status, reply.out};
  EXPECT_THAT(report.check("folder_visibility"), StartsWith("ok"));
  EXPECT_THAT(report.check("folder_locking"), testing::AllOf(StartsWith("failed"), HasSubstr("rank 1")));
}

using FileSystems = OnCluster;
using FileSystemsWithMpi = OnClusterWithMpi;

// Labels: slow
TEST_F(FileSystemsWithMpi, AFolderThatIsNotSharedIsNamed) {
  const std::string lead =
      Child::launch_line(2) + R"(sh -c 'cd $(mktemp -d ./XXXXXX) && cp ../case.toml . && exec "$0" "$@"')";
  const Reply reply = run(lead);
  EXPECT_EQ(reply.status, 2);
  EXPECT_THAT(reply.out, HasSubstr("a folder that all nodes share"));
  const Reply doctor = shell(command(lead, "doctor --json --devices cpu"));
  EXPECT_EQ(doctor.status, 1);
  EXPECT_THAT((DoctorReport{1, doctor.out}.check("folder_visibility")),
              StartsWith("failed: this rank does not see"));
}

TEST_F(FileSystems, ASecondRunIsKeptOutWhereFlockHoldsOnlyWithinANode) {
  Child first(
      {"run", "case.toml", "--devices=cpu", "--out=out", "--set=time.steps=1000000000", "--set=io.mode=off"});
  first.wait_for("out/monitor.csv");
  const Reply second = run(with_fault("FAULT_LOCAL_FLOCK=1"), "--overwrite");
  EXPECT_EQ(second.status, 2);
  EXPECT_THAT(second.out, HasSubstr("in use by another run"));
}

// Labels: slow
TEST_F(FileSystemsWithMpi, ARunAndItsResumeWorkWithoutLocks) {
  ASSERT_EQ(run("", "--set time.steps=60").status, 0);
  const std::string rows = read_file("out/monitor.csv");
  for (const int code : {ENOLCK, EOPNOTSUPP, 524}) {
    for (const std::string& launcher : {std::string(), Child::launch_line(2)}) {
      const std::string lead = launcher + with_fault(fmt::format("FAULT_LOCKS={}", code));
      const Reply first = run(lead, "--overwrite --set 'checkpoint={}'");
      ASSERT_EQ(first.status, 0) << first.out;
      const Reply second = run(lead, "--resume --set time.steps=60");
      ASSERT_EQ(second.status, 0) << second.out;
      EXPECT_EQ(read_file("out/monitor.csv"), rows);
    }
  }
}

TEST_F(FileSystems, AnErrorAtCloseFailsTheRunAndPublishesNoEmptyFile) {
  for (const std::string file :
       {".series", "summary.json", "case.toml", "monitor.csv.", "trace.json", ".hdf.part", ".h5"}) {
    std::filesystem::remove_all("out");
    const Reply reply = run(with_fault("FAULT_CLOSE=" + file), "--trace --set 'checkpoint={}'");
    EXPECT_EQ(reply.status, 1) << file;
    EXPECT_THAT(reply.out, testing::ContainsRegex("cannot write out/.*quota")) << file;
    for (const auto& [name, bytes] : read_folder("out")) EXPECT_NE(bytes, "") << name;
  }
}

// Labels: slow
TEST_F(FileSystems, DoctorNamesMissingLocksAndAFullDisk) {
  for (const auto& [fault, check] :
       {std::pair{"FAULT_LOCKS=37", "folder_locking"}, {"FAULT_CLOSE=.hdf", "folder_speed"}}) {
    const Reply reply = shell(command(with_fault(fault), "doctor --json --devices cpu"));
    EXPECT_EQ(reply.status, 1);
    EXPECT_THAT((DoctorReport{1, reply.out}.check(check)), StartsWith("failed")) << reply.out;
  }
}

}  // namespace
}  // namespace slipstream::tests
