#include "sim/engine/case/run_setup.hpp"

#include "sim/engine/case/surface_output.hpp"

namespace slipstream::engine {

void RunSetup::prepare(Detail detail) {
  context.report = input_.model->prepare(detail, context.warnings);
  if (detail == Detail::full) attach_facets(input_);
}

io::Results::Plan RunSetup::results_plan() const {
  const auto shared_out = [&](const Output& output) {
    io::Series series = output.series;
    for (int rank = 0; rank < context.comm->size() && context.comm->size() > 1; ++rank) {
      const Box points = output.points_in(input_.layout.to_grid(slab_of(rank)));
      series.shares.push_back({points.low, points.size()});
    }
    return series;
  };
  io::Results::Plan plan{
      {}, input_.columns(), input_.checkpoints.keep, shared_out(input_.checkpoints.output), context.comm};
  for (const Output& output : input_.outputs) plan.series.push_back(shared_out(output));
  return plan;
}

}  // namespace slipstream::engine
