// Reads the partitions' logbooks: the monitor's rows, and whether the run has to end early.
#pragma once

#include <optional>

#include "sim/engine/outcome.hpp"
#include "sim/engine/partition.hpp"
#include "sim/engine/residual.hpp"

namespace slipstream::engine {

/// A reason to end the run, and the step at which it arose.
struct Verdict {
  Status status = Status::finished;
  std::int64_t step = 0;
  std::string message;
};

/// It is the coordinator's. Those of all ranks read each batch together, and come to the same results.
class Monitor {
 public:
  Monitor(const Case& setup, const Partitions& partitions);

  /// Batches come in order, once all partitions have done them. Returns their rows.
  std::vector<io::Row> read(const Batch& batch);

  /// The earliest of each status, in the order of their steps.
  const std::vector<Verdict>& verdicts() const { return verdicts_; }
  /// The model's first, or empty.
  const std::string& warning() const { return ledger_.warning; }
  const Residual& residual() const { return residual_; }
  /// Whether it has diverged or tripped a guard.
  bool is_spoilt() const;
  /// At the end of the last batch that was read.
  const Ledger& ledger() const { return ledger_; }

 private:
  void merge_pages(const Batch& batch);
  void read_latches(const Batch& batch);
  std::optional<io::Row> read_tally(const Batch& batch, int tally, std::int64_t step);
  void follow_residual(const Batch& batch, std::int64_t step, const Reading& reading);
  /// Since the start of the first run, from the counts at a place in the page.
  gpu::Word amended(std::size_t counts_at, std::size_t guard) const;
  void pass(Verdict verdict);
  std::string when(std::int64_t step) const;

  const Case* setup_;
  const Partitions* partitions_;
  PageLayout layout_;
  std::vector<gpu::Word> page_;  ///< Of the whole grid, for the batch that is being read.
  Residual residual_;
  std::vector<Verdict> verdicts_;
  config::Names columns_;
  Ledger ledger_;
};

}  // namespace slipstream::engine
