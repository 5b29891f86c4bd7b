// Which cells an output stream takes.
#pragma once

#include "gpu/box.hpp"

namespace slipstream::engine {

/// Every `stride`th cell of a box on the grid's axes. The cells that it takes are its points, counted from 0.
struct Selection {
  gpu::Box cells;
  int stride = 1;

  constexpr gpu::Index cell(const gpu::Index& point) const {
    return {cells.low[0] + stride * point[0], cells.low[1] + stride * point[1],
            cells.low[2] + stride * point[2]};
  }

  constexpr gpu::Box points_in(const gpu::Box& box) const {
    const gpu::Box shared = cells.intersection(box);
    if (shared.empty()) return {};
    gpu::Box result;
    for (int axis = 0; axis < 3; ++axis) {
      result.low[axis] = gpu::ceil_div(shared.low[axis] - cells.low[axis], stride);
      result.high[axis] = gpu::ceil_div(shared.high[axis] - cells.low[axis], stride);
    }
    return result.empty() ? gpu::Box{} : result;
  }

  /// Returns the cells from the first point of `points` up to where the next points would be.
  constexpr gpu::Box cells_of(const gpu::Box& points) const { return {cell(points.low), cell(points.high)}; }
};

}  // namespace slipstream::engine
