// Tests case files as people really type and save them (encodings, locales, typos), and their size limits.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <boost/algorithm/string/replace.hpp>

#include "tests/support/child.hpp"
#include "tests/support/folders.hpp"
#include "tests/support/meshes.hpp"

namespace slipstream::tests {
namespace {

using testing::HasSubstr;

class SavedCases : public InEmptyFolder {
 protected:
  static constexpr std::string_view clean = R"toml(model = "flow"
grid = { size = [2.0, 1.0, 1.0], spacing = 0.1 }
time.steps = 5
flow.speed = 1.0
flow.viscosity = 1e-2
boundary.default = { type = "wall", velocity = [0.0, 0.0, 0.0] }
initial.velocity = ["0.5 * sin(y)", 0.0, 0.0]
body.part = { file = "part.stl", scale = 0.5 }
probes.behind = [1.5, 0.5, 0.5]
output.fields = { fields = ["velocity"], every_steps = 5 }
)toml";

  void SetUp() override { write_file("part.stl", mesh()); }

  static std::string mesh() { return ascii_stl(box_mesh({0.85, 0.55, 0.55}, {1.75, 1.45, 1.45})); }

  static std::string with_changes(const std::map<std::string, std::string>& changes) {
    std::string text(clean);
    for (const auto& [from, to] : changes) {
      EXPECT_THAT(text, HasSubstr(from));
      boost::replace_all(text, from, to);
    }
    return text;
  }

  static Reply run(const io::Path& file, const std::string& text, const std::string& folder) {
    write_file(file, text);
    return slipstream({"run", file, "--out", folder, "--overwrite", "--devices", "cpu"});
  }

  static void expect_refusal(const std::string& text, const std::string& message) {
    const Reply reply = run("bad.toml", text, "refused");
    EXPECT_EQ(reply.status, 2);
    EXPECT_THAT(reply.log, HasSubstr(message));
    EXPECT_FALSE(std::filesystem::exists("refused"));
  }
};

TEST_F(SavedCases, GiveTheCleanResult) {
  ASSERT_EQ(run("clean.toml", with_changes({}), "clean").status, 0);
  write_file("мои случаи/Größe 1.STL", boost::replace_all_copy(mesh(), "\n", "\r\n"));
  const std::map<std::string, std::string> variants{
      {"windows.toml", "\xEF\xBB\xBF# Größe, 粘度\r\n" + with_changes({{"\n", "\r\n"}})},
      {"мои случаи/a case.TOML", with_changes({{"part.stl", "Größe 1.STL"}})},
      {"whole.toml", with_changes({{".0,", ","}, {".0]", "]"}, {"steps = 5", "steps = 5.0"}})},
      {"shouted.toml",
       with_changes({{"\"wall\"", "\"WALL\""}, {"\"flow\"", "'Flow'"}, {"\"velocity\"", "\"Velocity\""}})},
      {"tabs.toml", with_changes({{" = ", "\t=\t"}, {"1e-2", "\" 1E-02 \""}}) + "\n\n# no end of line"}};
  for (const auto& [file, text] : variants) {
    const Reply reply = run(file, text, "my résultats");
    ASSERT_EQ(reply.status, 0) << file << reply.log;
    EXPECT_TRUE(same_results("clean", "my résultats")) << file;
  }
}

// Labels: slow
TEST_F(SavedCases, GiveItInALocaleWithADecimalComma) {
  if (shell("mkdir locales && localedef -i de_DE -f UTF-8 locales/de_DE.UTF-8").status != 0)
    GTEST_SKIP() << "there is no source of the German locale; install the package locales";
  // Leak detection is off because glibc leaks its copy of LOCPATH.
  const std::string german = "ASAN_OPTIONS=detect_leaks=0 LOCPATH=locales LC_ALL=de_DE.UTF-8 ";
  ASSERT_EQ(shell(german + "locale decimal_point").out, ",\n");
  ASSERT_EQ(run("clean.toml", with_changes({}), "clean").status, 0);
  ASSERT_EQ(
      shell(fmt::format("{}'{}' run clean.toml --out german --devices cpu", german, Child::program())).status,
      0);
  EXPECT_TRUE(same_results("clean", "german"));
}

TEST_F(SavedCases, GetTheLineAndTheCauseWhereTheyAreAmbiguous) {
  const std::map<std::string, std::string> messages{
      {"0,01", "a decimal comma"},       {"'0,01'", "comma"},    {"1e-2 m2/s", "without its unit"},
      {"'1e-2 m2/s'", "flow.viscosity"}, {"1/100", "in quotes"}, {".01", "0.5"},
      {"“0.01”", "straight quotes"},     {"−0.01", "a plain -"}};
  for (const auto& [typed, message] : messages) {
    expect_refusal(with_changes({{"1e-2", typed}}), "bad.toml:5: ");
    expect_refusal(with_changes({{"1e-2", typed}}), message);
  }
  expect_refusal(with_changes({{"[1.5, 0.5, 0.5]", "[1,5, 0,5, 0,5]"}}), "must have 3 entries");
  expect_refusal("[body.Flügel]\n", "in quotes");
  expect_refusal("model = 'flow'\ngrid.size = [1, 0,4, 0,4]", "decimals with a point");
  expect_refusal(with_changes({{"part.stl", R"(C:\cad\part.stl)"}}), "single quotes");
  expect_refusal("# Gr\xF6\xDF\n" + with_changes({}), "save the file as UTF-8");
}

TEST_F(SavedCases, HaveNoNameThatCouldLeaveTheFolderOrBreakAFile) {
  for (const std::string name : {"'../up'", "'a,b'", "'a\"b'", "'<svg>'", "'=1+1'", "\"a\\nb\"", "''"}) {
    for (const std::string old : {"body.part", "probes.behind", "output.fields"})
      expect_refusal(with_changes({{old, old.substr(0, old.find('.') + 1) + name}}), "needs another name");
  }
}

TEST_F(SavedCases, AreRefusedPastEachLimit) {
  expect_refusal(with_changes({}) + std::string(1 << 20, '#'), "1 MiB at most");
  expect_refusal(with_changes({{"spacing = 0.1", "spacing = 1e-4"}}), "use larger cells");
  std::string streams;
  for (int number = 0; number < 256; ++number) streams += fmt::format("output.s{} = {{}}\n", number);
  expect_refusal(with_changes({}) + streams, "output has 257 entries, and the limit is 256");

  const std::uint32_t triangles = 100'000'001;
  write_file("part.stl",
             std::string(80, ' ') + std::string(reinterpret_cast<const char*>(&triangles), sizeof triangles));
  // The file is sparse, so it takes no disk space.
  std::filesystem::resize_file("part.stl", 84 + std::uintmax_t{50} * triangles);
  expect_refusal(with_changes({}), "100000001 triangles, and the limit is 100 million");
  std::filesystem::resize_file("part.stl", std::uintmax_t{9} << 30);
  expect_refusal(with_changes({}), "the limit of 8 GiB");
}

}  // namespace
}  // namespace slipstream::tests
