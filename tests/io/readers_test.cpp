// Tests that VTK, HDF5 and ParaView can open what a run writes.
#include <fmt/format.h>
#include <gmock/gmock.h>
#include <hdf5.h>
#include <vtkDataArray.h>
#include <vtkHDFReader.h>
#include <vtkImageData.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkXMLPolyDataReader.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "io/hdf5/handle.hpp"
#include "tests/support/back_ends.hpp"
#include "tests/support/meshes.hpp"
#include "tests/support/program.hpp"
#include "tests/support/runs.hpp"

namespace slipstream::tests {

using nlohmann::json;

struct SeenFrame {
  double time = 0;
  std::array<double, 6> bounds{};
  std::vector<std::array<double, 7>> points;  ///< Each holds position, velocity and pressure.
};
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SeenFrame, time, bounds, points)

namespace {

std::vector<SeenFrame> read_with_vtk(const io::Path& series) {
  std::vector<SeenFrame> frames;
  const json index = json::parse(read_file(series));
  for (const json& entry : index.at("files")) {
    const vtkNew<vtkHDFReader> reader;
    reader->SetFileName((series.parent_path() / entry.at("name").get<std::string>()).c_str());
    reader->Update();
    vtkDataSet* image = reader->GetOutputAsDataSet();
    SeenFrame& frame = frames.emplace_back(SeenFrame{entry.at("time"), {}, {}});
    image->GetBounds(frame.bounds.data());
    for (vtkIdType number = 0; number < image->GetNumberOfPoints(); ++number) {
      std::array<double, 7>& point = frame.points.emplace_back();
      image->GetPoint(number, point.data());
      image->GetPointData()->GetArray("velocity")->GetTuple(number, &point[3]);
      image->GetPointData()->GetArray("pressure")->GetTuple(number, &point[6]);
    }
  }
  return frames;
}

std::vector<SeenFrame> read_with_paraview(const io::Path& series) {
  // The timeout is needed because pvpython hangs on some bad files.
  const std::string command =
      fmt::format("timeout 120 pvpython '{}' '{}' seen.json", PRINT_SERIES, series.string());
  EXPECT_EQ(std::system(command.c_str()), 0) << command;
  return json::parse(read_file("seen.json"));
}

constexpr std::string_view solid_case = R"toml(model = "flow"
grid = { size = [3.5, 2.5, 1.5], spacing = 0.5, origin = [-1, 2, 10] }
time = { steps = 7, step = 0.005 }
flow.viscosity = 0.1
initial = { velocity = ["x / 4", "y / 8", "z / 16"], pressure = "x + 2*y + 3*z" }
boundary.default.type = "wall"
output.fields.every = 0.015)toml";

struct Variant {
  Overrides overrides;
  /// The bounds span the cell centres. Along an axis with only one cell, they span that cell's faces.
  std::array<double, 6> bounds;
};

const std::vector<Variant> variants{
    {{}, {-0.75, 2.25, 2.25, 4.25, 10.25, 11.25}},
    {{"grid.size=[3.5, 2.5]", "grid.origin=[-1, 2]", "initial.velocity=['x / 4', 'y / 8']"},
     {-0.75, 2.25, 2.25, 4.25, -0.25, 0.25}},
    {{"grid.size=[0.5, 2.5, 1.5]", "output.fields.precision=double", "io.memory=400"},
     {-1, -0.5, 2.25, 4.25, 10.25, 11.25}}};

void expect_shown(const SeenFrame& seen, const Frame& frame) {
  ASSERT_GE(std::ssize(seen.points), frame.box().cells());
  for (const std::array<double, 7>& point : seen.points) {
    Index cell{};
    for (int axis = 0; axis < 3; ++axis) {
      const double place = (point[axis] - frame.series.origin[axis]) / frame.series.spacing;
      cell[axis] = frame.series.points[axis] == 1 ? 0 : static_cast<int>(std::lround(place));
    }
    for (int axis = 0; axis < 3; ++axis) ASSERT_EQ(point[3 + axis], frame.velocity(cell, axis));
    ASSERT_EQ(point[6], frame.pressure(cell));
    if (seen.time == 0) {
      const auto [x, y, z] = frame.position(cell);
      ASSERT_THAT((std::array{point[3], point[4], point[5], point[6]}),
                  testing::Pointwise(testing::DoubleNear(1e-5), {x / 4, y / 8, z / 16, x + 2 * y + 3 * z}));
    }
  }
}

