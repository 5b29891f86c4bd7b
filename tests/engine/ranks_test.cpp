// Compares runs on several MPI ranks with runs in one process.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <csignal>

#include "sim/engine/devices/gpu_choice.hpp"
#include "tests/support/back_ends.hpp"
#include "tests/support/child.hpp"
#include "tests/support/folders.hpp"
#include "tests/support/random_cases.hpp"
#include "tests/support/runs.hpp"

namespace slipstream::tests {
namespace {

using testing::HasSubstr;

std::vector<char> values_of(const io::Path& file, const io::Series& series) {
  std::vector<char> values(series.bytes_of_all_boxes());
  std::span<std::byte> rest = std::as_writable_bytes(std::span(values));
  for (int box = 0; box < series.boxes(); ++box) {
    const io::Triple& points = series.box(box).points;
    for (const io::Field& field : series.fields) {
      io::read_block(file, series, field, {}, points, rest.data(), box);
      rest = rest.subspan(io::count_of(points) * field.components * series.bytes_of(field));
    }
  }
  return values;
}

int times_in_log(const std::string& words) {
  const std::string log = read_file("log");
  int count = 0;
  for (std::size_t at = log.find(words); at != std::string::npos; at = log.find(words, at + 1)) ++count;
  return count;
}

class Ranks : public OnEachBackEnd {
 protected:
  void SetUp() override {
    if (Child::launcher().empty()) GTEST_SKIP() << "this build has no MPI";
    OnEachBackEnd::SetUp();
    write_file("case.toml", endless_case());
  }

  static Overrides words(const std::string& folder, const Overrides& overrides,
                         const std::string& flag = "--resume") {
    Overrides result{"run",   "case.toml", flag,
                     "--out", folder,      "--partitions",
                     "2",     "--devices", GetParam() == BackEnd::gpu ? "auto" : "cpu"};
    for (const std::string& assignment : overrides) result.push_back("--set=" + assignment);
    return result;
  }

  static int launch(int ranks, const Overrides& overrides, const std::string& folder = "out") {
    return Child(words(folder, overrides), ranks).wait();
  }

  /// Compares each frame in the indexes of `folder` with the single-process run's frame of the same name, if
  /// there is one. Returns the number of frames compared.
  static int expect_frames_of_one_process(const Overrides& overrides, const std::string& folder = "out") {
    int frames = 0;
    const engine::RunSetup setup = read_case(read_file("case.toml"), overrides);
    for (const engine::Output& output : setup.input().outputs) {
      const io::Series& series = output.series;
      const io::Path index = io::Folder("", {}).index_file({series.name, series.format});
      const nlohmann::json files = read_json(folder / index).at("files");
      for (const nlohmann::json& entry : files) {
        const io::Path name = entry.at("name").get<std::string>();
        if (!std::filesystem::exists("one" / name)) continue;
        EXPECT_TRUE(series.format == io::Format::hdf
                        ? values_of(folder / name, series) == values_of("one" / name, series)
                        : read_file(folder / name) == read_file("one" / name))
            << name;
        ++frames;
      }
    }
    return frames;
  }

  static void expect_bits_of_one_process(const Overrides& overrides, int status = 0) {
    ASSERT_EQ(launch(0, overrides, "one"), status) << read_file("log");
    ASSERT_EQ(launch(3, overrides), status) << read_file("log");
    const nlohmann::json one = read_json("one/summary.json");
    const nlohmann::json joint = read_json("out/summary.json");
    EXPECT_EQ(joint["partitions"], 6);
    for (const char* key : {"status", "message", "steps", "frames_written"})
      EXPECT_EQ(joint[key], one[key]) << key;
    EXPECT_EQ(expect_frames_of_one_process(overrides), one["frames_written"]);
    EXPECT_EQ(read_file("out/monitor.csv"), read_file("one/monitor.csv"));
    EXPECT_EQ(times_in_log("Running on"), 1);
  }

