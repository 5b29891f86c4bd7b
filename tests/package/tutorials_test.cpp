// Tests the tutorials, which are built against the installed package.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include <numbers>

#include "gpu/box.hpp"
#include "tests/support/child.hpp"
#include "tests/support/folders.hpp"

namespace slipstream::tests {
namespace {

using testing::HasSubstr;

class Tutorials : public InEmptyFolder {
 protected:
  static io::Path source(const std::string& name) {
    return io::Path(PACKAGE "/prefix/share/doc/slipstream/docs/tutorials") / name;
  }

  static Reply wave(const std::string& flags, const std::string& launcher = "") {
    return shell(fmt::format("{} '{}/wave/wave' run '{}' --quiet {}", launcher, PACKAGE,
                             source("wave/wave.toml").string(), flags));
  }

  static void expect_success(const Reply& reply) { EXPECT_EQ(reply.status, 0) << reply.out; }

  /// These flags put the source in plane 16 of 40. With 5 slabs, that is the first plane of the third slab.
  static constexpr const char* small =
      "--set parameters.N=40 --set 'wave.source=[600, 600, 490]' --set parameters.f=6 --set time.step=0.004 ";
};

TEST_F(Tutorials, AreShort) {
  EXPECT_LT(std::ranges::count(read_file(source("wave/wave.cpp")) + read_file(source("wave/CMakeLists.txt")) +
                                   read_file(source("wave/wave.toml")),
                               '\n'),
            120);
  const std::string main = read_file(source("writer/main.cpp"));
  const std::size_t start = main.find("// Added from here");
  EXPECT_LT(std::ranges::count(main.substr(start, main.find("// to here") - start), '\n'), 15);
}

TEST_F(Tutorials, TheWaveConvergesToTheExactSolution) {
  constexpr double speed = 1500;
  constexpr double end = 0.4;  // No reflection has come back from the faces by this time.
  const auto error = [&](int side, int steps) {
    expect_success(
        wave(fmt::format("--overwrite --out out --set parameters.N={} --set wave.speed={} --set "
                         "'wave.source=[600, 600, 600]' --set time.end={} --set 'wave.signal=exp(-((t - "
                         "0.18) / 0.045)^2)' --set time.step={} --set output.fields.every=1",
                         side, speed, end, end / steps)));
    const gpu::Box box{{}, {side, side, side}};
    const std::vector<float> pressure =
        read_field(fmt::format("out/fields/fields_{:09}.hdf", steps), box.high, {"pressure", 1, ""});
    double worst = 0;
    double peak = 0;
    gpu::for_each_cell(box, [&](const gpu::Index& cell) {
      const double r = 1200.0 / side * std::hypot(cell[0] - side / 2, cell[1] - side / 2, cell[2] - side / 2);
      if (r < 150 || r > 500) return;
      const double exact = std::exp(-std::pow((end - r / speed - 0.18) / 0.045, 2)) /
                           (4 * std::numbers::pi * speed * speed * r);
      worst = std::max(worst, std::abs(pressure[box.linear_index(cell)] - exact));
      peak = std::max(peak, exact);
    });
    return worst / peak;
  };
  // At a fixed Courant number, the temporal error dominates. With short steps, the spatial error does.
  const double fine = error(97, 160);
  EXPECT_LT(fine, 0.005);
  EXPECT_NEAR(std::log2(error(49, 80) / fine), 2, 0.3);
  EXPECT_GT(std::log(error(31, 1000) / error(47, 1000)) / std::log(47.0 / 31), 6);
}

TEST_F(Tutorials, TheWaveHasTheSameBitsWithItsSourceOnASeam) {
  expect_success(wave(std::string(small) + "--out one"));
  expect_success(wave(std::string(small) + "--out five --partitions 5"));
  EXPECT_TRUE(same_results("one", "five"));
  EXPECT_GT(
      std::ranges::max(read_field("one/fields/fields_000000100.hdf", {40, 40, 40}, {"pressure", 1, ""})),
      0.01);
}

TEST_F(Tutorials, TheWaveHasThemOnSeveralRanks) {
  if (Child::launcher().empty()) GTEST_SKIP() << "this build has no MPI";
  expect_success(wave(std::string(small) + "--out one"));
  expect_success(wave(std::string(small) + "--out ranks --partitions 2",
                      fmt::format("{}", fmt::join(Child::launch_words(3), " "))));
  EXPECT_EQ(read_file("ranks/monitor.csv"), read_file("one/monitor.csv"));
}

TEST_F(Tutorials, TheWaveRefusesASlabThinnerThanItsHalo) {
  const Reply reply = wave(std::string(small) + "--partitions 11");
  EXPECT_EQ(reply.status, 2);
  EXPECT_THAT(reply.out, HasSubstr("thinner than the halo of 4; use 10 partitions at most"));
}

TEST_F(Tutorials, TheWaveResumesFromACheckpoint) {
  expect_success(wave(std::string(small) + "--out whole --set time.steps=110"));
  expect_success(
      wave(std::string(small) + "--out parts --set time.steps=67 --set checkpoint.keep=1 --partitions 2"));
  expect_success(wave(std::string(small) + "--out parts --set time.steps=110 --partitions 3 --resume"));
  EXPECT_EQ(read_json("parts/summary.json")["resumed_from"], 67);
  EXPECT_TRUE(same_results("whole", "parts", {67}));
}

TEST_F(Tutorials, TheWriterSavesWhatBlockingWritesDo) {
  const Reply reply = shell("'" PACKAGE "/writer/pendulums'");
  expect_success(reply);
  EXPECT_THAT(reply.out,
              testing::ContainsRegex("[0-9] s with blocking writes.*[0-9] s with Slipstream's writer"));
  const nlohmann::json files = read_json("out/pendulums/fields.hdf.series")["files"];
  ASSERT_EQ(files.size(), 30);
  for (const nlohmann::json& file : files) {
    const auto name = file["name"].get<std::string>();
    std::string raw;
    for (int slab = 0;; ++slab) {
      const io::Path part =
          fmt::format("out/raw/{}_{}.bin", std::stoi(name.substr(name.rfind('_') + 1)), slab);
      if (!std::filesystem::exists(part)) break;
      raw += read_file(part);
    }
    const auto side = static_cast<int>(std::lround(std::cbrt(raw.size() / sizeof(float))));
    const std::vector<float> angles =
        read_field("out/pendulums/" + name, {side, side, side}, {"angle", 1, ""});
    EXPECT_TRUE(raw ==
                std::string_view(reinterpret_cast<const char*>(angles.data()), angles.size() * sizeof(float)))
        << name;
  }
}

}  // namespace
}  // namespace slipstream::tests
