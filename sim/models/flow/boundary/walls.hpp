// The faces of the box, as the step sees them.
//
// Walls and inlets bounce populations back half-way. Beyond them all moments are zero, so nothing streams in
// from there, and a cell beside one then adds what its blocked links return. Beyond a slip wall or an outlet
// lies an altered copy of the last cell. So the bulk of the step needs no special case.
#pragma once

#include "sim/engine/grid/face_cells.hpp"
#include "sim/models/flow/lbm/moments.hpp"

namespace slipstream::flow {

using engine::face_cells, engine::face_count, engine::face_index;

/// A bit for each face through which a population with direction `c` can enter the box.
constexpr unsigned entry_faces(const Index& c) {
  unsigned faces = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (c[axis] != 0) faces |= 1U << (2 * axis + (c[axis] < 0 ? 1 : 0));
  }
  return faces;
}

/// The place of direction `number` among those that enter through `face`.
constexpr int link_index(int dimensions, int face, int number) {
  return count_directions(dimensions, number,
                          [face](const Index& c) { return (entry_faces(c) >> face & 1) != 0; });
}

constexpr int links_a_face(int dimensions) {
  return link_index(dimensions, 0, neighbours);
}

/// The bits of an axis's two faces.
constexpr unsigned both_faces(int axis) {
  return 3U << (2 * axis);
}

template <class Real>
struct Walls {
  Index size{};  ///< Of the whole grid.
  // A bit for each face of a kind. The others are periodic.
  unsigned faces = 0;  ///< Walls and inlets.
  unsigned symmetry_faces = 0;
  unsigned outlets = 0;
  int first_plane = 0;  ///< Of the slab that `pushes` covers.
  /// For a moving wall or an inlet, 6 w c.u of each link of each cell; null for a fixed wall.
  std::array<const Real*, face_count> wall_momentum{};
  /// For each face, at this step: the factor on its pushes, or an outlet's mass.
  const Real* values = nullptr;
  /// How far the mass beyond an outlet moves from the last cell's towards the outlet's. 2 holds it on the
  /// face.
  std::array<Real, face_count> stiffness{};

  /// The faces across `axis` that index `i` lies beyond.
  SLIPSTREAM_PORTABLE unsigned beyond(int axis, int i) const {
    return ((i < 0 ? 1U : 0U) | (i >= size[axis] ? 2U : 0U)) << (2 * axis) &
           (faces | symmetry_faces | outlets);
  }

  /// Where index `i` along `axis` gets its moments from: itself, the last cell, the far side, or -1 for
  /// nowhere.
  SLIPSTREAM_PORTABLE int source(int axis, int i) const {
    if (i >= 0 && i < size[axis]) return i;
    if ((beyond(axis, i) & faces) != 0 || i > size[axis]) return -1;
    return (i < 0) == (beyond(axis, i) == 0) ? size[axis] - 1 : 0;
  }

  /// The same along z, where ghost planes hold the far side, or zeros.
  SLIPSTREAM_PORTABLE int source_plane(int z) const {
    return (beyond(2, z) & ~faces) == 0 ? z : z < 0 ? 0 : z - 1;
  }

  /// Turns the moments from `source` into those beyond the `crossed` faces.
  template <class Value>
  SLIPSTREAM_PORTABLE void extend(Moments<Value>& m, unsigned crossed) const {
    if (crossed == 0 || (crossed & faces) != 0) return;
    const auto mirror = [&](int axis, Moment j, Moment one, Moment other) {
      if ((crossed & symmetry_faces & both_faces(axis)) == 0) return;
      m[j] = -1 * m[j];
      m[one] = -1 * m[one];
      m[other] = -1 * m[other];
    };
    mirror(0, jx, pxy, pxz);
    mirror(1, jy, pxy, pyz);
    mirror(2, jz, pxz, pyz);
    if ((crossed & outlets) == 0) return;
    for (int face = 0; face < face_count; ++face) {
      if (((crossed & outlets) >> face & 1) != 0) m[mass] += stiffness[face] * (values[face] - m[mass]);
    }
  }

  /// The walls and inlets across `axis` that index `i` lies beside.
  SLIPSTREAM_PORTABLE unsigned beside(int axis, int i) const {
    return engine::faces_beside(size, axis, i) & faces;
  }

  /// Adds what the faces in `touched` return to a cell. `leaving(Direction)` gives the cell's own
  /// populations. `taken` has a bit for each direction that a body returns instead.
  template <int Dimensions, class Leaving>
  SLIPSTREAM_PORTABLE void bounce(Moments<Real>& sums, unsigned touched, const Index& cell,
                                  const Leaving& leaving, unsigned taken = 0) const {
    bounce_faces<Dimensions>(sums, touched, cell, leaving, taken,
                             std::make_integer_sequence<int, face_count>{});
  }

 private:
  template <int Dimensions, class Leaving, int... Faces>
  SLIPSTREAM_PORTABLE void bounce_faces(Moments<Real>& sums, unsigned touched, const Index& cell,
                                        const Leaving& leaving, unsigned taken,
                                        std::integer_sequence<int, Faces...> /*faces*/) const {
    (bounce_face<Dimensions, Faces>(sums, touched, cell, leaving, taken), ...);
  }

  template <int Dimensions, int Face, class Leaving>
  SLIPSTREAM_PORTABLE void bounce_face(Moments<Real>& sums, unsigned touched, const Index& cell,
                                       const Leaving& leaving, unsigned taken) const {
    if ((touched >> Face & 1) == 0) return;
    constexpr int links = links_a_face(Dimensions);
    const Real* push = wall_momentum[Face];
    if (push != nullptr) push += links * face_index(size, first_plane, Face, cell);
    for_each_direction<Dimensions>([&](auto c) {
      using C = decltype(c);
      constexpr unsigned entries = entry_faces(neighbour(C::number));
      if constexpr ((entries >> Face & 1) != 0) {
        constexpr int link = link_index(Dimensions, Face, C::number);
        if ((taken >> C::number & 1) != 0) return;
        // A link through the edge between two faces is pushed by both, and returned once, by the later one.
        const Real returned = (touched & entries) >> Face == 1 ? leaving(typename C::Opposite{}) : Real(0);
        add_population<C>(sums, returned + (push != nullptr ? values[Face] * push[link] : Real(0)));
      }
    });
  }
};

}  // namespace slipstream::flow
