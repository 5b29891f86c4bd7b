// Collects what a run reports in summary.json, and formats that file.
#pragma once

#include "sim/engine/simulation.hpp"

namespace slipstream::runner {

struct Summary {
  const engine::RunSetup& setup;
  engine::Outcome outcome{};
  engine::Warnings warnings{};
  double setup_seconds = 0;
  // These cover all ranks together.
  std::vector<std::string> devices{};
  std::uint64_t partitions = 0;
  std::uint64_t links_through_host = 0;
  std::uint64_t links_through_ipc = 0;
  int steps_per_pass = 1;
  std::uint64_t state_bytes = 0;
  std::uint64_t pinned_bytes = 0;
  std::uintmax_t bytes_written = 0;
};

const char* status_name(engine::Status status);

using NamedValues = std::vector<std::pair<std::string, double>>;

/// Returns the results that the set-up has found, such as a porosity.
NamedValues main_metrics(const engine::RunSetup& setup);

std::string to_json(const Summary& summary);

}  // namespace slipstream::runner
