// Tests user-defined models in the engine: stages, arrays, custom kernels, amend rules, stop conditions and
// progress reports.
#include <gmock/gmock.h>

#include <future>

#include "sim/cli/commands.hpp"
#include "tests/library/models.hpp"
#include "tests/library/own_cases.hpp"
#include "tests/support/back_ends.hpp"
#include "tests/support/folders.hpp"

namespace slipstream::tests {
namespace {

using engine::Status;
using testing::HasSubstr;

SLIPSTREAM_SUITE_ON_EACH_BACK_END(UserModels);

const std::string staggered_case = R"toml(
grid = { size = [37, 9, 14], spacing = 1 }
time.steps = 150
own = { source = [3, 4, 7], pump = "sin(t)" }
initial.pressure = "noise()"
probes.seam = [0.2, 4.3, 6.9]
monitor.every_steps = 7
average = { start = 3, every_steps = 9 }
output.fields = { every_steps = 50, fields = ["pressure", "velocity", "rises", "slope", "rms_slope"], precision = "double" }
output.cut = { stride = 3, region.min = [2, 1, 1], fields = ["slope"], precision = "double" }
)toml";

// Labels: slow
TEST_P(UserModels, OfSeveralStagesGiveTheSameBitsOnAnySplit) {
  for (const Overrides& overrides : {Overrides{"boundary.default.type=periodic"},
                                     {},
                                     {"boundary.default.type=periodic", "run.halo_path=host"},
                                     {"grid.size=[37, 14]", "own.source=[3, 7]", "probes.seam=[1, 7]",
                                      "output.cut.region.min=[2, 1]", "boundary.default.type=periodic"}}) {
    const engine::RunSetup setup = read_own(describe_staggered, staggered_case, overrides);
    const Recording whole = record(setup, devices());
    ASSERT_EQ(whole.outcome.status, Status::finished) << whole.outcome.message;
    EXPECT_GT(whole.last("max_rises"), 20);
    for (const int count : {2, 5, 14})
      EXPECT_TRUE(same_bits(whole, record(setup, open_devices(GetParam(), count,
                                                              {.max_delay = std::chrono::microseconds(30)}))))
          << count;
  }
}

// Labels: serial
TEST_P(UserModels, HaveFieldsAndColumnsThatAgreeWithTheirArrays) {
  const Recording run = record(read_own(describe_staggered, staggered_case,
                                        {"boundary.default.type=periodic", "probes.seam=[0, 4.5, 6.5]"}),
                               devices(3));
  const Frame& frame = run.last_frame("fields");
  const auto pressure = [&](const Index& cell) {
    return frame.fields[0][frame.box().linear_index({cell[0], cell[1] % 9, cell[2] % 14})];
  };
  const auto slope = [&](const Index& cell) {
    return pressure({cell[0], cell[1] + 1, cell[2] + 1}) - pressure(cell);
  };
  EXPECT_EQ(largest(frame.box(),
                    [&](const Index& cell) {
                      return frame.fields[3][frame.box().linear_index(cell)] - slope(cell);
                    }),
            0);
  const Frame& cut = run.last_frame("cut");
  EXPECT_EQ(largest(cut.box(),
                    [&](const Index& at) {
                      return cut.fields[0][cut.box().linear_index(at)] -
                             slope({2 + 3 * at[0], 1 + 3 * at[1], 1 + 3 * at[2]});
                    }),
            0);
  EXPECT_EQ(run.last("steepest"), std::ranges::max(frame.fields[3]));
  EXPECT_EQ(run.last("min_pressure"), std::ranges::min(frame.fields[0]));
  EXPECT_DOUBLE_EQ(run.last("seam.pressure"), (pressure({0, 4, 6}) + pressure({36, 4, 6})) / 2);
  // In a periodic box, only the pump changes the mean pressure.
  double pumped = 0;
  for (int step = 0; step < 150; ++step) pumped += std::sin(0.45 * step);
  EXPECT_NEAR(run.last("box_pressure") - run.value("box_pressure", run.rows[0]), pumped / (37 * 9 * 14),
              1e-7);
}

TEST_P(UserModels, ReadAcrossPeriodicFacesAndZerosBeyondOthers) {
  const Index size{70, 2, 11};
  const Index by{3, -3, 2};
  for (const bool periodic : {true, false}) {
    for (const int count : {1, 3}) {
      const Recording run =
          record(read_own(describe_shift, R"(grid = { size = [70, 2, 11], spacing = 1 }
time.steps = 2
own.by = [3, -3, 2]
initial.load = "x + 100 * y + 1000 * z"
boundary = { y_min.type = "periodic", y_max.type = "periodic" })",
                          {periodic ? "boundary.default.type=periodic" : "boundary.default.type=zero"}),
                 devices(count));
      const Frame& frame = run.last_frame("fields");
      EXPECT_EQ(largest(frame.box(),
                        [&](const Index& cell) {
                          const auto from = [&](int axis) {
                            return (cell[axis] - 2 * by[axis] + 4 * size[axis]) % size[axis] + 0.5;
                          };
                          const bool is_empty = !periodic && (cell[0] < 2 * by[0] || cell[2] < 2 * by[2]);
                          return frame.temperature(cell) -
                                 (is_empty ? 0 : from(0) + 100 * from(1) + 1000 * from(2));
                        }),
                0);
      EXPECT_EQ(run.last("places"), 70 * 2 * 11 * (1 + 2));
      EXPECT_EQ(run.last("steps"), 2);
    }
  }
}

