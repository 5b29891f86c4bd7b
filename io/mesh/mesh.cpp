#include "io/mesh/mesh.hpp"

#include <fmt/format.h>
#include <vtkCellArray.h>
#include <vtkCommand.h>
#include <vtkExecutive.h>
#include <vtkNew.h>
#include <vtkOBJReader.h>
#include <vtkPLYReader.h>
#include <vtkPolyData.h>
#include <vtkSTLReader.h>
#include <vtkSTLWriter.h>
#include <vtkTriangleFilter.h>
#include <vtkXMLPolyDataWriter.h>

#include <boost/algorithm/string.hpp>
#include <cmath>
#include <fstream>
#include <span>

#include "io/mesh/mesh_length.hpp"
#include "io/mesh/plain_obj.hpp"

namespace slipstream::io {
namespace {

/// VTK's readers report a failure only through this event. Listening also keeps them from printing it.
struct Complaints {
  void hear(vtkObject* /*sender*/, unsigned long event, void* text) {
    if (event != vtkCommand::ErrorEvent || !first.empty()) return;
    first = static_cast<const char*>(text);
    first.erase(0, first.find("): ") + 2);  // What comes before is a place in VTK's source.
    boost::trim(first);
  }

  std::string first;
};

vtkSmartPointer<vtkPolyData> read_with(vtkAbstractPolyDataReader* reader, const Path& path) {
  Complaints complaints;
  for (const auto event : {vtkCommand::ErrorEvent, vtkCommand::WarningEvent}) {
    reader->AddObserver(event, &complaints, &Complaints::hear);
    reader->GetExecutive()->AddObserver(event, &complaints, &Complaints::hear);
  }
  reader->SetFileName(path.c_str());
  reader->Update();
  if (!complaints.first.empty()) throw BadMesh("is damaged or cut short: " + complaints.first);
  return reader->GetOutput();
}

vtkSmartPointer<vtkPolyData> read_text_with(vtkAbstractPolyDataReader* reader, const std::string& text) {
  const TemporaryFolder folder;
  publish_text(folder.path() / "mesh", text);
  return read_with(reader, folder.path() / "mesh");
}

vtkSmartPointer<vtkPolyData> read_polygons(const Path& path) {
  const std::string ending = boost::to_lower_copy(path.extension().string());
  if (ending == ".stl") {
    require_whole_stl(path);
    const vtkNew<vtkSTLReader> reader;
    reader->MergingOff();  // It is slow, and cannot take points that are not finite.
    std::ifstream file(path);
    std::string start(3, '\0');
    if (!file.read(start.data(), 3) || start != "\xEF\xBB\xBF") return read_with(reader, path);
    return read_text_with(reader, {std::istreambuf_iterator(file), {}});
  }
  if (ending == ".ply") {
    require_whole_ply(path);
    return read_with(vtkNew<vtkPLYReader>(), path);
  }
  if (ending == ".obj") return read_text_with(vtkNew<vtkOBJReader>(), plain_obj(path));
  throw BadMesh("does not end in .stl, .obj or .ply; export it as one of those");
}

template <class Visit>
void for_each_polygon(vtkPolyData& data, const Visit& visit) {
  vtkCellArray* polygons = data.GetPolys();
  vtkIdType count = 0;
  const vtkIdType* corners = nullptr;
  for (polygons->InitTraversal(); polygons->GetNextCell(count, corners) != 0;)
    visit(std::span(corners, count));
}

vtkSmartPointer<vtkPolyData> to_vtk(const Mesh& mesh) {
  const vtkNew<vtkPoints> points;
  points->SetDataTypeToDouble();
  for (const auto& point : mesh.points) points->InsertNextPoint(point.data());
  const vtkNew<vtkCellArray> triangles;
  for (const auto& [a, b, c] : mesh.triangles) triangles->InsertNextCell({a, b, c});
  auto data = vtkSmartPointer<vtkPolyData>::New();
  data->SetPoints(points);
  data->SetPolys(triangles);
  return data;
}

}  // namespace

Mesh read_mesh(const Path& path) {
  std::error_code error;
  const std::uintmax_t bytes = std::filesystem::file_size(path, error);
  if (error) throw BadMesh("cannot be read: " + error.message());
  if (bytes == 0) throw BadMesh("is empty; export it again");
  constexpr std::uintmax_t most_gibibytes = 8;
  if (bytes > most_gibibytes << 30)
    throw BadMesh(fmt::format("is larger than the limit of {} GiB; export it more coarsely, or as binary STL",
                              most_gibibytes));

  vtkSmartPointer<vtkPolyData> data = read_polygons(path);
  Mesh mesh;
  mesh.points.resize(data->GetNumberOfPoints());
  for (vtkIdType index = 0; index < data->GetNumberOfPoints(); ++index) {
    auto& point = mesh.points[index];
    data->GetPoint(index, point.data());
    if (!std::isfinite(point[0] + point[1] + point[2])) {
      throw BadMesh(fmt::format("has a vertex that is not finite: ({}, {}, {}); export it again", point[0],
                                point[1], point[2]));
    }
  }
  for_each_polygon(*data, [&](std::span<const vtkIdType> corners) {
    for (const vtkIdType corner : corners) {
      if (corner < 0 || corner >= data->GetNumberOfPoints())
        throw BadMesh("is damaged: a face has a vertex that is not in the file");
    }
  });
  if (data->GetPolys()->GetMaxCellSize() > 3) {
    const vtkNew<vtkTriangleFilter> filter;
    filter->SetInputData(data);
    filter->Update();
    data = filter->GetOutput();
  }
  for_each_polygon(*data, [&](std::span<const vtkIdType> corners) {
    if (corners.size() == 3) std::ranges::copy(corners, mesh.triangles.emplace_back().begin());
  });
  if (mesh.triangles.empty()) throw BadMesh("has no triangles; export it again, as a surface");
  require_few_faces(mesh.triangles.size());
  return mesh;
}

void publish_mesh(const Path& path, const Mesh& mesh) {
  const vtkNew<vtkXMLPolyDataWriter> writer;
  writer->SetInputData(to_vtk(mesh));
  writer->SetCompressorTypeToNone();
  writer->SetDataModeToBinary();  // With expat 2.6 or later, ParaView 5.11 fails on appended data.
  writer->WriteToOutputStringOn();
  writer->Write();
  publish_text(path, writer->GetOutputString());
}

void write_stl(const Path& path, const Mesh& mesh) {
  const vtkNew<vtkSTLWriter> writer;
  writer->SetInputData(to_vtk(mesh));
  writer->SetFileName(path.c_str());
  writer->SetFileTypeToBinary();
  writer->Write();
  if (writer->GetErrorCode() != 0) throw std::runtime_error("cannot write " + path.string());
}

}  // namespace slipstream::io