 private:
  EmptyFolder folder_;
};
INSTANTIATE_TEST_SUITE_P(, Ranks, testing::Values(BackEnd::cpu, BackEnd::gpu),
                         testing::PrintToStringParamName());

// Labels: slow
TEST_P(Ranks, GiveTheBitsOfOneProcessInATunnel) {
  write_file("case.toml", stirred_tunnel({37, 29, 23}, 'x'));
  // The root rank owns no cells of the streams "far" and "end", and the middle rank owns none of "sparse".
  expect_bits_of_one_process(
      with(everything("velocity", "speed", 1.2),
           {"time.steps=80", "run.steps_per_pass=2", "output.far={ slice.x = 0.3, every_steps = 7 }",
            "output.end={ format = 'png', slice.x = 0.3, every_steps = 40 }",
            "output.sparse={ stride = 30, every_steps = 9 }"}));
}

// Labels: slow
TEST_P(Ranks, GiveThemWithHeatAndSmoke) {
  write_file("case.toml", stirred_tunnel({37, 29, 23}, 'x'));
  expect_bits_of_one_process(
      with(with(carrying(3), everything("temperature", "temperature", 304)),
           {"refine.a={ level = 1, min = [0.1, 0.08, 0.06], max = [0.2, 0.16, 0.14] }",
            "run.steps_per_pass=2", "body.car.wall_model=true", "body.car.temperature=310", "time.steps=12",
            "output.car={ surface = 'car', every_steps = 6 }"}));
}

// Labels: slow
TEST_P(Ranks, GiveThemWithMovingBodies) {
  write_file("case.toml", stirred_case({29, 28, 31}, "x"));
  expect_bits_of_one_process(
      with(with(in_motion(3), everything("velocity", "speed", 1.2)), {"time.steps=40"}));
}

// Labels: slow
TEST_P(Ranks, GiveThemWithRefinedBoxesAndResumeOnFewer) {
  write_file("case.toml", stirred_tunnel({37, 29, 23}, 'x'));
  const Overrides nested = with(
      everything("velocity", "speed", 1.2),
      {"refine.a={ level = 2, min = [0.08, 0.08, 0.15], max = [0.13, 0.12, 0.23] }", "run.steps_per_pass=2",
       "refine.b={ level = 1, min = [0.25, 0.2, 0.05], max = [0.32, 0.29, 0.1] }", "time.steps=12",
       "output.car={ surface = 'car', every_steps = 6 }"});
  expect_bits_of_one_process(nested);
  const Overrides longer = with(nested, {"time.steps=18"});
  ASSERT_EQ(launch(0, longer, "one"), 0) << read_file("log");
  ASSERT_EQ(launch(2, longer), 0) << read_file("log");
  EXPECT_EQ(read_file("out/monitor.csv"), read_file("one/monitor.csv"));
}

TEST_P(Ranks, GiveThemInAPeriodicPlaneWhoseFramesGoInParts) {
  write_file("case.toml", stirred_case({23, 41}, "x"));
  expect_bits_of_one_process({"io.memory=9000", "io.buffers=1"});
}

TEST_P(Ranks, TwoAreEachOthersNeighboursOnBothSidesAndTheSecondsWarningIsShown) {
  const Overrides overrides{"output.fields.region={ min = [0.12, 0, 0] }", "io.memory=20000"};
  ASSERT_EQ(launch(0, overrides, "one"), 0);
  ASSERT_EQ(launch(2, overrides), 0);
  EXPECT_EQ(times_in_log("memory is too short"), 1);
  EXPECT_EQ(expect_frames_of_one_process(overrides), 4);
}

TEST_P(Ranks, OfOneNodeSendHalosFromGpuToGpuUnlessThatFailsItsTest) {
  const Overrides overrides{"run.steps_per_pass=2"};
  ASSERT_EQ(launch(0, overrides, "one"), 0);
  const auto expect_direct_links = [&](int links, const Overrides& more) {
    std::filesystem::remove_all("out");
    ASSERT_EQ(launch(2, with(overrides, more)), 0) << read_file("log");
    EXPECT_EQ(read_json("out/summary.json")["halo_links_through_ipc"], links);
    EXPECT_EQ(expect_frames_of_one_process(overrides), 4);
  };
  expect_direct_links(GetParam() == BackEnd::gpu ? 4 : 0, {});
  if (GetParam() == BackEnd::cpu) return;
  expect_direct_links(0, {"run.halo_path=host"});
  // Only the program beside the virtual GPUs' tests reads this variable.
  if (Child::program().find("virtual_gpu") == std::string::npos) return;
  setenv("SLIPSTREAM_TEST_MACHINE", R"({"corrupt_bytes": [1, 999999]})", 1);
  expect_direct_links(0, {});
  unsetenv("SLIPSTREAM_TEST_MACHINE");
  EXPECT_GT(times_in_log("to the GPU of another rank deliver wrong data"), 0);
}

TEST(NodeDevices, AreSharedOutInOrder) {
  using testing::ElementsAre;
  EXPECT_THAT(engine::share_out({4, 5, 6, 7}, 1, 2), ElementsAre(6, 7));
  EXPECT_THAT(engine::share_out({4, 5}, 1, 4), ElementsAre(4));
  EXPECT_THAT(engine::share_out({4, 5}, 3, 4), ElementsAre(5));
}

// Labels: slow
TEST_P(Ranks, BecomeSteadyAtTheSameStep) {
  write_file("case.toml", warmed_case({12, 9}, ""));
  expect_bits_of_one_process({"boundary.x_min.signal=1", "boundary.y_min.signal=1", "time.steady=1e-2",
                              "time.steps=100000", "output.fields.every_steps=1000"});
  EXPECT_EQ(read_json("out/summary.json")["status"], "steady");
}

// Labels: slow
TEST_P(Ranks, StopForAGuardThatTripsOnTheLastRank) {
  expect_bits_of_one_process(
      {"initial.velocity=['x > 0.17 ? 1 : 0', 0, 0]", "boundary.y_max.velocity=[0, 0, 0]", "time.steps=1000",
       "output.fields.every_steps=100", "guard.top={ field = 'speed', max = 0.6, action = 'stop' }"},
      3);
  EXPECT_EQ(times_in_log("guard.top stopped the run"), 1);
}

TEST_P(Ranks, ACheckpointOfThreeResumesOnOneAndOnTwo) {
  write_file("case.toml", stirred_case({23, 29, 17}, "z"));
  const Overrides overrides =
      with(everything("velocity", "speed", 1), {"time.steps=80", "checkpoint.every_steps=20"});
  ASSERT_EQ(launch(0, overrides, "one"), 0);
  ASSERT_EQ(launch(3, with(overrides, {"time.steps=60"}), "three"), 0) << read_file("log");
  EXPECT_EQ(list_files("three/checkpoints").size(), 2 * 4);
  for (const int ranks : {0, 2}) {
    std::filesystem::remove_all("out");
    std::filesystem::copy("three", "out", std::filesystem::copy_options::recursive);
    std::filesystem::remove("out/summary.json");
    if (ranks == 2)
      std::filesystem::resize_file("out/checkpoints/checkpoint_000000060.h5.parts/rank_1_of_3.h5", 9000);
    ASSERT_EQ(launch(ranks, overrides), 0) << read_file("log");
    EXPECT_EQ(times_in_log("checkpoint_000000060.h5 is damaged"), ranks == 2 ? 1 : 0);
    EXPECT_EQ(read_json("out/summary.json")["resumed_from"], ranks == 2 ? 40 : 60);
    EXPECT_EQ(expect_frames_of_one_process(overrides), read_json("one/summary.json")["frames_written"]);
    EXPECT_EQ(read_file("out/monitor.csv"), read_file("one/monitor.csv"));
    EXPECT_EQ(read_json("out/summary.json")["means"], read_json("one/summary.json")["means"]);
  }
  ASSERT_EQ(slipstream(words("out", {"io.mode=off"}, "--overwrite")).status, 0);
  EXPECT_THAT(list_files("out"), testing::ElementsAre(".slipstream", "case.toml", "monitor.csv",
                                                      "report.html", "summary.json", "view.py"));
}

// Labels: slow
TEST_P(Ranks, ASignalToOneStopsAllAtOneStep) {
  Child running(words("out", {"time.steps=1000000000", "io.when_full=skip", "checkpoint.every_minutes=1e-3"}),
                3);
  running.wait_for("out/checkpoints");
  ASSERT_EQ(processes_here().size(), 3) << read_file("log");
  kill(processes_here().back(), SIGUSR1);
  EXPECT_EQ(running.wait(), 128 + SIGUSR1);
  const std::int64_t stop = read_json("out/summary.json")["steps"];
  const Overrides overrides{fmt::format("time.steps={}", stop + 5)};
  ASSERT_EQ(launch(0, overrides), 0);
  ASSERT_EQ(launch(0, overrides, "one"), 0);
  EXPECT_EQ(read_json("out/summary.json")["resumed_from"], stop);
  EXPECT_GT(expect_frames_of_one_process(overrides), 1);
}

// Labels: slow
TEST_P(Ranks, KillingOneLeavesNoProcessAndNoBrokenFrame) {
  const Overrides overrides{"output.fields.every_steps=1", "time.steps=1000000000"};
  for (const int victim : {0, 2}) {
    std::filesystem::remove_all("out");
    Child running(words("out", overrides), 3);
    running.wait_for("out/fields/fields_000000030.hdf");
    ASSERT_EQ(processes_here().size(), 3) << read_file("log");
    kill(processes_here()[victim], SIGKILL);
    EXPECT_NE(running.wait(), 0);
    EXPECT_THAT(processes_here(), testing::IsEmpty());
    const std::size_t listed = read_json("out/fields.hdf.series")["files"].size();
    ASSERT_EQ(
        slipstream(words("one", {overrides[0], fmt::format("time.steps={}", listed)}, "--overwrite")).status,
        0);
    EXPECT_EQ(expect_frames_of_one_process(overrides), listed);
  }
}

// Labels: slow
TEST_P(Ranks, AFailureOnOneEndsAllWithOneMessage) {
  Child running(words("out", {"time.steps=1000000000", "output.fields.every_steps=50"}), 3);
  running.wait_for("out/fields.hdf.series");
  const pid_t held = processes_here().at(0);
  kill(held, SIGSTOP);  // The other ranks cannot get far while this one is stopped.
  const std::int64_t step = io::Folder("out", {}).frames({"fields"}, ".parts").rbegin()->first + 500;
  const io::Path frame = io::Folder::frame_name({"fields"}, step);
  io::make_folder(fmt::format("out/{}.parts/rank_2_of_3.h5.part", frame.string()));
  kill(held, SIGCONT);
  EXPECT_EQ(running.wait(), 1);
  EXPECT_EQ(times_in_log("cannot write"), 1) << read_file("log");
  EXPECT_THAT(read_json("out/summary.json")["message"].get<std::string>(),
              HasSubstr("rank_2_of_3.h5: Is a directory (rank 2"));
  EXPECT_THAT(read_file("out/fields.hdf.series"), testing::Not(HasSubstr(frame.string())));
}

// Labels: slow
TEST_P(Ranks, BadInputIsReportedOnceAndNothingIsWritten) {
  EXPECT_EQ(launch(3, {"flow.viscocity=1"}), 2);
  EXPECT_EQ(times_in_log("unknown key"), 1) << read_file("log");
  EXPECT_EQ(launch(3, {"grid={ size = [5, 5, 5], spacing = 1 }"}), 2);
  EXPECT_EQ(times_in_log("too few for 6 partitions"), 1) << read_file("log");
  // A colon starts the launcher's next group of ranks, which gets a different case here.
  const Overrides other = with({":", "-n", "1", Child::program()}, words("out", {"run.seed=1"}));
  EXPECT_EQ(Child(with(words("out", {}), other), 1).wait(), 2);
  EXPECT_EQ(times_in_log("different cases"), 1) << read_file("log");
  EXPECT_EQ(Child({"bench"}, 2).wait(), 2);
  EXPECT_EQ(times_in_log("without mpirun"), 1);
  EXPECT_FALSE(std::filesystem::exists("out"));
}

}  // namespace
}  // namespace slipstream::tests
