// Makes a moving body insulating: each cell that it covers takes the mean of the fluid beside it. So nothing
// diffuses into the body, and a cell has a value within the fluid's range when it is uncovered.
#pragma once

#include "sim/models/flow/motion/cuts.hpp"
#include "sim/models/transport/scheme/faces.hpp"

namespace slipstream::transport {

/// The first launch index selects a swept cell.
template <int Dimensions, class Real>
struct FillCovered {
  flow::MovingLinks<Dimensions, Real> links;
  const flow::SweptCell* cells = nullptr;
  gpu::View<const Real> in;
  gpu::View<Real> out;

  SLIPSTREAM_PORTABLE_KERNEL void operator()(const Index& number) const {
    const flow::Step<Dimensions, Real>& step = links.rules.step;
    const flow::SweptCell swept = cells[number[0]];
    if (!step.stability.has_mark(swept.cell, flow::is_covered_cell)) return;
    const std::uint32_t fluid =
        links.open_directions(links.boundary_of(swept)) & ~links.from_covered(swept.cell);
    const Real own = in(swept.cell, 0);
    Real sum = 0;
    Real weights = 0;
    Real min = std::numeric_limits<Real>::max();
    Real max = -min;
    flow::for_each_direction<Dimensions>([&](auto c) {
      if ((fluid >> c.number & 1) == 0) return;
      const Real value = in(step.walls.upstream(swept.cell, flow::neighbour(c.number)), 0);
      sum += Real(c.weight) * value;
      weights += Real(c.weight);
      min = gpu::lesser(min, value);
      max = gpu::greater(max, value);
    });
    // Rounding must not take the mean out of the range.
    out(swept.cell, 0) = weights > 0 ? gpu::greater(min, gpu::lesser(sum / weights, max)) : own;
  }
};

}  // namespace slipstream::transport
