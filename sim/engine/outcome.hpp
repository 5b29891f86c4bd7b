// How a run ended, and where its time went.
#pragma once

#include <string>

#include "io/sink.hpp"
#include "sim/engine/restart/metadata.hpp"

namespace slipstream::engine {

enum class Status { finished, unconverged, interrupted, steady, guard, diverged, failed };

struct Outcome {
  Status status = Status::finished;
  std::string message;  ///< Why it diverged, was stopped by a guard or failed.
  std::vector<std::string> warnings;
  io::Row last_row;                          ///< It has no values if the run wrote no row.
  std::map<std::string, RunningMean> means;  ///< The keys are the monitor's column names.
  io::Stamp reached;
  double started = 0;           ///< When the stepping began, as gpu::now counts.
  double stepping_seconds = 0;  ///< The time until the last step was done, stalls included.
  double stall_seconds = 0;     ///< The longest total time that any device waited for the writer thread.
  double drain_seconds = 0;     ///< The time from the last step until everything was written.
  double mcells_per_second = 0;
  bool has_checkpoint = false;  ///< Whether there is a checkpoint at step `reached`.
  std::int64_t frames_written = 0;
  std::int64_t frames_skipped = 0;
};

}  // namespace slipstream::engine
