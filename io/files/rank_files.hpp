// A file that several ranks write: a part from each in a folder beside it, which the file itself only joins.
#pragma once

#include "io/comm/communicator.hpp"
#include "io/files/atomic_file.hpp"

namespace slipstream::io {

inline constexpr std::string_view parts_suffix = ".parts";

Path part_file(const Path& whole, int rank, int ranks);

/// This rank's part of `whole`. It makes the parts' folder.
Path place_for_part(const Path& whole, const Communicator& comm);

/// Removes the drafts in such a folder.
void remove_draft_parts(const Path& folder);

/// Removes the parts in such a folder, and then the folder if it is empty.
void remove_parts(const Path& folder);

/// Puts this rank's part on the disk, if it has one. On the leader, it returns once all parts are there.
void publish_part(Communicator& comm, int channel, AtomicFile* part);

}  // namespace slipstream::io
