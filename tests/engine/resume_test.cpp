// Compares resumed runs with uninterrupted ones, and tests what --resume refuses.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "io/hdf5/checkpoint_file.hpp"
#include "tests/support/back_ends.hpp"
#include "tests/support/folders.hpp"
#include "tests/support/meshes.hpp"
#include "tests/support/random_cases.hpp"

namespace slipstream::tests {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using Flags = std::vector<std::string>;

Reply run_into(const std::string& folder, const Overrides& overrides, Flags flags = {}) {
  if (std::ranges::count(flags, "--devices") == 0) flags.insert(flags.end(), {"--devices", "cpu"});
  flags.insert(flags.begin(), {"run", "case.toml", "--out", folder, "--quiet"});
  for (const std::string& assignment : overrides) flags.push_back("--set=" + assignment);
  return slipstream(flags);
}

class Resumed : public OnEachBackEnd {
 protected:
  static void expect_success(const std::string& folder, const Overrides& overrides, int partitions) {
    const Reply reply = run_into(folder, overrides,
                                 {"--resume", "--devices", device_list(GetParam(), partitions),
                                  "--partitions", std::to_string(partitions)});
    ASSERT_EQ(reply.status, 0) << reply.log;
  }

  static void expect_seamless(const std::string& text, const Overrides& overrides) {
    write_file("case.toml", text);
    expect_success("whole", with(overrides, {"time.steps=200"}), 1);
    expect_success("parts", with(overrides, {"time.steps=101"}), 3);
    expect_success("parts", with(overrides, {"time.steps=200"}), 8);
    EXPECT_EQ(read_json("parts/summary.json")["resumed_from"], 101);
    EXPECT_GT(read_json("parts/summary.json")["means"]["lid.amended"]["mean"], 0);
    EXPECT_TRUE(same_results("whole", "parts", {101}));
  }

