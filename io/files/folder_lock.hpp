// Keeps two runs out of one folder. The system frees the lock however the process ends.
#pragma once

#include <stdexcept>

#include "io/files/atomic_file.hpp"

namespace slipstream::io {

struct FolderBusy : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// Takes both a flock and an fcntl lock. GPFS shares only fcntl locks between nodes, and earlier Slipstream
/// releases take only flock. On a file system that has neither, the folder is unprotected.
class FolderLock {
 public:
  /// Creates the folder if it is missing. Throws FolderBusy if another run holds the lock.
  explicit FolderLock(const Path& root);

  /// Returns the path of a file that exists while the folder is locked.
  static Path file_in(const Path& root) { return root / ".slipstream.lock"; }
  /// Returns whether a run on this node would find the folder locked. It changes no file.
  static bool is_held(const Path& root);

 private:
  /// Each kind of lock has its own file, because NFS implements one kind with the other.
  class LockFile {
   public:
    /// `try_lock` returns false if another process holds the lock.
    LockFile(Path path, bool (*try_lock)(int descriptor));
    LockFile(const LockFile&) = delete;
    LockFile& operator=(const LockFile&) = delete;
    ~LockFile();

   private:
    Path path_;
    int descriptor_ = -1;
  };

  NewFolders new_folders_;
  LockFile flock_;
  LockFile fcntl_;
};

}  // namespace slipstream::io
