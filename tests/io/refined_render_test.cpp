// Tests the isosurfaces, pictures and surface streams of series with refined boxes.
#include <gmock/gmock.h>
#include <vtkCellArray.h>
#include <vtkDataArray.h>
#include <vtkMath.h>
#include <vtkNew.h>
#include <vtkPointData.h>
#include <vtkPolyData.h>
#include <vtkXMLPolyDataReader.h>

#include <cmath>
#include <numbers>

#include "io/render/finest_plane.hpp"
#include "io/surface_map.hpp"
#include "tests/io/refined_frames.hpp"
#include "tests/support/program.hpp"

namespace slipstream::tests {
namespace {

constexpr const char* nested_surface = "out/s/s_000000007.vtp";
constexpr const char* nested_picture = "out/s/s_000000007.png";

struct WrittenSurface {
  WrittenSurface() {
    reader->SetFileName(nested_surface);
    reader->Update();
    mesh = reader->GetOutput();
    const vtkNew<vtkIdList> ids;
    for (vtkIdType cell = 0; cell < mesh->GetNumberOfPolys(); ++cell) {
      mesh->GetPolys()->GetCellAtId(cell, ids);
      for (int side = 0; side < 3; ++side) ++edges[{ids->GetId(side), ids->GetId((side + 1) % 3)}];
      volume += vtkMath::Determinant3x3(point(ids->GetId(0)).data(), point(ids->GetId(1)).data(),
                                        point(ids->GetId(2)).data()) /
                6;
    }
  }

  Position point(vtkIdType number) const {
    Position at{};
    mesh->GetPoint(number, at.data());
    return at;
  }
  double value(const char* array, vtkIdType number, int component = 0) const {
    return mesh->GetPointData()->GetArray(array)->GetComponent(number, component);
  }
  /// Returns the edges that are not matched by as many in the other direction.
  std::vector<std::array<vtkIdType, 2>> open_edges() const {
    std::vector<std::array<vtkIdType, 2>> open;
    for (const auto& [edge, count] : edges) {
      const auto back = edges.find({edge[1], edge[0]});
      if (back == edges.end() || back->second != count) open.push_back(edge);
    }
    return open;
  }

