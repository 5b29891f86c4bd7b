// Tests that bad input exits with status 2 before anything is written, and that the message gives the
// location and the remedy.
#include <gmock/gmock.h>

#include "tests/support/program.hpp"

namespace slipstream::tests {
namespace {

constexpr std::string_view good_case = R"toml(model = "flow"
[grid]
size = [1, 0.5, 0.5]
cells = [16, 8, 8]
[time]
steps = 2
[flow]
viscosity = 0.01
[boundary]
default = { type = "wall" }
y_max = { type = "wall", velocity = [1, 0, 0] }
)toml";

class BadInput : public InEmptyFolder {
 protected:
  /// Runs the good case with `from` replaced by `to`, and expects a refusal that contains all of `words`.
  static void expect_refusal(std::string_view from, std::string_view to,
                             const std::vector<std::string>& words, std::vector<std::string> flags = {}) {
    std::string text(good_case);
    write_file("box.toml", text.replace(text.find(from), from.size(), to));
    flags.insert(flags.begin(), {"run", "box.toml"});
    const Reply reply = slipstream(flags);
    EXPECT_EQ(reply.status, 2) << to;
    for (const std::string& word : words) EXPECT_THAT(reply.log, testing::HasSubstr(word));
    EXPECT_EQ(reply.out, "");
    EXPECT_FALSE(std::filesystem::exists("out"));
  }
};

TEST_F(BadInput, IsNotInTheGoodCase) {
  write_file("box.toml", good_case);
  EXPECT_EQ(slipstream({"run", "box.toml"}).status, 0);
}

TEST_F(BadInput, MisspeltKey) {
  expect_refusal("viscosity", "viscocity",
                 {R"(box.toml:8: unknown key "flow.viscocity"; did you mean "viscosity"?)"});
  expect_refusal("[time]", "[tmie]", {"box.toml:5:", R"(did you mean "time"?)"});
  expect_refusal("velocity", "speed", {"box.toml:11:", "boundary.y_max.speed", "velocity"});
  expect_refusal("\"wall\" }", "\"wal\" }", {"box.toml:10:", R"(did you mean "wall"?)"});
  expect_refusal("", "", {"--set flow.densty", R"(did you mean "density"?)"}, {"--set", "flow.densty=2"});
  expect_refusal("0.01", "'1/Re'\n[parameters]\nRe = 100", {R"(did you mean "Re"?)"},
                 {"--set", "parameters.re=400"});
}

TEST_F(BadInput, WrongType) {
  expect_refusal("0.01", "[0.01]", {"box.toml:8: flow.viscosity must be a number", "not a list"});
  expect_refusal("[16, 8, 8]", "16", {"box.toml:4: grid.cells must be a list"});
  expect_refusal("[16, 8, 8]", "[16.5, 8, 8]", {"box.toml:4: grid.cells[0] must be a whole number"});
  expect_refusal("[1, 0, 0]", "[1, 0]", {"box.toml:11:", "must have 3 entries"});
  expect_refusal("0.01", "1e-3 m2/s", {"box.toml:8: this is not valid TOML"});
}

TEST_F(BadInput, MissingOrDoubledKey) {
  expect_refusal("viscosity = 0.01", "", {"box.toml:7: flow.viscosity is missing"});
  expect_refusal("steps = 2", "steps = 2\nend = 1", {"box.toml:6:", "keep one"});
  expect_refusal("[1, 0, 0]", "[0, 0, 0]", {"box.toml:7: flow.speed is missing"});
}

TEST_F(BadInput, MissingFace) {
  expect_refusal("default", "x_min", {"box.toml:9: boundary.x_max is missing", "add x_max ="});
}

TEST_F(BadInput, HalfAPeriodicPair) {
  expect_refusal("y_max", "x_min.type = 'periodic'\ny_max",
                 {"box.toml:11:", "x_min is periodic and x_max is not", "make both"});
}

TEST_F(BadInput, CellsThatAreNotCubes) {
  expect_refusal("[16, 8, 8]", "[16, 16, 8]",
                 {"box.toml:4:", "cubes", "spacing = 0.0625 for [16, 8, 8] cells"});
}

TEST_F(BadInput, UnstableStep) {
  expect_refusal("steps = 2", "steps = 2\nstep = 0.1",
                 {"box.toml:7: time.step gives an unstable step", "set time.step to 0.00313"});
  expect_refusal("viscosity = 0.01", "viscosity = 1e-4\nspeed = 0.01",
                 {"box.toml:9: flow.speed gives an unstable step", "set flow.speed to 1"});
}

// Labels: serial
TEST_F(BadInput, GridTooLargeForMemory) {
  expect_refusal("[16, 8, 8]", "[12000, 6000, 6000]",
                 {"box.toml:4: grid.cells needs", "GiB", "a spacing of"});
  expect_refusal("cells = [16, 8, 8]", "spacing = 1e-9", {"box.toml:4: grid.spacing", "use larger cells"});
}

TEST_F(BadInput, MorePartitionsThanPlanes) {
  expect_refusal("", "", {"box.toml:4:", "16 planes along x", "use 16 partitions at most"},
                 {"--partitions", "17"});
}

TEST_F(BadInput, WallThatMovesThroughItself) {
  expect_refusal("[1, 0, 0]", "[0, 1, 0]", {"box.toml:11:", "make its y component 0"});
}

TEST_F(BadInput, InitialStateThatIsNotFinite) {
  expect_refusal("[flow]", "[initial]\npressure = 'sqrt(x - 0.5)'\n[flow]",
                 {"box.toml:8: initial.pressure is not a finite number at ("});
}

TEST_F(BadInput, StreamThatWouldLeaveTheFolder) {
  expect_refusal("[flow]", "[output.'../up']\n[flow]", {"box.toml:7:", "needs another name"});
}

TEST_F(BadInput, Flags) {
  expect_refusal("", "", {"--devices 99"}, {"--devices", "99"});
  expect_refusal("", "", {"use auto, cpu, or GPU numbers"}, {"--devices", "all"});
  expect_refusal("", "", {"--fast"}, {"--fast"});
  const Reply reply = slipstream({"run", "nowhere.toml"});
  EXPECT_EQ(reply.status, 2);
  EXPECT_THAT(reply.log, testing::HasSubstr("nowhere.toml: No such file"));
}

}  // namespace
}  // namespace slipstream::tests
