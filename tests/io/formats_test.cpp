// Tests that third-party readers open sliced, cropped, compressed, isosurface and picture streams correctly.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <vtkDataArray.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkPNGReader.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkXMLPolyDataReader.h>

#include <csignal>
#include <future>

#include "tests/support/child.hpp"
#include "tests/support/folders.hpp"
#include "tests/support/runs.hpp"
#include "tests/support/same_frame.hpp"

namespace slipstream::tests {
namespace {

using testing::DoubleNear;
using testing::Pointwise;

constexpr std::string_view sloping_case = R"toml(model = "flow"
grid = { size = [3.5, 2.5, 2], spacing = 0.25, origin = [-1, 2, 10] }
time = { steps = 0, step = 0.005 }
flow = { viscosity = 0.1, speed = 1, acceleration = [1, 2, 3] }
initial.pressure = "x + 2*y + 3*z"
boundary.default.type = "wall"
)toml";

class Formats : public InEmptyFolder {
 protected:
  static Reply run(std::string_view text, const Overrides& overrides) {
    write_file("box.toml", text);
    std::vector<std::string> arguments{"run", "box.toml", "--devices", "cpu",        "--partitions",
                                       "3",   "--out",    "out",       "--overwrite"};
    for (const std::string& assignment : overrides) arguments.push_back("--set=" + assignment);
    return slipstream(arguments);
  }
};

TEST_F(Formats, TheComparisonOfCompressedFramesSeesAllBitsAndAttributesButNotTheEncoding) {
  const Overrides exact{"run.precision=double", "initial.pressure=1",
                        "output={ fields = { compress = true, precision = 'double' } }"};
  const io::Path frame = "out/fields/fields_000000000.hdf";
  ASSERT_EQ(run(sloping_case, exact).status, 0);
  write_file("padded.hdf", read_file(frame) + std::string(8, '\0'));
  EXPECT_TRUE(same_frame(frame, "padded.hdf"));
  for (const char* change : {"initial.pressure=1.000000000001", "grid.origin=[-1, 2, 11]"}) {
    ASSERT_EQ(run(sloping_case, with(exact, {change})).status, 0);
    EXPECT_FALSE(same_frame(frame, "padded.hdf")) << change;
  }
}

// Labels: slow
TEST_F(Formats, CompressedFramesHaveThePlainOnesBitsInAnyParts) {
  for (const std::vector<int>& cells : {std::vector{75, 67, 61}, {2, 700, 131}, {100003, 3}}) {
    const std::string text = stirred_case(cells, "");
    for (const char* memory : {"io.memory=1e9", "io.memory=2.6e7"}) {
      const Overrides overrides{"time.steps=0", memory, "io.buffers=1",
                                "output.tight={ compress = true, precision = 'double' }"};
      ASSERT_EQ(run(text, overrides).status, 0);
      const io::Series series = read_case(text).input().outputs[0].series;
      for (const io::Field& field : series.fields) {
        const auto read = [&](const char* file) {
          std::vector<std::byte> bytes(series.frame_bytes());
          io::read_block(file, series, field, {}, series.points, bytes.data());
          return bytes;
        };
        EXPECT_TRUE(read("out/tight/tight_000000000.hdf") == read("out/fields/fields_000000000.hdf"));
      }
      EXPECT_LT(std::filesystem::file_size("out/tight/tight_000000000.hdf"), 0.8 * series.frame_bytes());
    }
  }
}

TEST_F(Formats, AnIsosurfaceLiesWhereItsFieldHasTheValueAndCarriesTheOthers) {
  const std::string surface = "isosurface = { field = 'velocity', value = 0.8 }, fields = ['pressure']";
  ASSERT_EQ(run(sloping_case, {"initial.velocity=['x - 0.75', 'y - 3.25', 'z - 11']", "flow.speed=3",
                               "io.memory=9000", fmt::format("output.ball={{ {} }}", surface),
                               fmt::format("output.ring={{ {}, slice.y = 3.25, compress = true }}", surface)})
                .status,
            0);
  for (const std::string name : {"ball", "ring"}) {
    const vtkNew<vtkXMLPolyDataReader> reader;
    reader->SetFileName(fmt::format("out/{0}/{0}_000000000.vtp", name).c_str());
    reader->Update();
    vtkPolyData* mesh = reader->GetOutput();
    ASSERT_GT(mesh->GetNumberOfPolys(), 20);
    for (vtkIdType number = 0; number < mesh->GetNumberOfPoints(); ++number) {
      Point at{};
      mesh->GetPoint(number, at.data());
      if (name == "ring") at[1] = 3.375;
      ASSERT_NEAR(std::hypot(at[0] - 0.75, at[1] - 3.25, at[2] - 11), 0.8, 0.015);
      ASSERT_NEAR(mesh->GetPointData()->GetArray("pressure")->GetTuple1(number),
                  at[0] + 2 * at[1] + 3 * at[2], 1e-4);
    }
  }
}

TEST_F(Formats, ASurfaceStreamHasItsFieldsOnTheBody) {
  ASSERT_EQ(run(sloping_case, {"body.ball={ shape = 'sphere', center = [0.75, 3.25, 11], radius = 0.8 }",
                               "initial.pressure=7", "output.skin.surface=ball"})
                .status,
            0);
  EXPECT_TRUE(std::filesystem::exists("out/skin.vtp.series"));
  const vtkNew<vtkXMLPolyDataReader> reader;
  reader->SetFileName("out/skin/skin_000000000.vtp");
  reader->Update();
  vtkPolyData* mesh = reader->GetOutput();
  ASSERT_GT(mesh->GetNumberOfPolys(), 200);
  EXPECT_EQ(mesh->GetPointData()->GetArray("wall_shear")->GetNumberOfComponents(), 3);
  for (vtkIdType number = 0; number < mesh->GetNumberOfPoints(); ++number) {
    Point at{};
    mesh->GetPoint(number, at.data());
    ASSERT_NEAR(std::hypot(at[0] - 0.75, at[1] - 3.25, at[2] - 11), 0.8, 0.005);
    ASSERT_NEAR(mesh->GetPointData()->GetArray("pressure")->GetTuple1(number),
                7 + at[0] - 0.75 + 2 * (at[1] - 3.25) + 3 * (at[2] - 11), 1e-4);
  }
}

struct Picture {
  explicit Picture(const char* file) {
    reader->SetFileName(file);
    reader->Update();
    reader->GetOutput()->GetDimensions(size.data());
  }