 private:
  EmptyFolder folder_;
};
INSTANTIATE_TEST_SUITE_P(, Resumed, testing::Values(BackEnd::cpu, BackEnd::gpu),
                         testing::PrintToStringParamName());

// Labels: slow
TEST_P(Resumed, ATunnelHasTheBitsOfAnUnbrokenRun) {
  expect_seamless(
      stirred_tunnel({37, 29, 23}, 'x'),
      with(everything("velocity", "speed", 1.2),
           {"output.car={ surface = 'car', fields = ['pressure', 'mean_wall_shear'], every_steps = 60 }",
            "section.cut.slice.y=0.1"}));
}

// Labels: slow
TEST_P(Resumed, SoHasARunWithRefinedBoxes) {
  expect_seamless(
      stirred_tunnel({37, 29, 23}, 'x'),
      with(everything("velocity", "speed", 0.9),
           {"refine.a={ level = 1, min = [0.06, 0.05, 0.12], max = [0.2, 0.13, 0.23] }",
            "run.steps_per_pass=2",
            "output.car={ surface = 'car', fields = ['pressure', 'mean_wall_shear'], every_steps = 60 }"}));
}

// Labels: slow
TEST_P(Resumed, SoHasAFlowThatCarriesHeatAndSmoke) {
  expect_seamless(
      stirred_tunnel({37, 29, 23}, 'x'),
      with(with(carrying(3), everything("temperature", "temperature", 304)),
           {"run.steps_per_pass=2", "body.ball.temperature=310", "body.car.wall_model=true",
            "body.car.heat_flux=50",
            "output.car={ surface = 'car', fields = ['temperature', 'mean_heat_flux'], every_steps = 60 }"}));
}

// Labels: slow
TEST_P(Resumed, SoHasAFlowWithMovingBodies) {
  expect_seamless(stirred_case({29, 28, 31}, "x"), with(in_motion(3), everything("velocity", "speed", 1.2)));
}

// Labels: serial
TEST_P(Resumed, SoHasAPlaneInDoublePrecision) {
  expect_seamless(stirred_case({31, 17}, "y"),
                  with(everything("velocity", "speed", 1), {"run.precision=double"}));
}

// Labels: slow
TEST_P(Resumed, SoHasHeat) {
  expect_seamless(warmed_bodies({23, 29, 17}, "z", false), everything("temperature", "temperature", 315));
}

// Labels: slow
TEST_P(Resumed, SoHasARunFromACheckpointThatWasTakenWhileStepping) {
  write_file("case.toml", stirred_tunnel({23, 29, 37}, 'z'));
  const Overrides overrides = with(everything("velocity", "speed", 1.2),
                                   {"time.steps=130", "checkpoint={ every_steps = 15, keep = 3 }"});
  expect_success("whole", overrides, 3);
  EXPECT_THAT(list_files("whole/checkpoints"),
              ElementsAre("checkpoint_000000105.h5", "checkpoint_000000120.h5", "checkpoint_000000130.h5"));
  std::filesystem::copy("whole", "parts", std::filesystem::copy_options::recursive);
  for (const char* file :
       {"summary.json", "checkpoints/checkpoint_000000130.h5", "checkpoints/checkpoint_000000120.h5"})
    std::filesystem::remove(io::Path("parts") / file);
  expect_success("parts", overrides, 1);
  EXPECT_EQ(read_json("parts/summary.json")["resumed_from"], 105);
  EXPECT_TRUE(same_results("whole", "parts"));
}

TEST_P(Resumed, ARunThatHasBecomeSteadyStillStopsAtTheSameStep) {
  write_file("case.toml", warmed_case({12, 9}, ""));
  const Overrides overrides{"boundary.x_min.signal=1", "boundary.y_min.signal=1", "time.steady=1e-2",
                            "checkpoint={}", "output.fields.every_steps=1000"};
  expect_success("whole", with(overrides, {"time.steps=100000"}), 1);
  const std::int64_t end = read_json("whole/summary.json")["steps"];
  ASSERT_EQ(read_json("whole/summary.json")["status"], "steady");
  for (const std::int64_t steps : {end / 2 + 1, end - 7, std::int64_t{100000}}) {
    std::filesystem::remove("parts/summary.json");  // A killed run leaves no summary.
    expect_success("parts", with(overrides, {fmt::format("time.steps={}", steps)}), 2);
  }
  EXPECT_TRUE(same_results("whole", "parts", {end / 2 + 1, end - 7}));
}

// Labels: slow
TEST_P(Resumed, ACheckpointGoesOnOnTheCpu) {
  write_file("case.toml", stirred_tunnel({37, 29, 23}, 'x'));
  const Overrides overrides{"checkpoint={}", "run.precision=double", "average={}"};
  expect_success("parts", with(overrides, {"time.steps=31"}), 2);
  ASSERT_EQ(run_into("parts", with(overrides, {"time.steps=60"}), {"--resume"}).status, 0);
  ASSERT_EQ(run_into("whole", with(overrides, {"time.steps=60"})).status, 0);
  EXPECT_EQ(read_json("parts/summary.json")["resumed_from"], 31);
  EXPECT_THAT(
      io::read_last_row("parts/monitor.csv").row.values,
      testing::Pointwise(testing::DoubleNear(1e-9), io::read_last_row("whole/monitor.csv").row.values));
}

class Resume : public InEmptyFolder {
 protected:
  Resume() {
    write_file("part.stl", ascii_stl(box_mesh({0.02, 0.02, 0.02}, {0.05, 0.06, 0.05})));
    write_file("case.toml", stirred_case({9, 8, 7}, "y") + "[body.part]\nfile = 'part.stl'\n[checkpoint]\n");
  }

