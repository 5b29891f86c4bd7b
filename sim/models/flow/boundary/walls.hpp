// The boundary conditions on the faces of the box, in the form that the step kernels use.
//
// Walls and inlets use half-way bounce-back. All moments beyond them are zero, so nothing streams in, and a
// cell beside one then adds the populations that bounce back. Beyond a slip wall or an outlet lies an altered
// copy of the last cell. So the bulk of the step needs no special case.
#pragma once

#include "sim/engine/grid/face_cells.hpp"
#include "sim/models/flow/lbm/moments.hpp"

namespace slipstream::flow {

using engine::face_cells, engine::face_count, engine::face_index;

/// Returns a bit for each face through which a population with direction `c` can enter the box.
constexpr unsigned entry_faces(const Index& c) {
  unsigned faces = 0;
  for (int axis = 0; axis < 3; ++axis) {
    if (c[axis] != 0) faces |= 1U << (2 * axis + (c[axis] < 0 ? 1 : 0));
  }
  return faces;
}

/// Returns the index of direction `number` among the directions that enter through `face`.
constexpr int link_index(int dimensions, int face, int number) {
  return count_directions(dimensions, number,
                          [face](const Index& c) { return (entry_faces(c) >> face & 1) != 0; });
}

constexpr int links_a_face(int dimensions) {
  return link_index(dimensions, 0, neighbours);
}

/// Returns the bits of the two faces of an axis.
constexpr unsigned both_faces(int axis) {
  return 3U << (2 * axis);
}

template <class Real>
struct Walls {
  Index size{};  ///< The size of the whole grid, in cells.
  // These three masks have one bit per face. A face that is in none of them is periodic.
  unsigned faces = 0;  ///< The walls and the inlets.
  unsigned symmetry_faces = 0;
  unsigned outlets = 0;
  int first_plane = 0;  ///< The first plane of the slab that `wall_momentum` covers.
  /// The term 6 w c.u for each link of each cell on a moving wall or an inlet. It is null for a fixed wall.
  std::array<const Real*, face_count> wall_momentum{};
  /// Each face's value at this step: the factor on its `wall_momentum`, or an outlet's `mass` moment.
  const Real* values = nullptr;
  /// Beyond an outlet, mass += stiffness * (outlet's mass - mass). With 2, the pressure holds on the face.
  std::array<Real, face_count> stiffness{};

  /// Returns the bits of the non-periodic faces of `axis` that index `i` lies beyond.
  SLIPSTREAM_PORTABLE unsigned beyond(int axis, int i) const {
    return ((i < 0 ? 1U : 0U) | (i >= size[axis] ? 2U : 0U)) << (2 * axis) &
           (faces | symmetry_faces | outlets);
  }

  /// Returns the index that supplies the moments of index `i`: `i` itself, the last cell before a slip wall
  /// or an outlet, the opposite end of a periodic axis, or -1 if there is none.
  SLIPSTREAM_PORTABLE int source(int axis, int i) const {
    if (i >= 0 && i < size[axis]) return i;
    if ((beyond(axis, i) & faces) != 0 || i > size[axis]) return -1;
    return (i < 0) == (beyond(axis, i) == 0) ? size[axis] - 1 : 0;
  }

  /// Does the same along z, where the ghost planes already hold the periodic neighbour or zeros.
  SLIPSTREAM_PORTABLE int source_plane(int z) const {
    return (beyond(2, z) & ~faces) == 0 ? z : z < 0 ? 0 : z - 1;
  }

  /// Turns the moments of the cell that `source` gave into those of the cell beyond the `crossed` faces.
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

  /// Returns the bits of the walls and inlets of `axis` that index `i` lies beside.
  SLIPSTREAM_PORTABLE unsigned beside(int axis, int i) const {
    return engine::faces_beside(size, axis, i) & faces;
  }

  /// Adds to `sums` the populations that bounce back from the `touched` faces. `leaving(Direction)` gives the
  /// cell's own populations. `taken` has a bit for each direction that bounces off a body instead.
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
    const Real* terms = wall_momentum[Face];
    if (terms != nullptr) terms += links * face_index(size, first_plane, Face, cell);
    for_each_direction<Dimensions>([&](auto c) {
      using C = decltype(c);
      constexpr unsigned entries = entry_faces(neighbour(C::number));
      if constexpr ((entries >> Face & 1) != 0) {
        constexpr int link = link_index(Dimensions, Face, C::number);
        if ((taken >> C::number & 1) != 0) return;
        // A link through the edge of two faces gains momentum from both, but only the later face reflects it.
        const Real returned = (touched & entries) >> Face == 1 ? leaving(typename C::Opposite{}) : Real(0);
        add_population<C>(sums, returned + (terms != nullptr ? values[Face] * terms[link] : Real(0)));
      }
    });
  }
};

}  // namespace slipstream::flow
