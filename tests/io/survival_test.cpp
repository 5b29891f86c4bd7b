// Tests that no results are lost when the real program is killed, is interrupted, runs out of disk space or
// finds a damaged checkpoint.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include <csignal>
#include <random>
#include <thread>

#include "io/hdf5/handle.hpp"
#include "sim/engine/stopwatch.hpp"
#include "tests/support/child.hpp"
#include "tests/support/folders.hpp"
#include "tests/support/runs.hpp"
#include "tests/support/same_frame.hpp"

namespace slipstream::tests {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Words = std::vector<std::string>;

Words resuming(const std::string& folder, const Overrides& overrides, int partitions) {
  Words words{"run",       "case.toml",    "--resume",
              "--devices", "cpu",          "--out",
              folder,      "--partitions", std::to_string(partitions)};
  for (const std::string& assignment : overrides) words.push_back("--set=" + assignment);
  return words;
}

struct Process : Child {
  Process(const std::string& folder, const Overrides& overrides, int partitions = 1)
      : Child(resuming(folder, overrides, partitions)) {}
};

const std::string endless = "time.steps=1000000000";

class Survival : public InEmptyFolder {
 protected:
  Survival() {
    write_file("case.toml", endless_case() + R"toml([body.block]
shape = "box"
min = [0.02, 0.03, 0.02]
max = [0.081, 0.093, 0.07]
[output.means]
fields = ["mean_velocity", "rms_velocity"]
keep_bits = 12
every_steps = 13
[output.short]
tolerance = { velocity = 0.01, pressure = 0.01 }
every_steps = 13
[output.film]
format = "png"
isosurface = { field = "speed", value = 0.3 }
camera.size = [128, 128]
range = [0, 1]
every_steps = 26
[output.view]
format = "png"
fields = ["velocity_x"]
slice.z = 0.05
stride = 4
range = [-1, 1]
every_steps = 52
)toml");
  }

  static int run(const std::string& folder, const Overrides& overrides) {
    return Process(folder, overrides).wait();
  }
  static std::int64_t steps_done() { return read_json("out/summary.json")["steps"]; }

