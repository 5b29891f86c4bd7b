// Formats the results that a run prints at its end. They are means if the run has them.
#pragma once

#include "sim/runner/summary.hpp"

namespace slipstream::cli {

/// Returns the flow rate and the pressure of each opening and section, if fluid flows through the box.
std::string flow_table(const runner::Summary& summary);

/// Returns a line for each of the model's main results.
std::string main_results(const runner::Summary& summary);

}  // namespace slipstream::cli