class Readers : public InEmptyFolder {
 protected:
  /// Runs the case, moves its output folder, and returns the new path of the series.
  static io::Path write_series(const Overrides& overrides) {
    write_file("box.toml", solid_case);
    std::vector<std::string> arguments{"run", "box.toml", "--devices", "cpu", "--partitions", "2"};
    for (const std::string& assignment : overrides) arguments.push_back("--set=" + assignment);
    const Reply reply = slipstream(arguments);
    EXPECT_EQ(reply.status, 0) << reply.log;
    std::filesystem::remove_all("moved");
    std::filesystem::rename("out/box", "moved");
    return "moved/fields.hdf.series";
  }

  static void expect_series_shown(std::vector<SeenFrame> (*read)(const io::Path&)) {
    for (const Variant& variant : variants) {
      SCOPED_TRACE(testing::PrintToString(variant.overrides));
      const std::vector<SeenFrame> seen = read(write_series(variant.overrides));
      const Recording run = run_case(solid_case, variant.overrides, open_devices(BackEnd::cpu));
      const std::array times{0.0, 0.015, 0.03, 0.035};
      ASSERT_EQ(seen.size(), times.size());
      for (std::size_t index = 0; index < times.size(); ++index) {
        EXPECT_DOUBLE_EQ(seen[index].time, times[index]);
        EXPECT_EQ(seen[index].bounds, variant.bounds);
        expect_shown(seen[index], run.frames[index]);
      }
    }
  }
};

TEST_F(Readers, VtkShowsTheRightTimesBoundsAndValues) {
  expect_series_shown(read_with_vtk);
}

// Labels: slow
TEST_F(Readers, ParaViewShowsTheRightTimesBoundsAndValues) {
  if (std::system("command -v pvpython > /dev/null") != 0)
    GTEST_SKIP() << "ParaView's pvpython is not on the PATH";
  expect_series_shown(read_with_paraview);
}

TEST_F(Readers, VtkShowsASavedBodyAroundItsSolidCells) {
  write_file("bar.stl", ascii_stl(box_mesh({0, 0, 0}, {1000, 2000, 500})));
  write_series({"body.bar={ file = 'bar.stl', scale = 0.001, rotate = [0, 0, 90], translate = [2, 3, 10.5] }",
                "output.fields.fields=['solid']"});
  const vtkNew<vtkXMLPolyDataReader> body;
  body->SetFileName("moved/bodies/bar.vtp");
  body->Update();
  EXPECT_EQ(body->GetOutput()->GetNumberOfPolys(), 12);
  const std::span<const double> bounds(body->GetOutput()->GetBounds(), 6);
  EXPECT_THAT(std::vector(bounds.begin(), bounds.end()),
              testing::Pointwise(testing::DoubleNear(1e-9), {0.0, 2.0, 3.0, 4.0, 10.5, 11.0}));

  const vtkNew<vtkHDFReader> frame;
  frame->SetFileName("moved/fields/fields_000000007.hdf");
  frame->Update();
  vtkDataSet* image = frame->GetOutputAsDataSet();
  for (vtkIdType number = 0; number < image->GetNumberOfPoints(); ++number) {
    Point point{};
    image->GetPoint(number, point.data());
    const auto within = [&](std::size_t axis) {
      return point[axis] > bounds[2 * axis] && point[axis] < bounds[2 * axis + 1];
    };
    EXPECT_EQ(image->GetPointData()->GetArray("solid")->GetTuple1(number),
              within(0) && within(1) && within(2) ? 1 : 0);
  }
}

TEST_F(Readers, Hdf5FindsTheDocumentedLayout) {
  using io::hdf5::Handle;
  write_series(variants[1].overrides);
  const Handle file(H5Fopen("moved/fields/fields_000000006.hdf", H5F_ACC_RDONLY, H5P_DEFAULT));
  const auto number = [&](const char* name) {
    double value = 0;
    H5Aread(Handle(H5Aopen(file.id(), name, H5P_DEFAULT)).id(), H5T_NATIVE_DOUBLE, &value);
    return value;
  };
  EXPECT_EQ(number("format_version"), 1);
  EXPECT_EQ(number("step"), 6);
  EXPECT_EQ(number("time"), 0.03);

  const Handle velocity(H5Dopen2(file.id(), "/fields/velocity", H5P_DEFAULT));
  std::array<hsize_t, 4> shape{};
  H5Sget_simple_extent_dims(Handle(H5Dget_space(velocity.id())).id(), shape.data(), nullptr);
  EXPECT_THAT(shape, testing::ElementsAre(1, 5, 7, 3));
  EXPECT_GT(H5Tequal(Handle(H5Dget_type(velocity.id())).id(), H5T_NATIVE_FLOAT), 0);
  const Handle units(H5Aopen(velocity.id(), "units", H5P_DEFAULT));
  std::array<char, 16> text{};
  H5Aread(units.id(), Handle(H5Aget_type(units.id())).id(), text.data());
  EXPECT_STREQ(text.data(), "m/s");
}

}  // namespace
}  // namespace slipstream::tests
