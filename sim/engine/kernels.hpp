// The engine's own kernels.
#pragma once

#include <cmath>

#include "gpu/atomic.hpp"
#include "sim/engine/output/pack.hpp"

namespace slipstream::engine {

/// Runs over words along the first axis. It copies them to pinned memory, and says how far the device has
/// come.
struct Report {
  const gpu::Word* from = nullptr;
  gpu::Word* to = nullptr;
  gpu::Word* progress = nullptr;
  gpu::Word states_done = 0;

  SLIPSTREAM_PORTABLE void operator()(const gpu::Index& at) const {
    to[at[0]] = from[at[0]];
    if (at[0] == 0) gpu::post(*progress, states_done);
  }
};

/// A reader of the means, or of the fluctuations' rms.
struct ReadAverage {
  gpu::View<double> means;
  gpu::View<double> squares;  ///< Null for the means.
  int components = 1;
  double samples = 1;

  SLIPSTREAM_PORTABLE Sample operator()(const gpu::Index& cell) const {
    if (std::bit_cast<gpu::Word>(means(cell, 0)) == std::bit_cast<gpu::Word>(double{blank_mean}))
      return Sample::blank();
    const auto entry = [&](int component) {
      if (component >= components) return 0.0;
      return squares.data == nullptr ? means(cell, component) : std::sqrt(squares(cell, component) / samples);
    };
    return {{entry(0), entry(1), entry(2)}, false};
  }
};

/// Copies between an array and a block of a checkpoint. Its first axis runs over each cell's components too,
/// so that neighbouring threads touch neighbouring values of the block, which may be the host's.
template <class Real>
struct Transfer {
  gpu::View<Real> array;
  gpu::Index axes{};  ///< The grid's axis for each storage axis.
  int components = 1;
  gpu::Box block;
  Real* values = nullptr;
  bool saves = true;

  SLIPSTREAM_PORTABLE void operator()(const gpu::Index& at) const {
    const gpu::Index cell{at[0] / components, at[1], at[2]};
    Real& kept = values[block.linear_index(cell) * components + at[0] % components];
    Real& live = array(gpu::permute(cell, axes), at[0] % components);
    (saves ? kept : live) = saves ? live : kept;
  }
};

}  // namespace slipstream::engine