  vtkNew<vtkXMLPolyDataReader> reader;
  vtkPolyData* mesh = nullptr;
  std::map<std::array<vtkIdType, 2>, int>
      edges;  ///< It counts the triangles that run along each directed edge.
  double volume = 0;
};

/// The sphere passes through all three levels, and round edges and corners of their boxes.
constexpr Position ball_centre{2.93, 5.11, 12.07};
constexpr double ball_radius = 1.6;

/// The pressure is the distance from the centre, along the axes that are not flat. So is the velocity's size.
Formula distance_in(const io::Series& series) {
  return [points = series.points](const Position& at, int /*level*/, std::size_t field, int component) {
    Position offset{};
    for (int axis = 0; axis < 3; ++axis) offset[axis] = points[axis] == 1 ? 0 : at[axis] - ball_centre[axis];
    return field == 0 ? std::hypot(offset[0], offset[1], offset[2]) : offset[component];
  };
}

io::Series ball_series(std::string_view flat = "") {
  io::Series series = nested_series(io::Format::vtp, flat);
  series.iso_value = ball_radius;
  return series;
}

class RefinedRender : public InEmptyFolder {};

TEST_F(RefinedRender, ASphereAcrossThreeLevelsIsWatertightAndFinerInFinerBoxes) {
  const io::Series series = ball_series();
  const Formula distance = distance_in(series);
  write_nested(series, distance);
  const WrittenSurface ball;
  EXPECT_THAT(ball.open_edges(), testing::IsEmpty());
  for (const auto& [edge, count] : ball.edges) ASSERT_EQ(count, 1);
  EXPECT_EQ(ball.mesh->GetNumberOfPoints() - std::ssize(ball.edges) / 2 + ball.mesh->GetNumberOfPolys(), 2);
  // The triangles face the lower values, and their chords cut off a little of the ball.
  EXPECT_NEAR(-ball.volume / (4 * std::numbers::pi / 3 * std::pow(ball_radius, 3)), 0.98, 0.015);

  std::array<int, 3> vertices{};
  for (vtkIdType number = 0; number < ball.mesh->GetNumberOfPoints(); ++number) {
    const Position at = ball.point(number);
    const io::Series& box = finest_at(series, at);
    ++vertices[box.level];
    // Linear interpolation errs by length^2 / (8 radius), and an edge may reach into a coarser cell.
    ASSERT_NEAR(distance(at, 0, 0, 0), ball_radius, std::pow(1.7 * box.spacing, 2) / (8 * ball_radius));
    ASSERT_NEAR(ball.value("pressure", number), ball_radius, 1e-6);
    double alignment = 0;
    for (int axis = 0; axis < 3; ++axis) {
      ASSERT_NEAR(ball.value("velocity", number, axis), at[axis] - ball_centre[axis], 1e-6);
      alignment += ball.value("Normals", number, axis) * (at[axis] - ball_centre[axis]) / ball_radius;
    }
    ASSERT_NEAR(alignment, -1, 0.05);
  }
  EXPECT_THAT(vertices, testing::Each(testing::Gt(20)));
}

TEST_F(RefinedRender, AVectorsIsosurfaceHasTheArraysAndTheSideOfAnUnrefinedOne) {
  io::Series series = ball_series();
  std::swap(series.fields[0], series.fields[1]);
  series.value_bytes = sizeof(double);
  const Formula swapped = [distance = distance_in(series)](const Position& at, int level, std::size_t field,
                                                           int component) {
    return distance(at, level, 1 - field, component);
  };
  write_nested(series, swapped);
  const WrittenSurface refined;
  series.refined.clear();
  write_nested(series, swapped);
  const WrittenSurface plain;
  EXPECT_NEAR(refined.volume / plain.volume, 1.035, 0.025);
  vtkPointData* data = refined.mesh->GetPointData();
  ASSERT_EQ(data->GetNumberOfArrays(), plain.mesh->GetPointData()->GetNumberOfArrays());
  for (int index = 0; index < data->GetNumberOfArrays(); ++index) {
    vtkDataArray* other = plain.mesh->GetPointData()->GetArray(data->GetArrayName(index));
    ASSERT_NE(other, nullptr) << data->GetArrayName(index);
    EXPECT_EQ(other->GetDataType(), data->GetArray(index)->GetDataType());
  }
  EXPECT_NE(data->GetArray("velocity_magnitude"), nullptr);
  // ParaView colours by these.
  EXPECT_STREQ(data->GetScalars()->GetName(), "pressure");
  EXPECT_STREQ(plain.mesh->GetPointData()->GetScalars()->GetName(), "pressure");
}

TEST_F(RefinedRender, NoiseLeavesNoCracksEvenWhereBoxesTouch) {
  io::Series series = nested_series(io::Format::vtp);
  series.refined[1].origin[0] -= 6 * series.refined[1].spacing;
  write_nested(series, [](const Position& at, int /*level*/, std::size_t /*field*/, int /*component*/) {
    const bool is_at_outline =
        std::abs(at[0] - 4) > 4.5 || std::abs(at[1] - 5) > 2.5 || std::abs(at[2] - 12) > 1.5;
    return is_at_outline ? -1 : std::sin(1e4 * std::sin(at[0] + 17 * at[1] + 31 * at[2]));
  });
  const WrittenSurface foam;
  EXPECT_GT(foam.mesh->GetNumberOfPolys(), 10000);
  EXPECT_THAT(foam.open_edges(), testing::IsEmpty());
}

TEST_F(RefinedRender, AnIsolineIsOneClosedBandBetweenTheFacesOfLevel0) {
  for (int axis = 0; axis < 3; ++axis) {
    const io::Series series = ball_series(std::string(1, "xyz"[axis]));
    write_nested(series, distance_in(series));
    const WrittenSurface band;
    std::map<double, double> rims;
    for (const auto& [from, to] : band.open_edges()) {
      const Position a = band.point(from);
      const Position b = band.point(to);
      ASSERT_EQ(a[axis], b[axis]);
      ASSERT_NEAR(distance_in(series)(a, 0, 0, 0), ball_radius, 0.03);
      rims[a[axis] - lower_corner[axis]] += std::hypot(a[0] - b[0], a[1] - b[1], a[2] - b[2]);
    }
    const auto circle = testing::DoubleNear(0.994 * 2 * std::numbers::pi * ball_radius, 0.06);
    EXPECT_THAT(rims, testing::ElementsAre(testing::Pair(0, circle), testing::Pair(coarse_spacing, circle)));
  }
}

TEST_F(RefinedRender, AnIsosurfaceMayBeEmpty) {
  io::Series series = ball_series();
  series.iso_value = -1;
  write_nested(series, distance_in(series));
  EXPECT_THAT(read_file(nested_surface), testing::HasSubstr("NumberOfPoints=\"0\""));
}

TEST_F(RefinedRender, APictureEqualsThatOfAUniformGridWithTheFinestValues) {
  for (const char* flat : {"x", "y", "z", "yz"}) {
    const io::Series series = nested_series(io::Format::png, flat);
    // The values are constant within the cells of a level, and some cells of each level are solid.
    const auto pattern = [&](const Position& at, int level) {
      double sum = 40.0 * level;
      for (int axis = 0; axis < 3; ++axis) {
        if (series.points[axis] > 1)
          sum += (axis + 1) * std::floor(std::ldexp(at[axis] / coarse_spacing, level));
      }
      return std::fmod(sum, 11) == 0 ? std::nan("") : sum;
    };
    write_nested(series, [&](const Position& at, int level, std::size_t, int) { return pattern(at, level); });
    const std::string picture = read_file(nested_picture);

    io::Series uniform = series;
    uniform.refined.clear();
    uniform.spacing = uniform.thickness = coarse_spacing / 4;
    for (int axis = 0; axis < 3; ++axis) {
      if (axis != io::FinestPlane(series).normal()) uniform.points[axis] *= 4;
      uniform.origin[axis] = lower_corner[axis] + uniform.spacing / 2;
    }
    write_nested(uniform, [&](const Position& at, int, std::size_t, int) {
      return pattern(at, finest_at(series, at).level);
    });
    EXPECT_GT(picture.size(), 5000);
    EXPECT_TRUE(picture == read_file(nested_picture)) << flat;
  }
}

TEST(FinestPlane, StopsAtTheLastLevelThatFits) {
  io::Series series = nested_series(io::Format::png, "z");
  for (const auto& [width, level] : {std::pair{2048, 2}, {2049, 1}, {8192, 1}, {8193, 0}, {100000, 0}}) {
    series.points = {width, 1024, 1};
    EXPECT_EQ(io::FinestPlane(series).level(), level) << width;
  }
}

TEST_F(RefinedRender, SeveralRanksWriteTheSameFilesAsOne) {
  for (const auto& [series, file] :
       {std::pair{ball_series(), nested_surface}, {nested_series(io::Format::png, "y"), nested_picture}}) {
    write_nested(series, distance_in(series));
    const std::string alone = read_file(file);
    EXPECT_GT(alone.size(), 5000);
    for (const int ranks : {2, 3}) {
      write_nested(series, distance_in(series), ranks);
      EXPECT_TRUE(read_file(file) == alone) << file << " on " << ranks;
    }
  }
}

TEST_F(RefinedRender, ASurfaceStreamGetsTheFacetsOfAllBoxesInOrder) {
  for (const std::array<int, 4>& facets : {std::array{5, 0, 4, 7}, {0, 0, 16, 0}}) {
    io::Series series = nested_series(io::Format::vtp);
    series.value_bytes = sizeof(double);
    for (int number = 0, first = 0; number < series.boxes(); first += facets[number++]) {
      io::Series& box = number == 0 ? series : series.refined[number - 1];
      box.points = {facets[number], 1, 1};
      box.origin[0] = first;
      box.spacing = 1;
    }
    series.surface = [] {
      io::SurfaceMap map;
      map.mesh.points.resize(16);
      map.normals.resize(16);
      map.outputs.push_back({{"shear", 3, "Pa"}, 1, [](std::span<const double> values) {
                               return std::vector(values.begin(), values.end());
                             }});
      return map;
    };
    for (const int ranks : {1, 3}) {
      write_nested(
          series, [](const Position& at, int, std::size_t, int component) { return 3 * at[0] + component; },
          ranks);
      const WrittenSurface skin;
      ASSERT_EQ(skin.mesh->GetPointData()->GetArray("shear")->GetNumberOfValues(), 48);
      for (int index = 0; index < 48; ++index) EXPECT_EQ(skin.value("shear", index / 3, index % 3), index);
    }
  }
}

}  // namespace
}  // namespace slipstream::tests
