// A temporary folder that all ranks of a team use.
#pragma once

#include <optional>

#include "io/files.hpp"
#include "io/team.hpp"

namespace slipstream::io {

/// The leader makes it inside `parent`, and removes it. All ranks construct it together, and they must have
/// met after their last use of it.
class SharedTemporaryFolder {
 public:
  SharedTemporaryFolder(const Path& parent, Team& team) {
    if (team.leads()) owner_.emplace(parent);
    path_ = parent / team.broadcast(owner_ ? owner_->path().filename() : "");
  }

  const Path& path() const { return path_; }

 private:
  std::optional<TemporaryFolder> owner_;
  Path path_;
};

}  // namespace slipstream::io
