// Interpolates a DistanceField, on the host or in a kernel.
#pragma once

#include <cstdint>

#include "gpu/box.hpp"
#include "gpu/fast_math.hpp"

namespace slipstream::geometry {

struct DistanceView {
  static constexpr int nodes_a_cell = 2;
  static constexpr int units_a_cell = 63;
  static constexpr std::int8_t far = 126;  ///< Distances end at two cells.

  const std::int8_t* values = nullptr;
  gpu::Index size{};
  std::int8_t beyond = far;  ///< The value outside the nodes, which is negative for a duct.

  /// Takes a position in nodes, and returns a distance in cells.
  template <int Dimensions, class Real>
  SLIPSTREAM_PORTABLE Real at(Real x, Real y, Real z) const {
    constexpr auto unit = Real(1.0 / units_a_cell);
    const auto is_within = [&](Real place, int axis) {
      return place >= 0 && place < static_cast<Real>(size[axis] - 1);
    };
    if (!is_within(x, 0) || !is_within(y, 1) || (Dimensions == 3 && !is_within(z, 2)))
      return unit * static_cast<Real>(beyond);
    const gpu::Index node{static_cast<int>(x), static_cast<int>(y),
                          Dimensions == 3 ? static_cast<int>(z) : 0};
    const auto mix = [](Real low, Real high, Real share) {
      return gpu::multiply_add(share, high - low, low);
    };
    const auto in_row = [&](const std::int8_t* row) {
      return mix(static_cast<Real>(row[0]), static_cast<Real>(row[1]), x - static_cast<Real>(node[0]));
    };
    const auto in_plane = [&](const std::int8_t* row) {
      return mix(in_row(row), in_row(row + size[0]), y - static_cast<Real>(node[1]));
    };
    const std::int8_t* first = values + (node[2] * size[1] + node[1]) * size[0] + node[0];
    if constexpr (Dimensions == 2) return unit * in_plane(first);
    return unit * mix(in_plane(first), in_plane(first + size[0] * size[1]), z - static_cast<Real>(node[2]));
  }
};

}  // namespace slipstream::geometry
