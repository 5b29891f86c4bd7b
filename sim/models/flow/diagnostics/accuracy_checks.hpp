// Watches a running flow for signs that its results cannot be trusted.
#pragma once

#include "sim/models/flow/diagnostics/columns.hpp"

namespace slipstream::flow {

void add_accuracy_checks(engine::Model& model, const Flow& flow, const Reductions& reductions);

std::string explain_divergence(const Flow& flow);

}  // namespace slipstream::flow
