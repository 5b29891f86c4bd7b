// Tests that moving bodies, spinning surfaces and zones give the same bits however a run is divided.
#include "tests/support/back_ends.hpp"
#include "tests/support/runs.hpp"

namespace slipstream::tests {
namespace {

class MovingBodies : public OnEachBackEnd {
 protected:
  static void expect_bits_of_whole(const std::string& text, Overrides overrides, int partitions) {
    overrides.emplace_back("output.fields.fields=['velocity', 'pressure', 'vorticity', 'solid', 'dye']");
    const Recording whole =
        run_case(text, with(overrides, {"run.steps_per_pass=1", "run.graphs=off"}), devices());
    EXPECT_TRUE(same_bits(
        run_case(text, with(overrides, {"run.steps_per_pass=2"}),
                 open_devices(GetParam(), partitions, {.max_delay = std::chrono::microseconds(30)})),
        whole));
  }
};
INSTANTIATE_TEST_SUITE_P(, MovingBodies, testing::Values(BackEnd::cpu, BackEnd::gpu),
                         testing::PrintToStringParamName());

TEST_P(MovingBodies, GiveTheSameBitsOnAnySplitOfAPlane) {
  expect_bits_of_whole(stirred_case({29, 31}, "x"),
                       with(in_motion(2), {"time.steps=300", "output.fields.every_steps=150",
                                           "output.blades.every_steps=150", "run.precision=double"}),
                       3);
}

// Labels: slow
TEST_P(MovingBodies, GiveThemIn3DWithAGuard) {
  const Overrides overrides =
      with(in_motion(3), {"time.steps=70", "output.fields.every_steps=50", "flow.smagorinsky=0.15",
                          "guard.lid={ max = 1.1, action = 'clamp' }"});
  expect_bits_of_whole(stirred_case({29, 28, 31}, "x"), overrides, 1);
  expect_bits_of_whole(stirred_case({33, 28, 29}, ""), overrides, 4);
}

// Labels: slow
TEST_P(MovingBodies, GiveThemInARefinedBox) {
  expect_bits_of_whole(stirred_case({45, 47}, "x"),
                       with(in_motion(2), {"time.steps=60", "body.bead.center=[0.37, 0.45]",
                                           "refine.a={ level = 2, body = 'rotor', margin = 0.02 }"}),
                       3);
}

// Labels: slow
TEST_P(MovingBodies, AreNotNeededForZonesAndSpinningSurfacesToMakePasses) {
  Overrides overrides = in_motion(3);
  std::erase_if(overrides, [](const std::string& line) {
    return line.find("rotor") != std::string::npos || line.starts_with("body.bead");
  });
  expect_bits_of_whole(stirred_case({29, 28, 31}, "x"), overrides, 3);
  EXPECT_EQ(run_case(stirred_case({29, 28, 31}, "x"), with(overrides, {"run.steps_per_pass=2"}), devices())
                .steps_per_pass,
            2);
}

}  // namespace
}  // namespace slipstream::tests
