// Turns the partitions' diagnostics into monitor rows, and decides whether the run has to end early.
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

/// Only the coordinator uses it. The monitors of all ranks read each batch together and get the same results.
class Monitor {
 public:
  Monitor(const RunSetup& setup, const Partitions& partitions);

  /// Returns a batch's rows. Batches must be read in order, after all partitions have finished them.
  std::vector<io::Row> read(const Batch& batch);

  /// Returns the earliest reason for each status, sorted by step.
  const std::vector<StopReason>& stop_reasons() const { return stop_reasons_; }
  /// Returns what the model's accuracy checks have found, and names the means that still drift.
  Warnings warnings() const;
  const Residual& residual() const { return residual_.worst(); }
  /// Returns whether the run has diverged or a guard has stopped it.
  bool is_invalid() const;
  /// Returns the restart metadata at the end of the last batch that was read.
  const RestartMetadata& metadata() const { return metadata_; }

 private:
  void merge_records(const Batch& batch);
  void read_violations(const Batch& batch);
  std::optional<io::Row> read_measurement(const Batch& batch, int measurement, std::int64_t step);
  void evaluate_columns(Totals& totals);
  void check_accuracy(const Totals& totals);
  void follow_residual(const Batch& batch, std::int64_t step, const Totals& totals);
  /// Returns how many cells a guard has changed since step 0, using the record's counts at `counts_at`.
  gpu::Word amended(std::size_t counts_at, std::size_t guard) const;
  void add_stop_reason(StopReason reason);
  std::string when(std::int64_t step) const;

  const RunSetup* setup_;
  const Partitions* partitions_;
  DiagnosticsLayout layout_;
  std::vector<gpu::Word> record_;  ///< The whole grid's record of the batch that is being read.
  Residuals residual_;
  std::vector<StopReason> stop_reasons_;
  config::Names columns_;
  std::set<std::string> without_mean_;
  std::vector<double> last_values_;  ///< Those of the model's columns, in the last row.
  std::map<std::string, std::vector<double>> last_memories_;
  std::int64_t measured_step_ = 0;
  RestartMetadata metadata_;
};

}  // namespace slipstream::engine