const std::string jacobi_case = R"toml(
grid = { size = [12, 10, 15], spacing = 1 }
time.steps = 12
boundary = { default.type = "zero", z_min.type = "periodic", z_max.type = "periodic" }
initial.level = "x > 1 && x < 11 && y > 1 && y < 9 ? 4 + 3 * noise() : 1"
monitor.every_steps = 5
output.fields = { every_steps = 1000, precision = "double" }
)toml";

TEST_P(UserModels, AmendWhatAnUnchangedKernelHasWrittenAsTheHostWould) {
  for (const int count : {1, 4}) {
    const Recording run = record(read_own(describe_jacobi, jacobi_case, {"own.cap=3.5"}), devices(count));
    std::vector<double> now = run.frames[0].fields[0];
    const gpu::Box box = run.frames[0].box();
    int amended = 0;
    for (int step = 0; step < 12; ++step) {
      std::vector<double> next = now;
      gpu::for_each_cell({{1, 1, 0}, {11, 9, 15}}, [&](const Index& cell) {
        const auto at = [&](int dx, int dy, int dz) {
          return now[box.linear_index({cell[0] + dx, cell[1] + dy, (cell[2] + dz + 15) % 15})];
        };
        const double mean =
            (at(-1, 0, 0) + at(1, 0, 0) + at(0, -1, 0) + at(0, 1, 0) + at(0, 0, -1) + at(0, 0, 1)) / 6;
        amended += mean > 3.5 ? 1 : 0;
        next[box.linear_index(cell)] = std::min(mean, 3.5);
      });
      now = next;
    }
    EXPECT_EQ(run.frames.back().fields[0], now);
    EXPECT_GT(amended, 100);
    EXPECT_EQ(run.last("capped.amended"), amended);
  }
}

TEST_P(UserModels, StopOnTheirOwnValueAtTheSameStepOnAnySplit) {
  const engine::RunSetup setup =
      read_own(describe_jacobi, jacobi_case, {"own.tolerance=1e-3", "time.steps=5000"});
  const Recording whole = record(setup, devices());
  EXPECT_EQ(whole.outcome.status, Status::steady);
  const auto first =
      std::ranges::find_if(whole.rows, [&](const io::Row& row) { return whole.value("excess", row) < 1e-3; });
  ASSERT_NE(first, whole.rows.end());
  EXPECT_GT(first->stamp.step, 100);
  EXPECT_EQ(whole.outcome.reached.step, first->stamp.step + setup.input().batching.lag);
  EXPECT_TRUE(same_bits(whole, record(setup, devices(5))));
  const Recording brief = record(read_own(describe_jacobi, jacobi_case, {"own.tolerance=1e-3"}), devices());
  EXPECT_EQ(brief.outcome.status, Status::unconverged);
}

