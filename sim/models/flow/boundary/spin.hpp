// What a surface that spins in place adds to the populations that bounce back from it.
#pragma once

#include "sim/models/flow/boundary/link_rules.hpp"

namespace slipstream::flow {

/// Returns the mass that the cell must gain besides. If the links are to `carry` the fluid that the surface
/// drags along, each moves exactly its wall momentum. Otherwise none moves any.
template <int Dimensions, class Real>
SLIPSTREAM_PORTABLE Real add_spin(const LinkRules<Dimensions, Real>& rules, const BoundaryCell& at,
                                  bool carry, Arrivals<Real>& arrivals) {
  const Link<Real>* link = rules.links + at.first + gpu::count_bits(at.copied);
  Real gain = 0;
  for_each_direction<Dimensions>([&](auto c) {
    if ((at.cut >> c.number & 1) == 0) return;
    const Real term = rules.step.walls.values[link->patch].value * link->wall_momentum;
    const Real added = term * gpu::fast_reciprocal(gpu::greater(Real(1), Real(2 * link++->fraction)));
    arrivals.populations[c.number] += added;
    gain += (carry ? term : 0) - added;
  });
  return gain;
}

}  // namespace slipstream::flow