  /// Checks that each frame listed in an index is the same as that of the uninterrupted run. Returns
  /// the number of frames.
  static int count_whole_frames() {
    int frames = 0;
    for (const char* index : {"out/fields.hdf.series", "out/means.hdf.series", "out/short.hdf.series",
                              "out/film.png.series", "out/view.png.series"}) {
      if (!std::filesystem::exists(index)) continue;
      const nlohmann::json files = read_json(index).at("files");
      for (const nlohmann::json& entry : files) {
        const std::string name = entry.at("name");
        EXPECT_TRUE(same_frame("out/" + name, "whole/" + name)) << name;
        ++frames;
      }
    }
    return frames;
  }
};

// Labels: slow
TEST_F(Survival, AHundredKillsLoseNothing) {
  const Overrides overrides{"time.steps=60", "time.steady=1e-9", "checkpoint.every_steps=11"};
  Process whole("whole", overrides);
  whole.wait_for("whole");
  const engine::Stopwatch stopwatch;
  ASSERT_EQ(whole.wait(), 0);
  std::uniform_real_distribution<double> moment(0, stopwatch.seconds());
  std::mt19937 random(1);
  int frames = 0;
  for (int kills = 0; kills < 100 && !HasFailure();) {
    std::filesystem::remove_all("out");
    // A run that resumes after a kill may itself be killed.
    for (int round = 0; round <= kills % 2; ++round) {
      std::filesystem::remove("out/.slipstream.lock");
      Process victim("out", overrides, 1 + kills % 3);
      victim.wait_for("out/.slipstream.lock");
      std::this_thread::sleep_for(std::chrono::duration<double>(moment(random)));
      kills += victim.send(SIGKILL).wait() == -SIGKILL ? 1 : 0;
      frames += count_whole_frames();
    }
    ASSERT_EQ(run("out", overrides), 0) << read_file("log");
    // A run that is killed after writing its summary leaves these lock files behind.
    for (const char* lock : {"out/.slipstream.lock", "out/.slipstream.lock2"}) std::filesystem::remove(lock);
    EXPECT_TRUE(same_results("whole", "out"));
  }
  EXPECT_GT(frames, 100);
}

TEST_F(Survival, EachSignalLeavesACheckpointUnasked) {
  std::vector<std::int64_t> stops;
  for (const int signal : {SIGINT, SIGTERM, SIGUSR1}) {
    const io::Path frame = io::Folder::frame_name({"fields"}, stops.empty() ? 0 : stops.back() / 8 * 8 + 8);
    EXPECT_EQ(Process("out", {endless}, 2).wait_for("out" / frame).send(signal).wait(), 128 + signal);
    EXPECT_EQ(read_json("out/summary.json")["status"], "interrupted");
    stops.push_back(steps_done());
    EXPECT_TRUE(std::filesystem::exists(io::Folder("out", {}).checkpoint_file(stops.back())));
  }
  const std::string end = fmt::format("time.steps={}", stops.back() + 20);
  ASSERT_EQ(run("out", {end}), 0);
  ASSERT_EQ(run("whole", {end}), 0);
  EXPECT_TRUE(same_results("whole", "out", stops));
}

TEST_F(Survival, ASecondInterruptDoesNotWaitForTheDisk) {
  Process stuck("out", {endless, "io.mode=off"});
  stuck.wait_for("out/monitor.csv");
  ASSERT_EQ(mkfifo("out/summary.json.part", 0666), 0);  // Writing to this FIFO blocks for ever.
  stuck.send(SIGINT).wait_for("out/checkpoints");
  // Without this pause, the second signal would be taken for a duplicate of the first.
  std::this_thread::sleep_for(std::chrono::milliseconds(150));
  EXPECT_EQ(stuck.send(SIGINT).wait(), -SIGINT);
}

TEST_F(Survival, TheWallTimeEndsARunWithACheckpointAndStatus0) {
  ASSERT_EQ(run("out", {endless, "run.max_minutes=1e-9"}), 0);
  EXPECT_EQ(read_json("out/summary.json")["status"], "interrupted");
  const std::int64_t first = steps_done();
  ASSERT_EQ(run("out", {endless, "run.max_minutes=1e-9"}), 0);
  EXPECT_EQ(read_json("out/summary.json")["resumed_from"], first);
  EXPECT_GT(steps_done(), first);
}

TEST_F(Survival, CheckpointsAlsoComeByTheClock) {
  Process running("out", {endless, "io.mode=off", "checkpoint.every_minutes=1e-4"});
  while (io::Folder("out", {}).checkpoints().size() < 2)
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  running.send(SIGKILL).wait();
  const std::int64_t newest = io::Folder("out", {}).checkpoints().rbegin()->first;
  ASSERT_EQ(run("out", {fmt::format("time.steps={}", newest + 1)}), 0);
  EXPECT_EQ(read_json("out/summary.json")["resumed_from"], newest);
}

// Labels: slow
TEST_F(Survival, AFullDiskKeepsWhatWasWritten) {
  ASSERT_EQ(run("whole", {"time.steps=104"}), 0);
  ASSERT_EQ(run("out", {"time.steps=104", "checkpoint={}"}), 0);
  const Files checkpoints = read_folder("out/checkpoints");
  ASSERT_EQ(run("whole", {"time.steps=300"}), 0);
  // Each file size limit makes a different kind of file fail first.
  for (const auto& [bytes, file] : {std::pair{200'000, "out/checkpoints/checkpoint_000000120.h5"},
                                    {60'000, "out/fields/fields_000000112.hdf"},
                                    {20'000, "cannot write out/"}}) {
    rlimit limit{};
    getrlimit(RLIMIT_FSIZE, &limit);
    const rlimit small{static_cast<rlim_t>(bytes), limit.rlim_max};
    setrlimit(RLIMIT_FSIZE, &small);
    // A checkpoint that comes soon after a frame might fail before that frame does.
    Process starved("out",
                    {"time.steps=300", bytes > 60'000 ? "checkpoint.every_steps=20" : "checkpoint={}"});
    setrlimit(RLIMIT_FSIZE, &limit);
    EXPECT_EQ(starved.wait(), 1);
    EXPECT_THAT(read_file("log"), HasSubstr(file));
    EXPECT_TRUE(read_folder("out/checkpoints") == checkpoints);
    EXPECT_GE(count_whole_frames(), 23);
  }
  ASSERT_EQ(run("out", {"time.steps=300"}), 0);
  EXPECT_TRUE(same_results("whole", "out", {104}));
}

TEST_F(Survival, AFolderThatCannotBeMadeIsNamed) {
  write_file("file", "mine");
  EXPECT_EQ(run("file/out", {}), 1);
  EXPECT_THAT(read_file("log"), HasSubstr("cannot write file/out"));
}

TEST_F(Survival, ADamagedCheckpointIsNamedAndTheOneBeforeIsUsed) {
  const Overrides overrides{"time.steps=60", "checkpoint.every_steps=20"};
  ASSERT_EQ(run("whole", overrides), 0);
  const std::string newest = "checkpoints/checkpoint_000000060.h5";
  const std::string good = read_file("whole/" + newest);
  const auto flipped = [&](std::size_t at) {
    std::string bytes = good;
    bytes[at] ^= 4;
    return bytes;
  };
  for (const std::string& bad : {std::string(), good.substr(0, good.size() - 1), flipped(30),
                                 flipped(good.size() / 2), flipped(good.find("\"steady_step\""))}) {
    std::filesystem::remove_all("out");
    std::filesystem::copy("whole", "out", std::filesystem::copy_options::recursive);
    std::filesystem::remove("out/summary.json");
    write_file("out/" + newest, bad);
    ASSERT_EQ(run("out", overrides), 0);
    EXPECT_THAT(read_file("log"), HasSubstr(newest + " is damaged"));
    EXPECT_EQ(read_json("out/summary.json")["resumed_from"], 40);
    EXPECT_TRUE(same_results("whole", "out"));
  }
  for (const auto& [step, file] : io::Folder("out", {}).checkpoints()) write_file(file, "");
  const Files before = read_folder("out");
  EXPECT_EQ(run("out", {"time.steps=80"}), 2);
  EXPECT_TRUE(read_folder("out") == before);
}

TEST_F(Survival, ACheckpointThatAnotherProgramHoldsIsNotCalledDamaged) {
  ASSERT_EQ(run("out", {"checkpoint.every_steps=20"}), 0);
  const io::hdf5::Handle file(H5Fopen("out/checkpoints/checkpoint_000000024.h5", H5F_ACC_RDWR, H5P_DEFAULT));
  EXPECT_EQ(run("out", {"time.steps=80"}), 1);
  EXPECT_THAT(read_file("log"), HasSubstr("cannot read out/checkpoints/checkpoint_000000024.h5"));
}

TEST_F(Survival, ALogThatIsCutOffDoesNotKillTheRun) {
  EXPECT_EQ(Process("out", {endless}).wait_for("out/fields").send(SIGPIPE).send(SIGTERM).wait(),
            128 + SIGTERM);
}

TEST_F(Survival, ACheckpointOfALaterVersionIsLeftAlone) {
  using io::hdf5::Handle;
  ASSERT_EQ(run("out", {"checkpoint.every_steps=20"}), 0);
  {
    const Handle file(H5Fopen("out/checkpoints/checkpoint_000000024.h5", H5F_ACC_RDWR, H5P_DEFAULT));
    const int version = 99;
    H5Awrite(Handle(H5Aopen(file.id(), "format_version", H5P_DEFAULT)).id(), H5T_NATIVE_INT, &version);
  }
  EXPECT_EQ(run("out", {"time.steps=80"}), 2);
  EXPECT_THAT(read_file("log"), HasSubstr("has format version 99"));
}

TEST_F(Survival, ADivergedStateNeverReplacesAGoodCheckpoint) {
  ASSERT_EQ(run("out", {"time.steps=100000", "flow.acceleration=[100, 0, 0]",
                        "checkpoint={ every_steps = 1, keep = 1 }", "io.mode=off"}),
            3);
  const std::string message = read_json("out/summary.json")["message"];
  const std::int64_t bad_step = std::stoll(message.substr(message.find("step ") + 5));
  EXPECT_THAT(list_files("out/checkpoints"), ElementsAre(fmt::format("checkpoint_{:09}.h5", bad_step - 1)));
}

TEST_F(Survival, TwoRunsCannotShareAFolder) {
  Process first("out", {endless, "io.mode=off"});
  first.wait_for("out/monitor.csv");
  for (const char* flag : {"--resume", "--overwrite", "--quiet"}) {
    const Reply second = slipstream({"run", "case.toml", "--out", "./out/", flag});
    EXPECT_EQ(second.status, 2);
    EXPECT_THAT(second.log, HasSubstr("in use by another run"));
  }
  EXPECT_EQ(first.send(SIGTERM).wait(), 128 + SIGTERM);
}

}  // namespace
}  // namespace slipstream::tests
