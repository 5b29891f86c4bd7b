// Tests `slipstream scale`, and how the results of a scaling study are computed and shown.
#include <gmock/gmock.h>

#include <boost/property_tree/xml_parser.hpp>

#include "sim/cli/scale_counts.hpp"
#include "sim/cli/scale_report.hpp"
#include "tests/support/child.hpp"
#include "tests/support/folders.hpp"
#include "tests/support/runs.hpp"

namespace slipstream::tests {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

class Scale : public InEmptyFolder {
 protected:
  Scale() { write_file("a<b>&c.toml", stirred_case({9, 14, 7}, "z")); }

  static Reply scale(const Overrides& flags) {
    return slipstream(
        with({"scale", "a<b>&c.toml", "--devices", "cpu", "--steps", "9", "--repeats", "2", "--out", "out"},
             flags));
  }
  static Overrides column(const std::string& name) { return csv_column(read_file("out/scaling.csv"), name); }
};

// Labels: slow
TEST_F(Scale, GivesOneChecksumAndDoesNotCallSharedDevicesScaling) {
  const Reply reply = scale({"--counts", "6,1,3"});
  ASSERT_EQ(reply.status, 0) << reply.log;
  EXPECT_THAT(list_files("out"), ElementsAre("scaling.csv", "scaling.svg"));
  EXPECT_THAT(column("count"), ElementsAre("1", "1", "3", "3", "6", "6"));
  EXPECT_THAT(column("shared_devices"), ElementsAre("false", "false", "true", "true", "true", "true"));
  const std::string checksum = column("checksum").at(0);
  EXPECT_THAT(column("checksum"), testing::Each(checksum));
  EXPECT_GT(std::stod(column("edge_seconds").back()), 0);
  EXPECT_THAT(reply.out, Not(HasSubstr("Strong scaling")));
  boost::property_tree::ptree picture;
  boost::property_tree::read_xml("out/scaling.svg", picture);
  EXPECT_EQ(picture.get<std::string>("svg.text"),
            "Speed of a<b>&c.toml, with partitions that share a device");

  EXPECT_EQ(scale({"--counts", "1"}).status, 2);
  ASSERT_EQ(scale({"--counts", "1", "--overwrite", "--set", "run.seed=1"}).status, 0);
  EXPECT_NE(column("checksum").at(0), checksum);
}

// Labels: slow
TEST_F(Scale, SpansRanksWithTheChecksumOfOneProcess) {
  if (Child::launcher().empty()) GTEST_SKIP() << "this build has no MPI";
  ASSERT_EQ(scale({"--counts", "1"}).status, 0);
  const std::string checksum = column("checksum").at(0);
  ASSERT_EQ(Child({"scale", "a<b>&c.toml", "--devices=cpu", "--steps=9", "--repeats=1", "--out=out",
                   "--overwrite", "--counts=1,2,3,4"},
                  3)
                .wait(),
            0)
      << read_file("log");
  EXPECT_THAT(list_files("out"), ElementsAre("scaling.csv", "scaling.svg"));
  EXPECT_THAT(column("ranks"), ElementsAre("1", "1", "2", "2", "3", "3", "2", "2"));
  EXPECT_THAT(column("nodes"), testing::Each("1"));
  EXPECT_THAT(column("checksum"), testing::Each(checksum));
  EXPECT_THAT(column("frames"), ElementsAre("0", "3", "0", "3", "0", "3", "0", "3"));
}

// Labels: serial
TEST_F(Scale, GivesTheDeviceHoursOfTheWholeCase) {
  ASSERT_EQ(scale({"--counts", "2", "--set", "time.steps=5000"}).status, 0);
  const double hours = 9 * 14 * 7 * 5000 / (1e6 * std::stod(column("mcells_per_second").at(0))) / 3600;
  EXPECT_NEAR(std::stod(column("device_hours").at(0)), hours, 1e-9 * hours);
}

TEST(Study, TakesTheFewestRanksThatShareACountEqually) {
  const cli::Allocation allocation{.ranks = 6, .devices_per_rank = 4};
  EXPECT_THAT(allocation.usual_counts(), ElementsAre(1, 2, 3, 4, 8, 16, 24));
  for (const auto& [count, ranks] : {std::pair{3, 1}, {6, 2}, {5, 5}, {7, 1}, {16, 4}, {48, 6}})
    EXPECT_EQ(allocation.ranks_for(count), ranks) << count;
}

TEST(Study, WritesValidTextForANameInAnyEncoding) {
  const cli::Study study{"Fl\xfcgel\x01.toml", false, "", "", {{.speeds = {1}}}};
  EXPECT_THAT(cli::study_svg(study), HasSubstr("Fl\uFFFDgel .toml"));
  EXPECT_THAT(cli::study_csv(study), HasSubstr("Fl\uFFFDgel"));
}

// Labels: serial
TEST_F(Scale, LengthensTheBoxWhenItIsWeak) {
  ASSERT_EQ(scale({"--counts", "1,3", "--weak"}).status, 0);
  EXPECT_THAT(column("cells"), ElementsAre("882", "882", "2646", "2646"));
}

// Labels: serial
TEST_F(Scale, WritesFramesAsOftenAsTheWholeRunWould) {
  const Overrides flags{"--counts", "1", "--overwrite", "--set", "output={}", "--set"};
  ASSERT_EQ(scale(with(flags, {"time.steps=80"})).status, 0);
  EXPECT_THAT(column("frames"), ElementsAre("0", "4"));
  EXPECT_THAT(scale(with(flags, {"time.steps=8000"})).log, HasSubstr("a frame every 400 steps"));
}

TEST(Study, IsMarkedWhenChecksumsDiffer) {
  const cli::Study study{
      "box", false, "", "", {{.speeds = {1}, .checksum = 1}, {.count = 2, .speeds = {2}, .checksum = 2}}};
  EXPECT_THAT(cli::study_fault(study), HasSubstr("counts 1 and 2"));
  EXPECT_THAT(cli::study_svg(study), HasSubstr("Not valid"));
}

// Labels: serial
TEST_F(Scale, HasACaseOfItsOwn) {
  ASSERT_EQ(slipstream({"scale", "--devices", "cpu", "--steps", "3", "--repeats", "1", "--set",
                        "grid.cells=[8, 8, 8]"})
                .status,
            0);
  EXPECT_THAT(csv_column(read_file("out/scale/scaling.csv"), "output"),
              ElementsAre("off", "on", "off", "on", "off", "on"));
}

TEST_F(Scale, GivesNoSpeedForACountOrACaseThatCannotRun) {
  EXPECT_THAT(scale({"--counts", "1,15"}).log, HasSubstr("too few for 15 partitions"));
  EXPECT_EQ(scale({"--set", "guard.top={ field = 'speed', max = 0.1, action = 'stop' }"}).status, 3);
  EXPECT_FALSE(std::filesystem::exists("out"));
}

TEST(Study, TakesMediansAndMeasuresAgainstTheSmallestCount) {
  const cli::Study study{
      "box",
      false,
      "",
      "",
      {{.count = 2, .speeds = {90, 100, 200}}, {.count = 6, .speeds = {200, 230, 250, 260}}}};
  EXPECT_THAT(csv_column(cli::study_csv(study), "efficiency"), ElementsAre("1", "0.8"));
  EXPECT_THAT(csv_column(cli::study_csv(study), "spread"), ElementsAre("1.1", "0.25"));
  EXPECT_THAT(cli::study_table(study), HasSubstr("Strong scaling of box"));
}

TEST(Study, CountsOnlyTheHaloWaitThatOutlastsTheInterior) {
  const std::vector<io::Track> tracks{
      {"a", "main", {{"step", 1, 0, 4}, {"step", 2, 5, 9}}},
      {"a",
       "edges",
       {{"edges", 1, 0, 1}, {"send halos", 1, 1, 2}, {"receive halos", 1, 2, 5}, {"receive halos", 2, 6, 7}}},
      {"b", "main", {{"step", 1, 0, 2}}}};
  const bench::StepTimes times = bench::split_time(tracks);
  EXPECT_THAT((std::array{times.interior, times.edges, times.halo_wait}), ElementsAre(5, 1, 0.5));
}

}  // namespace
}  // namespace slipstream::tests