TEST_P(UserModels, TakeTheCasesGuardsAndSteadyState) {
  const Recording steady =
      record(read_own(describe_jacobi, jacobi_case, {"time.steady=1e-4", "time.steps=5000"}), devices(2));
  EXPECT_EQ(steady.outcome.status, Status::steady);
  EXPECT_LT(steady.last("excess"), 6e-4);
  const std::string text =
      "grid = { size = [4, 5], spacing = 1 }\ntime.steps = 9\ninitial.size = 0.01\nguard.top.max = 0.3";
  const Recording clamped = record(read_own(describe_doubling, text, {"guard.top.action=clamp"}), devices(2));
  EXPECT_EQ(clamped.last("top.amended"), 5 * 20);
  EXPECT_THAT(clamped.last("max_size"), testing::AllOf(testing::Le(0.3), testing::Gt(0.2999999)));
  EXPECT_THAT(
      record(read_own(describe_doubling, text, {"guard.top.action=stop"}), devices(2)).outcome.message,
      HasSubstr("the size rose above 0.3 at step 5"));
}

TEST_P(UserModels, DivergeAtTheFirstMeasurementAfterAValueIsNoLongerFinite) {
  const Recording run = record(read_own(describe_doubling,
                                        "grid = { size = [4, 5], spacing = 1 }\ntime.steps = "
                                        "9000\nmonitor.every_steps = 5000\ninitial.size = 'x > 3 && y > 4'"),
                               devices(2));
  EXPECT_EQ(run.outcome.status, Status::diverged);
  EXPECT_THAT(run.outcome.message, HasSubstr("at step 200 (t = 200 s), first at (3.5, 4.5) m"));
}

TEST_P(UserModels, ShowProgressFromInsideALongKernel) {
  const gpu::Devices owner = devices();
  const gpu::Buffer flag(*owner[0], gpu::Memory::pinned, sizeof(int));
  const std::atomic_ref release(*flag.span().on_host<int>() = 1);
  const engine::RunSetup setup =
      read_own([&](Model& model) { describe_long_kernel(model, flag.span().on_host<int>()); },
               "grid = { size = [4, 5], spacing = 1 }\ntime.steps = 2\nio.mode = 'off'");
  // This first run loads the kernels, because CUDA may be unable to load one while another is waiting.
  record(setup, devices());
  release = 0;
  engine::Simulation simulation(setup, devices());
  Recording sink;
  auto run = std::async(std::launch::async, [&] { return simulation.run(sink, false); });
  while (simulation.steps_done() <= 0) std::this_thread::yield();
  EXPECT_EQ(simulation.steps_done(), 0.25);
  EXPECT_EQ(simulation.completed_step(), 0);
  release = 1;
  EXPECT_EQ(run.get().status, Status::finished);
  EXPECT_EQ(simulation.steps_done(), 2);
}

// Labels: serial
TEST_P(UserModels, ResumeWithAllTheirArraysCountsAndPendingStops) {
  const EmptyFolder folder;
  const auto expect_seamless = [](const std::function<void(Model&)>& describe, const std::string& text,
                                  int pause, int end) {
    write_file("case.toml", "model = 'own'\ncheckpoint.every_steps = 60" + text);
    const auto run = [&](const std::string& out, int steps, int partitions) {
      std::ostringstream log;
      EXPECT_EQ(cli::dispatch({"run", "case.toml", "--resume", "--out", out,
                               "--set=time.steps=" + std::to_string(steps), "--partitions",
                               std::to_string(partitions), "--devices", device_list(GetParam(), partitions)},
                              {log, log}, {"own", {library::model_type("own", describe)}}),
                0)
          << log.str();
    };
    run("whole", end, 1);
    pause += pause < 0 ? read_json("whole/summary.json")["steps"].get<int>() : 0;
    run("parts", pause, 3);
    std::filesystem::remove("parts/summary.json");  // A killed run leaves no summary.
    run("parts", end, 2);
    EXPECT_EQ(read_json("parts/summary.json")["resumed_from"], pause);
    EXPECT_TRUE(same_results("whole", "parts", {pause}));
    for (const char* out : {"whole", "parts"}) std::filesystem::remove_all(out);
  };
  expect_seamless(describe_staggered, staggered_case, 71, 150);
  expect_seamless(describe_jacobi, jacobi_case + "own = { cap = 3.5, tolerance = 1e-3 }", -13, 5000);
}

}  // namespace
}  // namespace slipstream::tests
