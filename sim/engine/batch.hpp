// Steps are planned, queued and reported in batches. Their bounds do not depend on the split or the device.
#pragma once

#include <bit>

#include "sim/engine/case/run_setup.hpp"

namespace slipstream::engine {

/// How many batches may be queued, or done and not yet read.
inline constexpr int batches_in_flight = 8;

/// The state that a run starts from is a batch of its own, number 0, which only exchanges halos.
struct Batch {
  std::int64_t number = -1;
  std::int64_t first = 0;
  std::int64_t last = -1;
  std::uint64_t measured = 0;  ///< A bit for each step whose state is measured, from `first` on.
  bool compares = false;       ///< Whether the last step is compared with an earlier one, for the residual.
  bool averages = false;       ///< Whether the last step is a sample for the averages,
  std::int64_t samples = 0;    ///< and how many there are with it.
  bool ends_run = false;
  /// The last row is there only because the run ends. A run that goes on from it must not feel it.
  bool has_extra_row = false;

  int steps() const { return static_cast<int>(last - first + 1); }
  int measurements() const { return std::popcount(measured); }
  bool is_measured(std::int64_t step) const { return (measured >> (step - first) & 1) != 0; }
  int slot() const { return static_cast<int>(number % batches_in_flight); }
};

/// The most tallies that a batch of this case has.
int max_measurements(const Case& input);

/// A batch ends at a frame, a sample, a checkpoint or a comparison, and else at a row if it can, so that a
/// few patterns repeat.
class Planner {
 public:
  explicit Planner(const RunSetup& setup);

  const Batch& batch() const { return batch_; }
  /// Moves on to the next batch of a run that is to end at step `end`.
  void advance(std::int64_t end);
  /// Has the batch's last step measured too.
  void measure_last() { batch_.measured |= std::uint64_t{1} << (batch_.steps() - 1); }

 private:
  const RunSetup* setup_;
  int max_measurements_;
  Batch batch_;
  std::int64_t compared_;
};

}  // namespace slipstream::engine
