// The mean of a monitor column, with its standard error. docs/reference/streams.md describes the method.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

namespace slipstream::engine {

/// The member names are part of the checkpoint format.
struct RunningMean {
  std::int64_t rows = 0;
  double mean = 0;
  double squares = 0;  ///< The sum of the squared deviations, by Welford's method.
  /// The sums of consecutive batches of `batch_rows` rows. When there are 128, neighbours are merged.
  std::vector<double> batches{};
  std::int64_t batch_rows = 1;
  std::int64_t open_rows = 0;  ///< These rows do not fill a batch yet.
  double open_sum = 0;

  void add(double value);
  double deviation() const;
  /// The true mean lies within two of these about 19 times in 20. There is none for a single row.
  std::optional<double> standard_error() const;
  /// Whether the column has a trend that its fluctuations do not explain. `scale` is as in Column.
  bool drifts(double scale) const;
};

}  // namespace slipstream::engine
