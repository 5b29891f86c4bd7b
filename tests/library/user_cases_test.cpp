// Tests what a user's model reads from its case file, and how mistakes in the model or the case are reported.
#include <gmock/gmock.h>

#include <sstream>

#include "sim/cli/commands.hpp"
#include "sim/engine/devices/placement.hpp"
#include "tests/library/models.hpp"
#include "tests/library/own_cases.hpp"
#include "tests/support/program.hpp"

namespace slipstream::tests {
namespace {

using testing::HasSubstr;

std::string refusal(const std::function<void(Model&)>& describe, const Overrides& overrides) {
  try {
    const engine::RunSetup setup =
        read_own(describe, "grid = { size = [9, 8, 7], spacing = 1 }\ntime.steps = 3", overrides);
    return record(setup, engine::open_devices(setup, {"cpu", {}})).outcome.message;
  } catch (const std::exception& error) {
    return error.what();
  }
}

TEST(UserCases, AreCheckedLikeAnyOther) {
  const Overrides good{"own.source=[1, 1, 1]", "own.pump=t"};
  EXPECT_EQ(refusal(describe_staggered, good), "");
  EXPECT_THAT(refusal(describe_staggered, {"own.source=[1, 1, 1]", "own.pomp=1"}),
              HasSubstr("own.pomp is there, but own.pump is missing"));
  for (const auto& [override, message] : std::map<std::string, std::string>{
           {"own.densty=2", "unknown key \"own.densty\"; did you mean \"density\"?"},
           {"initial.presure=2", "did you mean \"pressure\"?"},
           {"own.source=[1, 1, 8]", "own.source lies outside the box"},
           {"own.pump=1/t", "own.pump"},
           {"time.step=0.6", "time.step is unstable above 0.5 s"},
           {"boundary.default.type=wall", "use one of: zero, periodic"},
           {"run.precision=double", "run.precision has no effect"}})
    EXPECT_THAT(refusal(describe_staggered, with(good, {override})), HasSubstr(message));
  EXPECT_THAT(refusal(describe_jacobi, {"own.tolerance=1", "time.steady=0.1"}),
              HasSubstr("its own rule for stopping"));
}

TEST(UserCases, NameWhatTheProgramDoesWrongly) {
  EXPECT_THAT(refusal(describe_shift, {"own.by=[0, 4, 0]"}), HasSubstr("beyond its halo"));
  EXPECT_THAT(refusal([](Model& /*model*/) {}, {}), HasSubstr("needs a stage"));
  const auto with_two = [](const std::function<void(Model&, Array<float>, Array<float>)>& rest) {
    return refusal(
        [&](Model& model) {
          const auto one = model.array<float>("one", "1");
          rest(model, one, model.array<float>("other", "1"));
        },
        {});
  };
  const auto idle = [](const Cell& /*cell*/) {};
  EXPECT_THAT(with_two([&](Model& model, auto one, auto /*other*/) { model.stage({one}, idle); }),
              HasSubstr("\"other\" must be either constant or written"));
  EXPECT_THAT(with_two([&](Model& model, auto one, auto other) {
                model.stage({one, other}, idle);
                model.stage({one}, idle);
              }),
              HasSubstr("must be in place"));
  EXPECT_THAT(with_two([&](Model& model, auto one, auto other) {
                model.stage({one}, [=](const Cell& cell) { cell.out(other) = 1; });
                model.stage({other}, idle);
              }),
              HasSubstr("that its stage does not list"));
  EXPECT_THAT(with_two([](Model& model, auto one, auto other) {
                model.kernel({one, other}, [](const Launch& /*launch*/) {});
              }),
              HasSubstr("only for a GPU"));
  EXPECT_THAT(with_two([&](Model& model, auto one, auto other) {
                model.stage({one, other}, idle);
                model.stop_when("top", {});
              }),
              HasSubstr("no column \"top\""));
  EXPECT_THAT(refusal([](Model& model) { model.array<float>("a,b", "1"); }, {}),
              HasSubstr("letters, digits"));
}

TEST(UserCases, FindMistakesThatOnlyInnerCellsMake) {
  const auto in_the_middle = [](Storage storage, const auto& mistake) {
    return refusal(
        [&](Model& model) {
          const auto own = model.array<float>("own", "1", storage);
          const auto fixed = model.array<float>("fixed", "1", Storage::constant);
          model.stage({own}, [=](const Cell& cell) {
            if (cell.index() == slipstream::Index{4, 4, 3}) mistake(cell, own, fixed);
          });
        },
        {"own.fixed=1"});
  };
  EXPECT_THAT(in_the_middle(Storage::swapped, [](const Cell& cell, auto own, auto) { cell.in(own, 0, -2); }),
              HasSubstr("\"own\" at the offset (0, -2, 0), which is beyond its halo"));
  EXPECT_THAT(in_the_middle(Storage::in_place, [](const Cell& cell, auto own, auto) { cell.in(own, 1); }),
              HasSubstr("writes it in place"));
  EXPECT_THAT(
      in_the_middle(Storage::swapped, [](const Cell& cell, auto, auto fixed) { cell.out(fixed) = 1; }),
      HasSubstr("`out` of \"fixed\""));
  EXPECT_THAT(in_the_middle(Storage::swapped, [](const Cell& cell, auto, auto) { cell.in(Array<float>{}); }),
              HasSubstr("never given a value"));
}

TEST(UserCases, FailWithAMessageWhateverTheyThrow) {
  const EmptyFolder folder;
  write_file("case.toml", "model = 'own'\ngrid = { size = [4, 5], spacing = 1 }\ntime.steps = 3");
  const auto expect = [](const auto& thrown, const char* message) {
    const auto fail = [&](const auto& /*argument*/) {
      std::rethrow_exception(std::make_exception_ptr(thrown));
    };
    const auto in_step = [=](Model& model) { model.stage({model.array<float>("own", "1")}, fail); };
    for (const auto& describe : std::vector<std::function<void(Model&)>>{fail, in_step}) {
      std::ostringstream said;
      const int status = cli::dispatch({"run", "case.toml", "--devices", "cpu", "--overwrite", "--trace"},
                                       {said, said}, {"own", {library::model_type("own", describe)}});
      EXPECT_EQ(status, cli::machine_failed);
      EXPECT_THAT(said.str(), HasSubstr(message));
    }
  };
  expect(static_cast<const char*>("no table"), "no table");
  expect(std::string("no mesh"), "no mesh");
  expect(7, "neither a std::exception nor text");
}

TEST(UserCases, StopNeitherAtStepZeroNorOnANaN) {
  const auto describe = [](Model& model) {
    const auto change = model.array<float>("change", "1");
    model.stage({change}, [=](const Cell& cell) { cell.out(change) = 1; });
    model.monitor("share", Reduce::max,
                  [](const Cell& cell) { return cell.index().x == 1 ? std::nan("") : 0; });
    for (const char* column : {"max_change", "share"})
      model.stop_when(column, [](double value, double /*time*/) { return !(value > 0.5); });
  };
  const engine::RunSetup setup =
      read_own(describe, "grid = { size = [4, 5], spacing = 1 }\ntime.steps = 600");
  const Recording run = record(setup, engine::open_devices(setup, {"cpu", {}}));
  EXPECT_EQ(run.outcome.status, engine::Status::unconverged);
  EXPECT_TRUE(std::isnan(run.last("share")));
}

TEST(UserCases, AreNotSteadyWhileTheirMeanDrifts) {
  const auto describe = [](Model& model) {
    const auto load = model.array<double>("load", "kg");
    model.stage({load}, [=](const Cell& cell) { cell.out(load) = (1 - 1e-5) * cell.in(load); });
  };
  const engine::RunSetup setup = read_own(
      describe,
      "grid = { size = [4, 5], spacing = 1 }\ntime = { steps = 900, steady = 0.1 }\ninitial.load = 'x'");
  EXPECT_THAT(record(setup, engine::open_devices(setup, {"cpu", {}})).outcome.warnings,
              testing::ElementsAre(HasSubstr("still drifting")));
}

TEST(UserCases, ReportTheStepsDoneWhenTheirStopRuleThrows) {
  const auto describe = [](Model& model) {
    describe_doubling(model);
    model.stop_when("max_size",
                    [](double /*value*/, double /*time*/) -> bool { throw std::range_error("rule"); });
  };
  const engine::RunSetup setup =
      read_own(describe, "grid = { size = [4, 5], spacing = 1 }\ntime.steps = 900");
  const engine::Outcome outcome = record(setup, engine::open_devices(setup, {"cpu", {}})).outcome;
  EXPECT_EQ(outcome.message, "rule");
  EXPECT_GE(outcome.reached.step, 100);
}

TEST(UserCases, GiveOptionalKeysWordsPathsAndTheStep) {
  int scheme = -1;
  double step = 0;
  const auto describe = [&](Model& model) {
    describe_doubling(model);
    scheme = model.choice("scheme", {"upwind", "central"});
    step = model.time_step();
    if (model.has("table")) model.path("table");
  };
  EXPECT_EQ(refusal(describe, {"own.scheme=CENTRAL", "time.step=0.25"}), "");
  EXPECT_EQ(scheme, 1);
  EXPECT_EQ(step, 0.25);
  EXPECT_THAT(refusal(describe, {"own.scheme=upwind", "own.table=absent.csv"}),
              HasSubstr("absent.csv, which does not exist"));
}

}  // namespace
}  // namespace slipstream::tests
