// Reads the partitions' logbooks: the monitor's rows, and whether the run has to end early.
#pragma once

#include <optional>

#include "sim/engine/diagnostics/residual.hpp"
#include "sim/engine/outcome.hpp"
#include "sim/engine/partition.hpp"

namespace slipstream::engine {

/// A reason to end the run, and the step at which it arose.
struct StopReason {
  Status status = Status::finished;
  std::int64_t step = 0;
  std::string message;
};

/// It is the coordinator's. Those of all ranks read each batch together, and come to the same results.
class Monitor {
 public:
  Monitor(const RunSetup& setup, const Partitions& partitions);

  /// Batches come in order, once all partitions have done them. Returns their rows.
  std::vector<io::Row> read(const Batch& batch);

  /// The earliest of each status, in the order of their steps.
  const std::vector<StopReason>& stop_reasons() const { return stop_reasons_; }
  /// The model's first, or empty.
  const std::string& warning() const { return metadata_.warning; }
  const Residual& residual() const { return residual_; }
  /// Whether it has diverged or tripped a guard.
  bool is_invalid() const;
  /// At the end of the last batch that was read.
  const RestartMetadata& metadata() const { return metadata_; }

 private:
  void merge_records(const Batch& batch);
  void read_violations(const Batch& batch);
  std::optional<io::Row> read_measurement(const Batch& batch, int measurement, std::int64_t step);
  void follow_residual(const Batch& batch, std::int64_t step, const FieldSummary& summary);
  /// Since the start of the first run, from the counts at a place in the page.
  gpu::Word amended(std::size_t counts_at, std::size_t guard) const;
  void add_stop_reason(StopReason reason);
  std::string when(std::int64_t step) const;

  const RunSetup* setup_;
  const Partitions* partitions_;
  DiagnosticsLayout layout_;
  std::vector<gpu::Word> record_;  ///< Of the whole grid, for the batch that is being read.
  Residual residual_;
  std::vector<StopReason> stop_reasons_;
  config::Names columns_;
  RestartMetadata metadata_;
};

}  // namespace slipstream::engine
