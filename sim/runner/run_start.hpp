// Reads a run's case, locks its folder, and with --resume finds the checkpoint to continue from.
#pragma once

#include <variant>

#include "io/files/folder_lock.hpp"
#include "sim/runner/options.hpp"
#include "sim/runner/summary.hpp"

namespace slipstream::runner {

struct RunStart {
  engine::RunSetup setup;  ///< The caller must still call `prepare`.
  std::unique_ptr<io::FolderLock> lock;
  std::vector<io::Path> damaged{};  ///< The damaged checkpoints that are newer than the starting one.
};

/// A monitor column's mean and its standard error, which is NaN if there was only one row.
using Means = std::map<std::string, std::array<double, 2>>;

/// A run that --resume leaves as it is.
struct Finished {
  std::string status;
  io::Stamp reached;
  std::string warning{};  ///< It says so if monitor.csv has lost its last row.
  /// Those that the run gave, and any that its results are not the ones that the case now asks for.
  engine::Warnings doubts{};
  Means means{};
  std::vector<engine::MainResult> main_results{};
  NamedValues main_metrics{};
};

/// Returns the run in the output folder if it has reached the end that the case asks for. Throws InputError.
std::optional<Finished> find_finished(const RunOptions& options, std::string_view text);

/// Opens a run from the case file's `text`, and leaves earlier results untouched. Throws InputError.
std::variant<RunStart, Finished> open_run(const RunOptions& options, std::string_view text);

/// Returns what all frames of a series must have in common, as a line of text.
std::string layout_of(const io::Series& series);

}  // namespace slipstream::runner
