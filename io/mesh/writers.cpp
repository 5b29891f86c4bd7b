// Writes meshes, through VTK.
#include <vtkSTLWriter.h>

#include "io/render/poly_data.hpp"

namespace slipstream::io {

void publish_mesh(const Path& path, const Mesh& mesh) {
  publish_text(path, vtp_text(to_vtk(mesh), false));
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
