// Formats the results that a run prints at its end. They are means if the run has them.
#pragma once

#include "io/text/monitor_file.hpp"
#include "sim/runner/run_start.hpp"
#include "sim/runner/summary.hpp"

namespace slipstream::cli {

/// Returns the flow rate and the pressure of each opening and section, if fluid flows through the box.
std::string flow_table(const runner::Summary& summary);

/// Returns a line for each of the model's main results.
std::string main_results(const runner::Summary& summary);

/// Does the same for an earlier run.
std::string main_results(const runner::Finished& run, const io::LastRow& last);

}  // namespace slipstream::cli
