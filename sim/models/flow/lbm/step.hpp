// One time step of the flow model over some planes, and what its CPU and CUDA traversals share.
//
// Both march a tile along z. At each plane they expand the moments into populations, and each column gathers
// those that arrive. Populations moving down complete the cell below, and those moving up wait for the cell
// above. The traversals ignore bodies and patches: boundary/link_rules.hpp then recomputes the cells beside
// them.
#pragma once

#include "gpu/stream.hpp"
#include "gpu/view.hpp"
#include "sim/models/flow/boundary/walls.hpp"
#include "sim/models/flow/lbm/collision.hpp"
#include "sim/models/flow/lbm/stability_check.hpp"

namespace slipstream::flow {

template <int Dimensions, class Real>
struct Step {
  gpu::View<const Real> in;
  gpu::View<Real> out;
  int first_plane = 0;
  int end_plane = 0;
  Collision<Real> collision;
  Relaxation<Real> relaxation;
  Walls<Real> walls;
  StabilityCheck<Dimensions, Real> stability;

  SLIPSTREAM_PORTABLE bool to_third_order() const { return collision.eddy > 0; }

  SLIPSTREAM_PORTABLE void inspect(const Index& cell,
                                   unsigned skipped = is_solid_cell | is_boundary_cell) const {
    stability.inspect(in, out, cell, skipped);
  }
};

/// What a column of cells carries from one plane to the next.
template <int Dimensions, class Real>
struct Column {
  Moments<Real> sums;  ///< The previous plane's sums, which lack only the populations from this plane.
  Layer<Real> rising;  ///< The populations that move up from the previous plane into this one.

  /// Takes in a plane, and returns the complete sums of the cell below it.
  /// `arriving(Direction)` is the population of this plane that moves into the column.
  template <class Arriving>
  SLIPSTREAM_PORTABLE Moments<Real> advance(const Arriving& arriving) {
    Moments<Real> below = sums;
    add_layer<-1>(below, gather<Dimensions, -1, Real>(arriving));
    sums = {};
    add_layer<1>(sums, rising);
    add_layer<0>(sums, gather<Dimensions, 0, Real>(arriving));
    rising = gather<Dimensions, 1, Real>(arriving);
    return below;
  }
};

template <int Dimensions, class Real>
void step_on_cpu(gpu::Stream& stream, const Step<Dimensions, Real>& step);

template <int Dimensions, class Real>
void step_on_gpu(gpu::Stream& stream, const Step<Dimensions, Real>& step);

}  // namespace slipstream::flow
