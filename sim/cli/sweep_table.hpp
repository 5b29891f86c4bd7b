// Formats the outcome of each run of a sweep, as sweep.csv and as a text table.
#pragma once

#include "sim/cli/variations.hpp"
#include "sim/engine/outcome.hpp"
#include "sim/runner/run_start.hpp"

namespace slipstream::cli {

struct SweepRun {
  std::string name;
  std::string status = "not_run";
  std::string message{};
  std::vector<std::string> columns{};  ///< The names of the run's monitor columns.
  engine::Outcome outcome{};
  runner::Means means{};
  std::vector<engine::MainResult> main_results{};  ///< These of the columns come first in the text table.
};

std::string sweep_csv(const Variations& variations, const std::vector<SweepRun>& runs);
/// The table shows as many monitor columns as fit on a line, the main results first, as means if there are
/// any.
std::string sweep_table(const Variations& variations, const std::vector<SweepRun>& runs);

}  // namespace slipstream::cli
