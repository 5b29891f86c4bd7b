// The cells beside each face of the box, for kernels that keep a table for a face.
#pragma once

#include <cstddef>

#include "gpu/box.hpp"
#include "gpu/portable.hpp"

namespace slipstream::engine {

using gpu::Box;
using gpu::Index;

/// Face 2 * axis is the low face of an axis, and face 2 * axis + 1 is the high one.
inline constexpr int face_count = 6;

/// Returns the cells of `slab` that touch a face of a grid of `size`. The box is empty if none do.
constexpr Box face_cells(const Index& size, const Box& slab, int face) {
  const int at = face % 2 == 0 ? 0 : size[face / 2] - 1;
  return slab.intersection(slab.with_range(face / 2, at, at + 1));
}

/// Returns a cell's index in its face's table, which lists `face_cells` in storage order.
SLIPSTREAM_PORTABLE std::ptrdiff_t face_index(const Index& size, int first_plane, int face,
                                              const Index& cell) {
  if (face / 2 == 2) return std::ptrdiff_t{cell[1]} * size[0] + cell[0];
  const int across = 1 - face / 2;
  return std::ptrdiff_t{cell[2] - first_plane} * size[across] + cell[across];
}

/// Returns a mask with a bit for each of the two faces of `axis` that the cell at index `i` touches.
SLIPSTREAM_PORTABLE unsigned faces_beside(const Index& size, int axis, int i) {
  return ((i == 0 ? 1U : 0U) | (i == size[axis] - 1 ? 2U : 0U)) << (2 * axis);
}

}  // namespace slipstream::engine
