// Joins the link rules that only some cases need: an inlet's eddies, spinning surfaces and the wall model.
#pragma once

#include "sim/models/flow/boundary/spin.hpp"
#include "sim/models/flow/inflow/stirring.hpp"
#include "sim/models/flow/walls/wall_model.hpp"

namespace slipstream::flow {

/// LinkRules::apply calls it for the entry `number` of its cells.
template <int Dimensions, class Real>
struct ExtraRules {
  const LinkRules<Dimensions, Real>& rules;
  std::size_t number;
  bool with_walls = true;

  SLIPSTREAM_PORTABLE Real operator()(const BoundaryCell& at, const Neighbourhood<Dimensions, Real>& around,
                                      Arrivals<Real>& arrivals) const {
    if (rules.inlets != nullptr) stir(rules, rules.inlets[number], arrivals);
    const bool has_walls = with_walls && rules.walls != nullptr;
    const Real gain =
        has_walls ? WallModel<Dimensions, Real>(rules, rules.walls[number])(at, around, arrivals) : 0;
    if (!rules.has_spin || !with_walls || at.cut == 0) return gain;
    // At a modelled wall, the gaps carry that fluid.
    return gain + add_spin(rules, at, !has_walls || !rules.walls[number].is_modelled, arrivals);
  }
};

}  // namespace slipstream::flow
