// Files written by several ranks. Each rank writes a part into a folder, and the main file refers to them.
#pragma once

#include "io/comm/communicator.hpp"
#include "io/files/atomic_file.hpp"

namespace slipstream::io {

inline constexpr std::string_view parts_suffix = ".parts";

Path part_file(const Path& whole, int rank, int ranks);

/// Returns the path of this rank's part of `whole`, and creates the parts folder.
Path place_for_part(const Path& whole, const Communicator& comm);

/// Removes the unfinished files from a parts folder.
void remove_unfinished_parts(const Path& folder);

/// Removes all parts from a parts folder, and then the folder if it is empty.
void remove_parts(const Path& folder);

/// Syncs this rank's part to disk, if it has one. On the root rank, it waits for all ranks to do so.
void publish_part(Communicator& comm, int channel, AtomicFile* part);

}  // namespace slipstream::io
