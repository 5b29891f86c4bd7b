// A temporary folder that all ranks of a team use.
#pragma once

#include <optional>

#include "io/comm/communicator.hpp"
#include "io/files/atomic_file.hpp"

namespace slipstream::io {

/// The leader makes it inside `parent`, and removes it. All ranks construct it together, and they must have
/// met after their last use of it.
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
