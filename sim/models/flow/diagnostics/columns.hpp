// The flow's monitor columns.
#pragma once

#include <map>

#include "sim/models/flow/diagnostics/box_sums.hpp"
#include "sim/models/flow/flow.hpp"

namespace slipstream::flow {

struct Reductions {
  BodySums of_body(std::size_t body, const engine::Totals& totals) const {
    BodySums sums = totals[bodies[body]];
    if (image_walls) sums.add(totals[*image_walls]);
    return sums;
  }

  engine::Reduction<BoxSums> box;
  std::vector<engine::Reduction<BodySums>> bodies;
  /// These are in the units of each body's subgrid, and their moments are about its pose's centre.
  std::vector<engine::Reduction<BodySums>> movers;
  std::optional<engine::Reduction<BodySums>> image_walls;  ///< It has the rest of the only body.
  std::map<std::size_t, engine::Reduction<FlowSums>>
      flows;  ///< For each opening and section, by facet group.
  engine::Probes<std::array<double, 4>> probes;
};

void add_columns(engine::Model& model, const Flow& flow, const Reductions& reductions);

/// Returns the mean pressure over a group of facets, without the reference and hydrostatic pressures.
double mean_excess(const Flow& flow, std::size_t group, double mass);

/// The result is not finite if the speed of any cell is not finite.
double max_speed(const BoxSums& sums);
engine::FieldSummary summarise_speed(const Flow& flow, const BoxSums& sums);

}  // namespace slipstream::flow
