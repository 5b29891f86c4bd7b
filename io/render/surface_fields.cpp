// Writes fields on a body's surface as .vtp files.
#include <vtkPointData.h>

#include "io/encoder.hpp"
#include "io/render/poly_data.hpp"
#include "io/surface_map.hpp"

namespace slipstream::io {
namespace {

/// Returns a field's values at the facets of all boxes, in the order of the boxes.
std::vector<double> facet_values(Boxes frame, std::size_t field) {
  std::vector<double> values;
  for (const FramePart& box : frame) {
    const auto* first = reinterpret_cast<const double*>(box.values[field].data());
    values.insert(values.end(), first, first + box.values[field].size() / sizeof(double));
  }
  return values;
}

vtkSmartPointer<vtkPolyData> mesh_of(const SurfaceMap& map) {
  vtkSmartPointer<vtkPolyData> data = to_vtk(map.mesh);
  const vtkNew<vtkCellArray> lines;
  for (const auto& [from, to] : map.lines) lines->InsertNextCell({from, to});
  data->SetLines(lines);
  std::vector<double> normals;
  for (const auto& normal : map.normals) normals.insert(normals.end(), normal.begin(), normal.end());
  data->GetPointData()->SetNormals(make_array({"Normals", 3, "1"}, normals));
  return data;
}

class SurfaceEncoder final : public WholeFrameEncoder {
 public:
  SurfaceEncoder(const Series& series, Publisher& publisher)
      : series_(series), publisher_(publisher), map_(series.surface()), data_(mesh_of(map_)) {}

  std::string warning() const override {
    return map_.mesh.points.empty() ? "output." + series_.name + " is empty, since no fluid touches that body"
                                    : "";
  }

 private:
  void encode(Boxes frame) override {
    const Stamp& stamp = frame.front().stamp;
    const std::optional<SurfaceMap> moved = map_.at ? std::optional(map_.at(stamp.step)) : std::nullopt;
    if (moved) data_ = mesh_of(*moved);
    for (const SurfaceMap::Output& output : moved ? moved->outputs : map_.outputs) {
      data_->GetPointData()->AddArray(
          make_array(output.field, output.evaluate(facet_values(frame, output.source))));
    }
    data_->GetPointData()->SetActiveScalars(map_.outputs.front().field.name.c_str());
    publisher_.add(stamp,
                   unpublished_file(publisher_.place_for(stamp.step), vtp_text(data_, series_.compress)));
  }

  const Series& series_;
  Publisher& publisher_;
  SurfaceMap map_;
  vtkSmartPointer<vtkPolyData> data_;
};

}  // namespace

std::unique_ptr<Encoder> make_surface_encoder(const Series& series, Publisher& publisher) {
  return series.surface ? std::make_unique<SurfaceEncoder>(series, publisher)
                        : make_isosurface_encoder(series, publisher);
}

}  // namespace slipstream::io