  static Reply resume(const Overrides& overrides = {}) { return run_into("out", overrides, {"--resume"}); }
};

TEST_F(Resume, RepeatsTheResultsOfAFinishedRun) {
  const Overrides column{"monitor.columns.answer='6 * 7'"};
  ASSERT_THAT(resume(column).out, HasSubstr("answer"));
  EXPECT_THAT(resume(column).out, testing::ContainsRegex("nothing to resume.*answer +42"));
}

TEST_F(Resume, LeavesAFinishedRunUntouched) {
  ASSERT_EQ(resume().status, 0);
  const Files before = read_folder("out");
  const auto written = std::filesystem::last_write_time("out");
  const Reply reply = resume({"output.fields.every_steps=3"});
  EXPECT_EQ(reply.status, 0);
  EXPECT_THAT(reply.out, HasSubstr("nothing to resume"));
  EXPECT_TRUE(read_folder("out") == before);
  EXPECT_TRUE(std::filesystem::last_write_time("out") == written);
}

// Labels: serial
TEST_F(Resume, NamesAChangeAndTouchesNothing) {
  ASSERT_EQ(resume().status, 0);
  const Files before = read_folder("out");
  const std::vector<std::pair<std::string, std::string>> changes{
      {"flow.viscosity=2e-3", "flow.viscosity was 0.001, and is now 0.002"},
      {"grid.cells=[90, 80, 70]", "grid.cells was 9 x 8 x 7, and is now 90 x 80 x 70"},
      {"grid.origin=[0, 0.01, 0]", "grid.origin"},
      {"time.step=1e-4", "time.step was"},
      {"run.precision=double", "run.precision was single"},
      {"boundary.y_min.type=slip", "boundary.y_min.type was wall, and is now slip"},
      {"boundary.y_max.signal='1 + t'", "boundary.y_max.signal = 1+t is new"},
      {"body.part.translate=[0.01, 0, 0]", "body.part.translate[0]"},
      {"body={}", "is gone"},
      {"average={}", "has no averages; set it to 0.012 or later"}};
  for (const auto& [change, words] : changes) {
    const Reply reply = resume({"time.steps=50", change});
    EXPECT_EQ(reply.status, 2) << change;
    EXPECT_THAT(reply.log, HasSubstr(words));
  }
  write_file("part.stl", ascii_stl(box_mesh({0.02, 0.02, 0.02}, {0.05, 0.06, 0.051})));
  EXPECT_THAT(resume({"time.steps=50"}).log, HasSubstr("body.part.file was a mesh"));
  EXPECT_TRUE(read_folder("out") == before);
}

TEST_F(Resume, TakesTheSameCaseWrittenInAnotherWay) {
  ASSERT_EQ(resume().status, 0);
  std::filesystem::rename("part.stl", "moved.stl");
  const Reply reply = resume({"time.steps=30", "body.part.file=moved.stl", "grid.spacing=0.01",
                              "parameters.nu=0.001", "flow.viscosity=nu", "initial.pressure='0.1*noise( )'"});
  EXPECT_EQ(reply.status, 0) << reply.log;
}

TEST_F(Resume, KeepsTheTimeStepForALaterEnd) {
  ASSERT_EQ(resume({"time.end=0.0103"}).status, 0);
  const double step = read_json("out/summary.json")["time_step"];
  ASSERT_EQ(resume({"time.end=0.03"}).status, 0);
  EXPECT_EQ(read_json("out/summary.json")["time_step"], step);
  EXPECT_NEAR(read_json("out/summary.json")["time"], 0.03, step / 2);
  ASSERT_EQ(slipstream({"run", "out/case.toml", "--out", "again", "--devices", "cpu"}).status, 0);
  EXPECT_EQ(io::read_last_row("again/monitor.csv").row.values,
            io::read_last_row("out/monitor.csv").row.values);
}

TEST_F(Resume, TakesOtherOutputsAndProbes) {
  ASSERT_EQ(resume({"probes.old=[0.08, 0.04, 0.01]"}).status, 0);
  const Reply reply = resume({"time.steps=40", "output={ line = { slice.x = 0, every_steps = 10 } }",
                              "probes.new=[0.07, 0.04, 0.01]", "average.start=0.012"});
  ASSERT_EQ(reply.status, 0) << reply.log;
  EXPECT_EQ(read_json("out/fields.hdf.series")["files"].size(), 4);
  EXPECT_THAT(list_files("out/line"), ElementsAre("line_000000030.hdf", "line_000000040.hdf"));
  const io::LastRow last = io::read_last_row("out/monitor.csv");
  const auto value = [&](const char* column) {
    return last.row.values.at(std::ranges::find(last.columns, column) - last.columns.begin());
  };
  EXPECT_TRUE(std::isnan(value("old.pressure")));
  EXPECT_TRUE(std::isfinite(value("new.pressure")));
  ASSERT_EQ(run_into("out", {"io.mode=off"}, {"--overwrite"}).status, 0);
  EXPECT_THAT(list_files("out"), ElementsAre(".slipstream", "bodies/part.vtp", "case.toml",
                                             "checkpoints/checkpoint_000000024.h5", "monitor.csv",
                                             "report.html", "summary.json", "view.py"));
}

TEST_F(Resume, StartsTheSameCaseAgainIfThereIsNoCheckpoint) {
  ASSERT_EQ(resume().status, 0);
  std::filesystem::copy("out", "whole", std::filesystem::copy_options::recursive);
  std::filesystem::remove_all("out/checkpoints");
  std::filesystem::remove("out/summary.json");
  EXPECT_EQ(resume({"flow.density=2"}).status, 2);
  EXPECT_THAT(resume().log, HasSubstr("starts from the beginning"));
  EXPECT_TRUE(same_results("whole", "out"));
}

TEST_F(Resume, WarnsOfAStreamThatChangesUnderItsName) {
  ASSERT_EQ(resume().status, 0);
  EXPECT_THAT(resume({"time.steps=30", "output.fields.every_steps=3"}).log,
              testing::Not(HasSubstr("covers other cells")));
  EXPECT_THAT(resume({"time.steps=40", "output.fields.stride=2"}).log,
              HasSubstr("output.fields covers other cells"));
}

TEST_F(Resume, RemovesFramesAfterTheCheckpointButNoneThatAFinishedRunWouldLose) {
  ASSERT_EQ(resume({"checkpoint.every_steps=10"}).status, 0);
  std::filesystem::remove("out/checkpoints/checkpoint_000000024.h5");
  const Files before = read_folder("out");
  EXPECT_THAT(resume({"time.steps=40", "io.mode=off"}).log,
              HasSubstr("remove out/fields/fields_000000024.hdf"));
  EXPECT_TRUE(read_folder("out") == before);
  std::filesystem::remove("out/summary.json");
  ASSERT_EQ(resume({"time.steps=40", "io.mode=off"}).status, 0);
  EXPECT_EQ(read_json("out/fields.hdf.series")["files"].size(), 3);
  EXPECT_EQ(list_files("out/fields").size(), 3);
}

// Labels: serial
TEST_F(Resume, TakesNoColourRangeFromTheFrameOfAStop) {
  const Overrides overrides{
      "initial={}",
      "output.view={ format = 'png', fields = ['q_criterion'], slice.z = 0.03, every_steps = 10 }"};
  ASSERT_EQ(run_into("whole", overrides).status, 0);
  ASSERT_EQ(resume(with(overrides, {"time.steps=3"})).status, 0);
  ASSERT_EQ(resume(overrides).status, 0);
  EXPECT_TRUE(same_results("whole", "out", {3}));
}

TEST_F(Resume, GoesOnFromACheckpointAlone) {
  ASSERT_EQ(run_into("whole", {}).status, 0);
  io::make_folder("out");
  std::filesystem::copy("whole/checkpoints", "out/checkpoints");
  EXPECT_THAT(resume({"time.steps=10"}).log, HasSubstr("make it later"));
  ASSERT_EQ(resume({"time.steps=32"}).status, 0);
  EXPECT_THAT(list_files("out/fields"), ElementsAre("fields_000000032.hdf"));
}

// Labels: serial
TEST_F(Resume, FinishesTheRunsOfASweepThatNeedIt) {
  const auto sweep = [](const std::string& folder, const std::string& steps) {
    return slipstream({"sweep", "case.toml", "--vary", "flow.density=1,2", "--set", "time.steps=" + steps,
                       "--out", folder, "--devices", "cpu", "--resume"});
  };
  ASSERT_EQ(sweep("whole", "48").status, 0);
  ASSERT_EQ(sweep("out", "21").status, 0);
  ASSERT_EQ(run_into("out/run_001", {"flow.density=2", "time.steps=48"}, {"--resume"}).status, 0);
  ASSERT_EQ(sweep("out", "48").status, 0);
  EXPECT_EQ(read_file("out/sweep.csv"), read_file("whole/sweep.csv"));
  EXPECT_TRUE(same_results("whole/run_000", "out/run_000", {21}));
  const Files before = read_folder("out");
  EXPECT_EQ(sweep("out", "48").status, 0);
  EXPECT_TRUE(read_folder("out") == before);
}

// Labels: serial
TEST_P(Resumed, SoHasARunInPassesThatStoppedAtAnOddStep) {
  expect_seamless(stirred_tunnel({17, 23, 16}, 'x'),
                  with(everything("velocity", "speed", 1.2), {"run.steps_per_pass=2"}));
}

// Labels: serial
TEST_P(Resumed, ACheckpointIsTheSameAfterPassesAndAfterSingleSteps) {
  write_file("case.toml", stirred_tunnel({17, 23, 16}, 'x'));
  std::vector<std::vector<float>> states;
  for (const std::string steps : {"1", "2"}) {
    const Overrides overrides{"time.steps=12", "checkpoint={}", "run.steps_per_pass=" + steps};
    expect_success(steps, overrides, 2);
    const io::Series series = read_case(read_file("case.toml"), overrides).input().checkpoints.output.series;
    std::vector<float>& state = states.emplace_back(series.frame_bytes() / sizeof(float));
    io::read_block(steps + "/checkpoints/checkpoint_000000012.h5", series, series.fields.at(0), {},
                   series.points, std::as_writable_bytes(std::span(state)).data());
  }
  EXPECT_GT(std::ranges::max(states[0]), 0);
  EXPECT_TRUE(states[0] == states[1]);
}

/// A flow that goes on from a wrong stress, or from none, is off by a percent or more within these steps.
TEST_P(Resumed, AFlowOfEachFormatGoesOnAsItDidWithFormat1) {
  const io::Path data(TEST_DATA);
  for (const auto& [name, tolerance] :
       {std::pair<std::string, double>{"flow_2d", 1e-11}, {"flow_3d", 2e-5}}) {
    write_file("case.toml", read_file(data / "continued" / (name + ".toml")));
    const std::string expected = read_file(data / "continued" / (name + ".csv"));
    for (int version = 1; version <= io::checkpoint_format_version; ++version) {
      const std::string folder = fmt::format("{}_{}", name, version);
      io::make_folder(folder + "/checkpoints");
      std::filesystem::copy(data / fmt::format("version_{}/{}.h5", version, name),
                            folder + "/checkpoints/checkpoint_000000009.h5");
      expect_success(folder, {"time.steps=18", "flow.wall_damping=false"}, 2);
      EXPECT_EQ(read_json(folder + "/summary.json")["resumed_from"], 9);
      for (const char* column : {"kinetic_energy", "max_speed", "dissipation", "inside.pressure"}) {
        const double value = std::stod(csv_column(expected, column).back());
        EXPECT_NEAR(std::stod(csv_column(read_file(folder + "/monitor.csv"), column).back()), value,
                    tolerance * std::abs(value))
            << column << " of " << folder;
      }
    }
  }
}

/// The stored checkpoints have format version 1. Never regenerate them: they prove that old files still load.
TEST_F(Resume, GoesOnFromFormatVersion1) {
  for (const std::string name : {"flow", "heat", "three_ranks"}) {
    const io::Path kept = io::Path(TEST_DATA) / "version_1" / name;
    std::filesystem::copy(kept, name, std::filesystem::copy_options::recursive);
    std::filesystem::copy(kept / "case.toml", "case.toml", std::filesystem::copy_options::overwrite_existing);
    const auto resume = [&](int steps) {
      const Reply reply =
          run_into(name, {fmt::format("time.steps={}", steps)}, {"--resume", "--partitions", "2"});
      EXPECT_EQ(reply.status, 0) << reply.log;
      return read_json(name + "/summary.json");
    };
    // The release that wrote the checkpoint also wrote this frame and this summary, at the same step.
    const io::Path released = kept.parent_path() / (name == "heat" ? "heat_at_21" : "flow_at_21");
    const nlohmann::json summary = resume(21);
    for (const auto& [column, mean] :
         read_json(released / "means.json").get<std::map<std::string, nlohmann::json>>())
      EXPECT_EQ(summary["means"][column]["mean"], mean["mean"]) << column;
    const io::Series series = read_case(read_file("case.toml")).input().outputs[0].series;
    for (const io::Field& field : series.fields) {
      EXPECT_EQ(read_field(name + "/fields/fields_000000021.hdf", series.points, field),
                read_field(released / "frame.hdf", series.points, field))
          << field.name;
    }

    // The outlet's rule has been corrected since, so a flow that goes on differs a little from a new one.
    const std::string column = name == "heat" ? "box_temperature" : "kinetic_energy";
    const double mean = resume(40)["means"][column]["mean"];
    ASSERT_EQ(
        run_into("whole", {"time.steps=40", "time.step=" + summary["time_step"].dump()}, {"--overwrite"})
            .status,
        0);
    EXPECT_NEAR(read_json("whole/summary.json")["means"][column]["mean"], mean,
                (name == "heat" ? 1e-9 : 0.06) * mean);
  }
}

}  // namespace
}  // namespace slipstream::tests
