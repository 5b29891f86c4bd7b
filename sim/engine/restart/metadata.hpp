// All that the rest of a run depends on at a step, apart from its arrays. A checkpoint holds it as JSON.
#pragma once

#include <map>

#include "config/value.hpp"
#include "gpu/box.hpp"
#include "sim/engine/diagnostics/residual.hpp"
#include "sim/engine/diagnostics/running_mean.hpp"

namespace slipstream::engine {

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

  /// What an accuracy check has found.
  struct Finding {
    std::int64_t last_step = 0;
    std::int64_t step = 0;  ///< When the finding that `text` describes arose.
    double severity = 0;
    std::string text;
  };

  std::int64_t step = 0;
  config::Settings settings;
  gpu::Index axes{};  ///< The layout's storage axes, along which the state's vectors are stored.
  Residuals residual;
  std::int64_t steady_step = -1;                 ///< The step at which the run became steady, or -1.
  std::map<std::string, std::uint64_t> amended;  ///< How many cells each guard has changed.
  Sampling sampling;
  std::map<std::string, RunningMean> means;             ///< The keys are the monitor's column names.
  std::map<std::string, std::vector<double>> memories;  ///< See Column::follow.
  Rows rows;
  std::string warning;                      ///< The first finding of the checks that count from the start.
  std::map<std::string, Finding> findings;  ///< The keys are the names of the other checks.
};

/// Both functions return one line of JSON.
std::string to_text(const RestartMetadata& metadata);
std::string to_text(const config::Settings& settings);
RestartMetadata read_metadata(const std::string& text);
/// Reads what `to_text` has written. Any other text gives empty settings.
config::Settings read_settings(const std::string& text);

}  // namespace slipstream::engine