  std::array<int, 3> at(int x, int y) const {
    const auto* pixel = static_cast<const unsigned char*>(reader->GetOutput()->GetScalarPointer(x, y, 0));
    return {pixel[0], pixel[1], pixel[2]};
  }
  /// Returns the pixels at the bottom of the picture, which hold the colour bar and its labels.
  std::vector<std::array<int, 3>> foot() const {
    std::vector<std::array<int, 3>> pixels;
    gpu::for_each_cell({{}, {size[0], 75, 1}},
                       [&](const Index& pixel) { pixels.push_back(at(pixel[0], pixel[1])); });
    return pixels;
  }

  vtkNew<vtkPNGReader> reader;
  Index size{};
};

TEST_F(Formats, APictureIsTheRightWayUpAndGreyInSolids) {
  ASSERT_EQ(run(sloping_case,
                {"initial.pressure='x < 0.75 && z > 11'",
                 "body.b={ shape = 'box', min = [0.75, 0, 0], max = [9, 9, 11] }",
                 "output.view={ format = 'png', slice.y = 3, fields = ['pressure'], range = [0, 1] }"})
                .status,
            0);
  const Picture picture("out/view/view_000000000.png");
  const auto quarter = [&](int right, int up) {
    return picture.at(picture.size[0] * (1 + 2 * right) / 4, picture.size[1] * (1 + 2 * up) / 4);
  };
  const auto near = [](std::array<double, 3> colour) { return Pointwise(DoubleNear(1), colour); };
  EXPECT_THAT(quarter(0, 1), near({253, 231, 37}));
  EXPECT_THAT(quarter(0, 0), near({68, 1, 84}));
  EXPECT_THAT(quarter(1, 1), near({68, 1, 84}));
  EXPECT_THAT(quarter(1, 0), near({128, 128, 128}));
}

TEST_F(Formats, APictureIn3DShowsTheNearerOfSurfaceAndBodyAlsoOnSeveralRanks) {
  // The camera looks along y at a plane of constant pressure. One body is in front of it, and one behind.
  const Overrides overrides{
      "flow.acceleration=[0, 0, 0]",
      "initial.pressure=y",
      "body.near={ shape = 'box', min = [-0.5, 2.25, 10.75], max = [0, 2.75, 11.25] }",
      "body.far={ shape = 'box', min = [1.5, 3.75, 10.75], max = [2, 4.25, 11.25] }",
      "output.film={ format = 'png', isosurface = { field = 'pressure', value = 3.3 }, range = [0, 1] }",
      "output.film.fields=['pressure']",
      "output.film.camera={ position = [0.75, -7, 11], target = [0.75, 3, 11], size = [400, 300] }"};
  ASSERT_EQ(run(sloping_case, overrides).status, 0);
  const Picture picture("out/film/film_000000000.png");
  EXPECT_EQ(picture.size, (Index{400, 300, 1}));
  const auto blueness = [&](int x) { return picture.at(x, 150)[2] - picture.at(x, 150)[0]; };
  EXPECT_LT(blueness(255), -120) << "the yellow surface hides the far body";
  EXPECT_THAT(blueness(140), testing::AllOf(testing::Gt(0), testing::Lt(25))) << "the near body is grey";
  EXPECT_LT(picture.at(140, 150)[0], picture.at(20, 150)[0] - 20) << "and darker than the background";

  if (Child::launcher().empty()) GTEST_SKIP() << "this build has no MPI";
  std::vector<std::string> arguments{"run", "box.toml", "--devices", "cpu", "--out", "ranks"};
  for (const std::string& assignment : overrides) arguments.push_back("--set=" + assignment);
  ASSERT_EQ(Child(arguments, 5).wait(), 0) << read_file("log");
  EXPECT_TRUE(read_file("ranks/film/film_000000000.png") == read_file("out/film/film_000000000.png"));
}

TEST_F(Formats, PicturesWithoutAnIsosurfaceSaySo) {
  EXPECT_THAT(
      run(sloping_case, {"output.film={ format = 'png', isosurface = { field = 'pressure', value = 99 }, "
                         "camera.size = [128, 128] }"})
          .log,
      testing::HasSubstr("pressure is nowhere 99"));
}

TEST_F(Formats, PicturesIn3DSayWhenALargeOffsetLeavesThemFewColours) {
  const auto log = [](int level) {
    return run(sloping_case, {fmt::format("initial.pressure={} + x + 2*y + 3*z", level),
                              "initial.velocity=['x / 10', 0, 0]",
                              "output.film={ format = 'png', isosurface = { field = 'speed', value = 0.15 }, "
                              "fields = ['pressure'], camera.size = [128, 128] }"})
        .log;
  };
  EXPECT_THAT(log(101325), testing::HasSubstr("colours, since pressure varies little"));
  EXPECT_THAT(log(0), testing::Not(testing::HasSubstr("varies little")));
}

TEST_F(Formats, PicturesOfAMeanIgnoreTheZerosBeforeItsFirstSample) {
  const Overrides overrides{
      "time.steps=20", "initial.pressure=1000 + x + 2*y + 3*z", "average.start=0.1",
      "output.mean={ format = 'png', fields = ['mean_pressure'], slice.y = 3, every_steps = 10 }"};
  ASSERT_EQ(run(sloping_case, overrides).status, 0);
  const Picture last("out/mean/mean_000000020.png");
  const int middle = last.size[0] / 2;
  EXPECT_GT(last.at(middle, last.size[1] - 60)[1] - last.at(middle, 130)[1], 100)
      << "the colours span the slope";
  EXPECT_TRUE(Picture("out/mean/mean_000000000.png").foot() == last.foot());
}

// Labels: slow
TEST_F(Formats, PicturesKeepOneRangeAlsoFromAStartAtRest) {
  const Overrides overrides{
      "initial={}", "flow.acceleration=[0, 0]", "boundary.y_max.signal='t > 0.005 ? 20 * t : 0'",
      "time.steps=100", "output={ view = { format = 'png', fields = ['q_criterion'], every_steps = 10 } }"};
  const Reply reply = run(stirred_case({31, 17}, "y"), overrides);
  ASSERT_EQ(reply.status, 0);
  EXPECT_THAT(reply.log, testing::HasSubstr("shows it all"));
  const Picture last("out/view/view_000000100.png");
  for (const char* file :
       {"out/view/view_000000000.png", "out/view/view_000000010.png", "out/view/view_000000020.png"})
    EXPECT_TRUE(Picture(file).foot() == last.foot()) << file;
  EXPECT_EQ(read_json("out/summary.json")["frames_written"], 11);

  Overrides fixed = overrides;
  fixed.emplace_back("output.view.range=[-7, 7]");
  ASSERT_EQ(run(stirred_case({31, 17}, "y"), fixed).status, 0);
  EXPECT_FALSE(Picture("out/view/view_000000100.png").foot() == last.foot()) << "the bar has no labels";

  Overrides guessed = overrides;
  guessed.emplace_back("output.view.fields=['vorticity']");
  EXPECT_THAT(run(stirred_case({31, 17}, "y"), guessed).log,
              testing::Not(testing::HasSubstr("shows it all")));
}

/// Checks what ParaView shows of each stream in `folder`. The fluid is in hydrostatic balance, so its
/// pressure stays x + 2 y + 3 z.
void expect_streams_shown(const std::string& folder) {
  const std::map<std::string, std::array<double, 6>> bounds{
      {"plane.hdf.series", {-0.875, 2.375, 3, 3.25, 10.125, 11.875}},
      {"block.hdf.series", {0.125, 0.875, 2.125, 2.875, 11.125, 11.875}},
      {"coarse.hdf.series", {-0.875, 2.125, 2.125, 4.375, 10.125, 11.625}}};
  const std::string command =
      fmt::format("cd {} && timeout 120 pvpython '{}' ../seen.json *.series", folder, PRINT_STREAMS);
  ASSERT_EQ(std::system(command.c_str()), 0) << command;
  const nlohmann::json seen = read_json("seen.json");
  ASSERT_EQ(seen.size(), 5);
  for (const auto& [name, stream] : seen.items()) {
    SCOPED_TRACE(name);
    EXPECT_EQ(stream["times"][1], 50);
    EXPECT_GT(stream["count"], 20);
    EXPECT_EQ(stream["points"].empty(), name == "view.png.series");
    if (bounds.contains(name)) {
      EXPECT_EQ(stream["bounds"], bounds.at(name));
    }
    for (const std::array<double, 4> point : stream["points"]) {
      const double y = name == "plane.hdf.series" ? 3.125 : point[1];
      ASSERT_NEAR(point[3], point[0] + 2 * y + 3 * point[2], name == "coarse.hdf.series" ? 0.02 : 1e-4);
      ASSERT_TRUE(name != "level.vtp.series" || std::abs(point[3] - 40.1) < 1e-4);
    }
  }
}

bool has_paraview() {
  return std::system("command -v pvpython > /dev/null") == 0;
}

Overrides every_kind_of_stream() {
  Overrides overrides;
  for (const char* stream :
       {"plane={ slice.y = 3", "block={ region = { min = [0, 0, 11], max = [1, 3, 99] }",
        "coarse={ stride = 3, keep_bits = 10", "level={ isosurface = { field = 'pressure', value = 40.1 }",
        "view={ format = 'png', slice.z = 11"}) {
    overrides.push_back(fmt::format("output.{}, every = 50 }}", stream));
  }
  overrides.emplace_back("output.block.tolerance={ velocity = 0.1, pressure = 5e-5 }");
  return overrides;
}

// Labels: slow
TEST_F(Formats, ParaViewOpensEveryKindOfStreamWhileItGrowsAndAfterAMove) {
  if (!has_paraview()) GTEST_SKIP() << "ParaView's pvpython is not on the PATH";
  const Overrides overrides = with(every_kind_of_stream(), {"time.steps=1000000000"});
  auto reply = std::async(std::launch::async, [&] { return run(sloping_case, overrides); });
  while (!std::filesystem::exists("out/view/view_000020000.png"))
    ASSERT_EQ(reply.wait_for(std::chrono::milliseconds(5)), std::future_status::timeout) << reply.get().log;
  expect_streams_shown("out");
  kill(getpid(), SIGTERM);
  EXPECT_EQ(reply.get().status, 128 + SIGTERM);
  std::filesystem::rename("out", "moved");
  expect_streams_shown("moved");
}

// Labels: slow
TEST_F(Formats, ParaViewOpensTheJoinedSeriesOfThreeRanks) {
  if (!has_paraview() || Child::launcher().empty())
    GTEST_SKIP() << "it needs MPI, and ParaView's pvpython on the PATH";
  write_file("box.toml", sloping_case);
  std::vector<std::string> arguments{
      "run", "box.toml", "--devices", "cpu", "--out", "out", "--set=time.steps=10000"};
  for (const std::string& stream : every_kind_of_stream()) arguments.push_back("--set=" + stream);
  ASSERT_EQ(Child(arguments, 3).wait(), 0) << read_file("log");
  std::filesystem::rename("out", "moved");
  expect_streams_shown("moved");
}

}  // namespace
}  // namespace slipstream::tests
