// Writes meshes, through VTK.
#include <vtkCellArray.h>
#include <vtkNew.h>
#include <vtkPolyData.h>
#include <vtkSTLWriter.h>
#include <vtkXMLPolyDataWriter.h>

#include "io/mesh/mesh.hpp"

namespace slipstream::io {
namespace {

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
