// Tests that no result of a flow with heat and scalars depends on the split, the passes or the graphs.
#include "tests/support/back_ends.hpp"
#include "tests/support/random_cases.hpp"
#include "tests/support/warnings.hpp"

namespace slipstream::tests {
namespace {

SLIPSTREAM_SUITE_ON_EACH_BACK_END(Scalars);

/// Gives the walls and the bodies among the overrides random conditions.
Overrides with_conditions(Overrides overrides, Dice& dice) {
  const std::array conditions{"",
                              ", temperature = '305 + 100*t'",
                              ", heat_flux = '1e4 * x'",
                              ", convection = { coefficient = 300, ambient = 290 }",
                              ", scalars.smoke = 2",
                              ", material = 'glass', source = 1e9"};
  for (std::string& line : overrides) {
    const bool is_body = line.starts_with("body.");
    if (is_body || line.find("type = 'wall'") != std::string::npos)
      line.insert(line.size() - 2, conditions[dice(0, is_body ? 5 : 4)]);
  }
  return overrides;
}

void expect_same_bits(BackEnd back_end, Dice& dice, bool is_refined) {
  std::vector<int> cells(dice(2, 3));
  for (int& count : cells) count = cells.size() == 2 ? dice(20, 70) : dice(15, 22);
  Overrides overrides =
      with(with_conditions(random_flow(dice, cells), dice), carrying(static_cast<int>(cells.size())));
  overrides = with(
      with(overrides, random_watching(dice, 0.1, 0.9)),
      {"output.fields.fields=['velocity', 'temperature', 'heat_flux', 'smoke']", "section.cut.slice.x=0.083",
       "probes.p=" + vector_along(static_cast<int>(cells.size()), 0, "0.12", "0.1")});
  if (dice(0, 1) == 0)
    overrides.emplace_back("guard.warm={ field = 'temperature', max = 304, action = 'clamp' }");
  if (dice(0, 3) == 0) overrides.emplace_back("heat.conductivity=12");  // The scalars then make every step.
  if (dice(0, 3) == 0) overrides.emplace_back("run.precision=double");
  if (is_refined)
    overrides = with(with(overrides, random_boxes(dice, cells)),
                     {fmt::format("time.steps={}", dice(3, 12)), "output.fields.every_steps=5"});
  const std::string text = stirred_case(cells, "");
  SCOPED_TRACE(fmt::format("{}\n{}", text, fmt::join(overrides, "\n")));
  // A random ball may swallow the probe or the point source, or lose its own cells.
  const std::string refusal = refusal_of(text, overrides);
  if (refusal.find("deep in a solid") != std::string::npos ||
      refusal.find("no cell to go into") != std::string::npos)
    std::erase_if(overrides, [](const std::string& line) { return line.starts_with("body.ball"); });
  const Recording whole = record(read_case(text, with(overrides, {"run.steps_per_pass=1", "run.graphs=off"})),
                                 open_devices(back_end));
  ASSERT_NE(whole.outcome.status, engine::Status::failed) << whole.outcome.message;
  ASSERT_NE(whole.outcome.status, engine::Status::diverged) << whole.outcome.message;
  const Recording split =
      record(read_case(text, with(overrides, {"run.steps_per_pass=2"})),
             open_devices(back_end, dice(1, 4), {.max_delay = std::chrono::microseconds(30)}));
  EXPECT_EQ(split.outcome.message, whole.outcome.message);
  EXPECT_TRUE(same_bits(split, whole));
}

// Labels: slow
TEST_P(Scalars, HaveTheSameBitsOnAnySplitAndInPasses) {
  for_each_seed(24, [](Dice& dice) { expect_same_bits(GetParam(), dice, false); });
}

// Labels: slow
TEST_P(Scalars, HaveThemOnRefinedGridsToo) {
  for_each_seed(16, [](Dice& dice) { expect_same_bits(GetParam(), dice, true); });
}

TEST_P(Scalars, HaveThemInBuoyantPassesWithEachKindOfViscosity) {
  const std::string text = stirred_case({36, 15, 16}, "z");
  const Overrides sponge{"boundary.z_min={ type = 'outlet', sponge = 0.04 }"};
  for (const Overrides& viscosity : {Overrides{}, sponge, Overrides{"flow.smagorinsky=0.2"}}) {
    const Overrides overrides = with(carrying(3), viscosity);
    const Recording passes = run_case(text, with(overrides, {"run.steps_per_pass=2"}), devices());
    EXPECT_EQ(passes.steps_per_pass, 2);
    EXPECT_TRUE(same_bits(passes, run_case(text, with(overrides, {"run.steps_per_pass=1"}), devices())));
  }
}

TEST_P(Scalars, HaveThemInGraphsWhoseBatchesStartAtOddSteps) {
  const std::string text = stirred_case({16, 15}, "y");
  const Overrides overrides =
      with(carrying(2), {"time.steps=400", "monitor.every_steps=7", "output.fields.every_steps=399"});
  EXPECT_TRUE(same_bits(run_case(text, overrides, devices(2)),
                        run_case(text, with(overrides, {"run.graphs=off"}), devices())));
}

TEST_P(Scalars, LeaveTheFlowAsItIsAndLetItMakePasses) {
  const std::string text = stirred_case({15, 15, 16}, "x");
  const Overrides plain{"time.steps=11", "run.steps_per_pass=2",
                        "output.fields.fields=['velocity', 'pressure']"};
  const Recording carried =
      run_case(text, with(plain, {"scalar.dye={ diffusivity = 0, initial = 'x' }"}), devices());
  EXPECT_EQ(carried.steps_per_pass, 2);
  EXPECT_EQ(carried.frames.back().fields, run_case(text, plain, devices()).frames.back().fields);
}

}  // namespace
}  // namespace slipstream::tests
