// Reads a run's case, locks its folder, and with --resume finds where it goes on from.
#pragma once

#include <variant>

#include "io/files/folder_lock.hpp"
#include "sim/runner/options.hpp"

namespace slipstream::runner {

struct RunStart {
  engine::RunSetup setup;  ///< It is not prepared yet.
  std::unique_ptr<io::FolderLock> lock;
  std::vector<io::Path> damaged{};  ///< Checkpoints that are newer than the one it starts from.
};

/// A run that --resume leaves as it is.
struct Finished {
  std::string status;
  io::Stamp reached;
};

/// The run in the output folder, if it has come to the end that the case asks for. Throws InputError.
std::optional<Finished> find_finished(const RunOptions& options, std::string_view text);

/// `text` is the case file's. It changes no result. Throws InputError.
std::variant<RunStart, Finished> open_run(const RunOptions& options, std::string_view text);

/// What the frames of one series must have in common, as a line of text.
std::string layout_of(const io::Series& series);

}  // namespace slipstream::runner
