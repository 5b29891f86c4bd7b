// Tests the values, overrides and expressions of a case file.
#include "config/document.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <numbers>

#include "config/error.hpp"
#include "config/expression.hpp"

namespace slipstream::tests {
namespace {

using config::Document;
using config::Evaluator;
using config::Expression;

auto is_refused_with(const std::string& words) {
  return testing::ThrowsMessage<config::InputError>(testing::HasSubstr(words));
}

double evaluate(const std::string& text) {
  return Document(text, "case.toml").root()["value"].number();
}

TEST(Expressions, UseParametersInAnyOrder) {
  EXPECT_DOUBLE_EQ(evaluate("value = 'a / 2'\n[parameters]\na = 'b^2 * pi'\nb = 3"), 4.5 * std::numbers::pi);
}

TEST(Expressions, KnowUnitsAndLetParametersHideThem) {
  EXPECT_DOUBLE_EQ(evaluate("value = '6 * litre / minute + 2 * mm + bar'"), 1e-4 + 2e-3 + 1e5);
  EXPECT_DOUBLE_EQ(evaluate("value = 'sin(30 * degree)'"), 0.5);
  EXPECT_EQ(evaluate("value = 'pow(2, 3) + floor(-1.5) + ceil(0.1)'"), 7);
  EXPECT_EQ(evaluate("value = 'mm + floor + pow'\nparameters = { mm = 1, floor = 2, pow = 4 }"), 7);
}

TEST(Expressions, KeepEveryDigitOfANumber) {
  for (const char* number : {"0.1", "1e-7", "123456.78901234567", "-2.2250738585072014e-308", "7"}) {
    EXPECT_EQ(evaluate(std::string("value = ") + number), std::stod(number));
  }
}

TEST(Expressions, NameTheirFault) {
  const std::vector<std::pair<std::string, std::string>> faults{
      {"value = 'Ree'\nparameters.Re = 1", "did you mean \"Re\"?"},
      {"value = 'a'\n[parameters]\na = 'b'\nb = 'a'", "a uses b uses a"},
      {"value = '1,5'", "write decimals with a point"},
      {"value = 'a = 1'\nparameters.a = 2", "use == to compare"},
      {"value = '2 * (3'", "case.toml:1: value must be a number or an expression"},
      {"value = ''", "must be a number or an expression"},
      {"value = 'sqrt(-1)'", "is not a finite number"},
      {"value = nan", "must be finite"},
      {"value = '2 * x'", "cannot use x, y, z or noise()"},
      {"\nvalue = true", "case.toml:2: value must be a number or an expression in quotes, not true"}};
  for (const auto& fault : faults) EXPECT_THAT([&] { evaluate(fault.first); }, is_refused_with(fault.second));
}

TEST(Expressions, RefuseTheNamesThatStandForNoise) {
  for (const std::string name : {"_noise1", "_noise"})
    EXPECT_THAT([&] { evaluate("value = '" + name + "'"); }, is_refused_with("is not in [parameters]"));
}

TEST(Expressions, HaveALimitOnTheirLength) {
  std::string sum = "1";
  while (sum.size() < 19'999) sum += "+1";
  EXPECT_EQ(evaluate("value = '" + sum + "'"), 10'000);
  EXPECT_THAT([&] { evaluate("value = '" + sum + "0'"); },
              is_refused_with("20000 characters, and the limit is 19999"));
}

// Labels: slow
TEST(Expressions, MayEndAChainOfAnyLength) {
  constexpr int links = 30'000;
  std::string text = "value = 'p0'\nfield = 'q0'\n[parameters]\n";
  for (int link = 0; link < links; ++link) text += fmt::format("p{} = 'p{} + 1'\n", link, link + 1);
  for (int link = 0; link < 1000; ++link) text += fmt::format("q{} = 'q{} + 1'\n", link, link + 1);
  const Document document(text + fmt::format("p{} = 0.5\nq1000 = 'x + p0'", links), "case.toml");
  config::check_parameters(document.root());
  EXPECT_EQ(document.root()["value"].number(), links + 0.5);
  EXPECT_EQ(Evaluator(Expression(document.root()["field"]), 0)({7, 0, 0}, 0), links + 1007.5);
}

/// Checkpoints store this description of an expression, so its format must not change.
TEST(Expressions, AreNotedWithAllTheirParameters) {
  const Document document("value = 'b * y + a'\n[parameters]\na = 'c + 1'\nb = 'c * x'\nc = 0.5",
                          "case.toml");
  const Expression expression(document.root()["value"]);
  EXPECT_EQ(document.settings({"value"}).at("value"), "b*y+a with c = 0.5, a = c+1, b = c*x");
}

TEST(Expressions, SeeAParameterThatIsOverriddenLater) {
  Document document("value = '2 * a'\nparameters.a = 1", "case.toml");
  EXPECT_EQ(document.root()["value"].number(), 2);
  document.set("parameters.a=4");
  EXPECT_EQ(document.root()["value"].number(), 8);
}

TEST(Messages, QuoteOnlyTheEndsOfALongText) {
  const std::string word(15'000, 'w');
  const auto is_short = testing::ThrowsMessage<config::InputError>(testing::SizeIs(testing::Lt(700)));
  for (const std::string& value : {"2 * (" + word, "2 $" + word, word, word + word})
    EXPECT_THAT([&] { evaluate("value = '" + value + "'"); }, is_short);
  Document document(fmt::format("{0} = 1\nmode = '{0}'", word), "case.toml");
  EXPECT_THAT([&] { document.root().allow({"mode"}); }, is_short);
  EXPECT_THAT([&] { document.root()["mode"].choice({"on"}); }, is_short);
  EXPECT_THAT([&] { document.root()["mode"].flag(); }, is_short);
  EXPECT_THAT([&] { document.set(word); }, is_short);
}

TEST(Documents, RefuseAKeyThatIsNestedTooDeeply) {
  std::string key = "a";
  for (int level = 1; level < 100'000; ++level) key += level % 2 == 0 ? ".a" : ".'a'";
  for (const std::string& line : {key + " = 1", '[' + key + ']', "b = { c = 1, " + key + " = 1 }"}) {
    EXPECT_THAT([&] { Document("text = \"\"\"\\\"'#\"\"\"\"\n" + line, "case.toml"); },
                is_refused_with("case.toml:2: a key has more than 16 parts"));
  }
  Document document("", "case.toml");
  EXPECT_THAT([&] { document.set(key + "=1"); }, is_refused_with("more than 16 parts"));
  EXPECT_THAT([&] { document.set("b={" + key + "=1}"); }, is_refused_with("is not TOML"));
}

TEST(Documents, MayHaveManyDotsOutsideTheirKeys) {
  std::string list = "0.5";
  for (int entry = 1; entry < 100; ++entry) list += ", 0.5";
  const Document document(
      fmt::format("# {0:.<99}\na = '{0:.<99}'\nb = \"\\\"{0:.<99}\"\nc = '''\n'{0:.<99}'''\nd = [{1}]", "",
                  list),
      "case.toml");
  EXPECT_EQ(document.root()["d"].entries().size(), 100);
}

TEST(Expressions, FollowThePositionThroughParameters) {
  const Document document("value = 'r + z'\nparameters.r = 'sqrt(x^2 + y^2)'", "case.toml");
  Evaluator evaluator(Expression(document.root()["value"]), 0);
  EXPECT_DOUBLE_EQ(evaluator({3, 4, 10}, 0), 15);
  EXPECT_DOUBLE_EQ(evaluator({5, 12, 0}, 0), 13);
}

TEST(Noise, IsUniformAndIndependentInEachPlace) {
  const Document document("a = 'noise()'\nb = 'noise()'\nproduct = 'noise() * noise()'", "case.toml");
  const auto evaluator = [&](const char* key, int seed) {
    return Evaluator(Expression(document.root()[key]), seed);
  };
  std::array evaluators{evaluator("a", 0), evaluator("b", 0), evaluator("a", 1), evaluator("product", 0)};
  constexpr int cells = 40'000;
  double variance = 0;
  std::array<double, 4> zeros{};
  for (int cell = 0; cell < cells; ++cell) {
    const double a = evaluators[0]({}, cell);
    ASSERT_LE(std::abs(a), 1);
    variance += a * a / cells;
    zeros[0] += a / cells;
    zeros[1] += a * evaluators[1]({}, cell) / cells;
    zeros[2] += a * evaluators[2]({}, cell) / cells;
    zeros[3] += evaluators[3]({}, cell) / cells;
  }
  EXPECT_NEAR(variance, 1.0 / 3, 0.01);
  EXPECT_THAT(zeros, testing::Each(testing::DoubleNear(0, 0.01)));
  EXPECT_EQ(evaluator("a", 0)({}, 7), evaluators[0]({}, 7));
}

TEST(Overrides, TakeTomlOrABareWord) {
  Document document("[io]\nmode = 'async'", "case.toml");
  for (const char* assignment : {"io.mode=sync", "grid.cells = [4, '2*4']", "flow.viscosity=1/4"})
    document.set(assignment);
  const config::Value root = document.root();
  EXPECT_EQ(root["io"]["mode"].choice({"async", "sync"}), 1);
  EXPECT_EQ(root["grid"]["cells"].entries(2)[1].integer(1, 100), 8);
  EXPECT_EQ(root["flow"]["viscosity"].number(), 0.25);
}

TEST(Overrides, RemoveTheAlternative) {
  Document document("time.end = 1\ngrid.cells = [2, 2]\noutput.a.every_steps = 5\nparameters.end = 1",
                    "case.toml");
  for (const char* assignment :
       {"time.steps=3", "grid.spacing=0.1", "output.a.every=2", "parameters.steps=2"})
    document.set(assignment);
  EXPECT_EQ(document.root()["time"].names(), config::Names{"steps"});
  EXPECT_EQ(document.root()["grid"].names(), config::Names{"spacing"});
  EXPECT_EQ(document.root()["output"]["a"].names(), config::Names{"every"});
  EXPECT_EQ(document.root()["parameters"].names(), (config::Names{"end", "steps"}));
}

TEST(Overrides, AreBlamedInPlaceOfTheFile) {
  Document document("[flow]\nviscosity = 1", "case.toml");
  EXPECT_THAT([&] { document.set("flow.viscosity"); }, is_refused_with("write KEY=VALUE"));
  EXPECT_THAT([&] { document.set("grid.size=[1, H]"); }, is_refused_with("need quotes"));
  EXPECT_THAT([&] { document.set("flow.viscosity.x=1"); }, is_refused_with("has no keys under it"));
  document.set("flow.viscosity=-1");
  EXPECT_THAT([&] { document.root()["flow"]["viscosity"].positive(); },
              is_refused_with("--set flow.viscosity: flow.viscosity must be greater than 0"));
}

TEST(Documents, SaveTheDefaultsThatWereUsed) {
  const Document document("[flow]\ndensity = 998", "case.toml");
  document.root()["flow"]["density"].or_default(1.0);
  document.root()["flow"]["speed"].or_default(0.1 + 0.2);
  const config::Value saved = Document(document.text(), "saved.toml").root()["flow"];
  EXPECT_EQ(saved["density"].number(), 998);
  EXPECT_EQ(saved["speed"].number(), 0.1 + 0.2);
}

}  // namespace
}  // namespace slipstream::tests
