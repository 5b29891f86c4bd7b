// All that the rest of a run depends on at a step, apart from its arrays. A checkpoint holds it as JSON.
#pragma once

#include <map>

#include "config/value.hpp"
#include "gpu/box.hpp"
#include "sim/engine/diagnostics/residual.hpp"

namespace slipstream::engine {

/// The mean and the standard deviation of a monitor column, updated by Welford's method.
struct RunningMean {
  std::int64_t rows = 0;
  double mean = 0;
  double squares = 0;

  void add(double value) {
    if (!std::isfinite(value)) return;  // A checkpoint's JSON could not hold it.
    const double change = value - mean;
    mean += change / static_cast<double>(++rows);
    squares += change * (value - mean);
  }
  double deviation() const { return std::sqrt(squares / static_cast<double>(rows)); }
};

struct RestartMetadata {
  struct Sampling {
    std::int64_t first = 0;
    double period = 0;  ///< It is 0 if nothing is averaged.
    std::int64_t samples = 0;
  };

  /// Counts the scheduled monitor rows, so that a resumed run notices if monitor.csv has lost some.
  struct Rows {
    std::int64_t count = 0;
    std::int64_t last_step = -1;  ///< It is -1 in checkpoints of the first release.
  };

  std::int64_t step = 0;
  config::Settings settings;
  gpu::Index axes{};  ///< The layout's storage axes, along which the state's vectors are stored.
  Residual residual;
  std::int64_t steady_step = -1;                 ///< The step at which the run became steady, or -1.
  std::map<std::string, std::uint64_t> amended;  ///< How many cells each guard has changed.
  Sampling sampling;
  std::map<std::string, RunningMean> means;  ///< The keys are the monitor's column names.
  Rows rows;
  std::string warning;  ///< The model's first accuracy warning.
};

/// Both functions return one line of JSON.
std::string to_text(const RestartMetadata& metadata);
std::string to_text(const config::Settings& settings);
RestartMetadata read_metadata(const std::string& text);
/// Reads what `to_text` has written. Any other text gives empty settings.
config::Settings read_settings(const std::string& text);

}  // namespace slipstream::engine
