// The extent, origin and spacing with which VTK sees a series.
#pragma once

#include "io/sink.hpp"

namespace slipstream::io {

/// ParaView 5.11 crashes on a flat extent, so an axis with one point is shown with two, on the cell's faces.
struct Image {
  explicit Image(const Series& series) : points(series.points), origin(series.origin) {
    spacing.fill(series.spacing);
    for (int axis = 0; axis < 3; ++axis) {
      if (points[axis] > 1) continue;
      points[axis] = 2;
      origin[axis] -= series.thickness / 2;
      spacing[axis] = series.thickness;
    }
  }

  Triple points;
  std::array<double, 3> origin;
  std::array<double, 3> spacing{};
};

}  // namespace slipstream::io
