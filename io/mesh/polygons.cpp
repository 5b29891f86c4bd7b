#include "io/mesh/polygons.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <vtkCellArray.h>
#include <vtkNew.h>
#include <vtkPolyData.h>
#include <vtkTriangleFilter.h>

#include <algorithm>
#include <cmath>

namespace slipstream::io {
namespace {

void require_sound(const Polygons& polygons) {
  for (const auto& point : polygons.points) {
    if (!std::isfinite(point[0] + point[1] + point[2]))
      throw BadMesh(
          fmt::format("has a vertex that is not finite: ({}); export it again", fmt::join(point, ", ")));
  }
  if (!polygons.corners.empty() && std::ranges::max(polygons.corners) >= polygons.points.size())
    throw BadMesh("is damaged: a face has a vertex that is not in the file; export it again");
  std::uintmax_t triangles = 0;
  for (const std::uint32_t size : polygons.sizes) triangles += std::max(size, 2U) - 2;
  require_few_triangles(triangles);
}

std::vector<Mesh::Triangle> cut_into_triangles(const Polygons& polygons) {
  const vtkNew<vtkPoints> points;
  points->SetDataTypeToDouble();
  for (const auto& point : polygons.points) points->InsertNextPoint(point.data());
  const vtkNew<vtkCellArray> faces;
  const std::uint32_t* corner = polygons.corners.data();
  for (const std::uint32_t size : polygons.sizes) {
    const std::vector<vtkIdType> face(corner, corner + size);
    if (size >= 3) faces->InsertNextCell(size, face.data());
    corner += size;
  }
  const vtkNew<vtkPolyData> data;
  data->SetPoints(points);
  data->SetPolys(faces);
  const vtkNew<vtkTriangleFilter> filter;
  filter->SetInputData(data);
  filter->Update();

  std::vector<Mesh::Triangle> triangles;
  vtkCellArray* cut = filter->GetOutput()->GetPolys();
  vtkIdType size = 0;
  const vtkIdType* corners = nullptr;
  for (cut->InitTraversal(); cut->GetNextCell(size, corners) != 0;)
    std::copy_n(corners, 3, triangles.emplace_back().begin());
  return triangles;
}

}  // namespace

void require_few_triangles(std::uintmax_t count) {
  constexpr std::uintmax_t max_triangles = 100'000'000;
  if (count > max_triangles) {
    throw BadMesh(fmt::format("has {} triangles, and the limit is {} million; export it more coarsely", count,
                              max_triangles / 1'000'000));
  }
}

Mesh triangulate(Polygons polygons) {
  require_sound(polygons);
  Mesh mesh;
  if (std::ranges::all_of(polygons.sizes, [](std::uint32_t size) { return size == 3; })) {
    mesh.triangles.resize(polygons.sizes.size());
    for (std::size_t corner = 0; corner < polygons.corners.size(); ++corner)
      mesh.triangles[corner / 3][corner % 3] = polygons.corners[corner];
  } else {
    mesh.triangles = cut_into_triangles(polygons);
  }
  if (mesh.triangles.empty()) throw BadMesh("has no triangles; export it again, as a surface");
  mesh.points = std::move(polygons.points);
  return mesh;
}

}  // namespace slipstream::io
