// The flow's monitor columns, and the warnings that come from its diagnostics.
#pragma once

#include "sim/models/flow/flow.hpp"
#include "sim/models/flow/kernels.hpp"

namespace slipstream::flow {

/// Also adds the check that the flow is slow enough for its time step.
void add_box_columns(engine::Model& model, const Flow& flow, engine::Reduction<VelocitySums> sums);
void add_body_columns(engine::Model& model, const Flow& flow, std::size_t body,
                      engine::Reduction<ForceAndMoment> exchanged);
void add_probe_columns(engine::Model& model, const Flow& flow, engine::Probes<std::array<double, 4>> probes);

engine::FieldSummary summarise_speed(const Flow& flow, const VelocitySums& sums);
std::string explain_divergence(const Flow& flow);

}  // namespace slipstream::flow
