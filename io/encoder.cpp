#include "io/encoder.hpp"

#include <cmath>

namespace slipstream::io {
namespace {

template <class Stored>
std::vector<double> reduce_to_scalars(const Field& field, std::span<const std::byte> bytes) {
  const auto* values = reinterpret_cast<const Stored*>(bytes.data());
  std::vector<double> scalars(bytes.size() / sizeof(Stored) / field.components);
  for (double& scalar : scalars) {
    scalar = field.components == 1 || field.only_component ? values[field.only_component.value_or(0)]
                                                           : std::hypot(values[0], values[1], values[2]);
    values += field.components;
  }
  return scalars;
}

/// The entries are in the order of the enum Format.
constexpr std::array encoder_makers{make_frame_encoder, make_surface_encoder, make_picture_encoder};

}  // namespace

SeriesFiles::SeriesFiles(const Folder& folder, Series layout, const ResumePoint& past)
    : series(std::move(layout)),
      publisher(folder, series, past),
      encoder(encoder_makers.at(static_cast<std::size_t>(series.format))(series, publisher)) {}

std::vector<double> scalars_of(const FramePart& frame, std::size_t field) {
  const auto reduce =
      frame.series->value_bytes == sizeof(float) ? reduce_to_scalars<float> : reduce_to_scalars<double>;
  return reduce(frame.series->fields[field], frame.values[field]);
}

std::string scalar_name(const Field& field) {
  if (field.only_component) return field.name + '_' + "xyz"[*field.only_component];
  return field.components == 1 ? field.name : field.name + "_magnitude";
}

}  // namespace slipstream::io
