// Keeps two runs out of one folder. The system frees the lock however the process ends.
#pragma once

#include <stdexcept>

#include "io/files/atomic_file.hpp"

namespace slipstream::io {

struct FolderBusy : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// It takes both kinds of lock that Linux has. GPFS shares only fcntl's locks between nodes, and earlier
/// releases take only flock's. On a file system that has neither, it protects nothing.
class FolderLock {
 public:
  /// Makes the folder if need be. Throws FolderBusy.
  explicit FolderLock(const Path& root);

  /// A file that is there for as long as the folder is locked.
  static Path file_in(const Path& root) { return root / ".slipstream.lock"; }
  /// Whether the folder's lock would keep a run on this node out. It changes no file.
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
