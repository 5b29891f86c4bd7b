// Keeps two runs out of one folder. The system frees the lock however the process ends.
#pragma once

#include <stdexcept>
#include <vector>

#include "io/files.hpp"

namespace slipstream::io {

struct FolderBusy : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class FolderLock {
 public:
  /// Makes the folder if need be. Throws FolderBusy.
  explicit FolderLock(const Path& root);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  /// Leaves no trace: folders that it has made go too, if they are empty.
  ~FolderLock();

 private:
  Path file_;
  std::vector<Path> made_;
  int descriptor_ = -1;
};

}  // namespace slipstream::io
