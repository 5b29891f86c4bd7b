// A temporary folder that all ranks share.
#pragma once

#include <optional>

#include "io/comm/communicator.hpp"
#include "io/files/atomic_file.hpp"

namespace slipstream::io {

/// The root rank creates the folder inside `parent`, and removes it. Construction is collective, and the
/// ranks must pass a barrier between their last use of the folder and its destruction.
class SharedTemporaryFolder {
 public:
  SharedTemporaryFolder(const Path& parent, Communicator& comm) {
    if (comm.is_root()) owner_.emplace(parent);
    path_ = parent / comm.broadcast(owner_ ? owner_->path().filename() : "");
  }

  const Path& path() const { return path_; }

 private:
  std::optional<TemporaryFolder> owner_;
  Path path_;
};

}  // namespace slipstream::io
