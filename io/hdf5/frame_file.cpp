#include "io/hdf5/frame_file.hpp"

#include <algorithm>

#include "io/encoder.hpp"
#include "io/hdf5/overlapping_amr.hpp"
#include "io/vtk_extent.hpp"

namespace slipstream::io {
namespace {

using hdf5::check;
using hdf5::Handle;

constexpr std::int64_t frame_format_version = 1;

void describe_image(const Handle& image, const Series& series) {
  const auto [shown, origin, spacing] = Image(series);
  using Integers = std::vector<std::int64_t>;
  hdf5::set_attribute(image, "Type", "ImageData");
  hdf5::set_attribute(image, "Version", Integers{1, 0});
  hdf5::set_attribute(image, "WholeExtent", Integers{0, shown[0] - 1, 0, shown[1] - 1, 0, shown[2] - 1});
  hdf5::set_attribute(image, "Origin", origin);
  hdf5::set_attribute(image, "Spacing", spacing);
  hdf5::set_attribute(image, "Direction", std::vector<double>{1, 0, 0, 0, 1, 0, 0, 0, 1});
}

/// Shows the stored field to VTK without a second copy: as a link, or as a virtual dataset that repeats it.
void show(const Handle& point_data, const Series& series, const Field& field) {
  const std::string source = "/fields/" + field.name;
  const Triple shown = Image(series).points;
  if (shown == series.points) {
    check(H5Lcreate_hard(point_data.id(), source.c_str(), point_data.id(), field.name.c_str(), H5P_DEFAULT,
                         H5P_DEFAULT));
    return;
  }
  const Handle mapping = hdf5::creation_properties(H5P_DATASET_CREATE);
  const Handle stored = hdf5::make_space(shape_of(field, series.points));
  for (int z = 0; z < shown[2]; z += series.points[2]) {
    for (int y = 0; y < shown[1]; y += series.points[1]) {
      for (int x = 0; x < shown[0]; x += series.points[0]) {
        const Handle copy = block_of(field, shown, {x, y, z}, series.points);
        check(H5Pset_virtual(mapping.id(), copy.id(), ".", source.c_str(), stored.id()));
      }
    }
  }
  Handle(H5Dcreate2(point_data.id(), field.name.c_str(), value_type(series, field),
                    hdf5::make_space(shape_of(field, shown)).id(), H5P_DEFAULT, mapping.id(), H5P_DEFAULT))
      .close();
}

void stamp_frame(const Handle& file, const Stamp& stamp) {
  hdf5::set_attribute(file, "format_version", frame_format_version);
  hdf5::set_attribute(file, "step", stamp.step);
  hdf5::set_attribute(file, "time", stamp.time);
}

void describe_frame(const Handle& file, const Series& series, const Stamp& stamp) {
  stamp_frame(file, stamp);
  if (!series.refined.empty()) return describe_levels(file, series);
  const Handle image = hdf5::make_group(file, "VTKHDF");
  const Handle point_data = hdf5::make_group(image, "PointData");
  describe_image(image, series);
  for (const Field& field : series.fields) show(point_data, series, field);
}

class FrameEncoder final : public Encoder {
 public:
  FrameEncoder(const Series& series, Publisher& publisher) : series_(series), publisher_(publisher) {}

  void write(const FramePart& part) override {
    if (part.starts_frame()) file_.emplace(publisher_.place_for(part.stamp.step), series_);
    file_->write(part);
    if (!part.ends_frame()) return;
    publisher_.add(part.stamp, close_frame(*file_, series_, part.stamp));
  }

 private:
  const Series& series_;
  Publisher& publisher_;
  std::optional<ArrayFile> file_;
};

}  // namespace

std::unique_ptr<AtomicFile> close_frame(ArrayFile& file, const Series& series, const Stamp& stamp) {
  return file.close([&](const Handle& handle) { describe_frame(handle, series, stamp); });
}

std::unique_ptr<AtomicFile> close_part(ArrayFile& file, const Series& share, const Stamp& stamp) {
  if (share.refined.empty()) return close_frame(file, share, stamp);
  return file.close([&](const Handle& handle) { stamp_frame(handle, stamp); });
}

std::unique_ptr<Encoder> make_frame_encoder(const Series& series, Publisher& publisher) {
  return std::make_unique<FrameEncoder>(series, publisher);
}

}  // namespace slipstream::io
