// Chooses and locks a command's output folder, and puts the case's bodies there.
#pragma once

#include "io/files/folder_lock.hpp"
#include "io/files/output_folder.hpp"
#include "sim/runner/options.hpp"

namespace slipstream::runner {

/// Throws InputError if files that Slipstream did not write are in the way.
io::Folder choose_folder(const io::Path& root, const io::Folder::Contents& contents);

io::Path output_root(const CaseOptions& options);
/// Like `choose_folder`, but also refuses earlier results unless they may be overwritten or resumed.
io::Folder choose_run_folder(const RunOptions& options, const io::Folder::Contents& contents);

/// Only the root rank gets a lock. Throws InputError if another run has the folder, or a rank cannot see it.
std::unique_ptr<io::FolderLock> lock_folder(const io::Path& root,
                                            io::Communicator& comm = io::Communicator::alone());

/// These two functions need a prepared case.
std::vector<std::string> body_names(const engine::RunSetup& setup);
void write_bodies(const io::Folder& folder, const engine::RunSetup& setup);

}  // namespace slipstream::runner
