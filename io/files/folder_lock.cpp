#include "io/files/folder_lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace slipstream::io {
namespace {

constexpr const char* second_file = ".slipstream.lock2";

// Both functions treat any error but "already locked" as success, since the file system then lacks the lock.

bool try_flock(int descriptor) {
  return flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

bool try_fcntl(int descriptor) {
  struct flock whole_file {};
  whole_file.l_type = F_WRLCK;
  return fcntl(descriptor, F_OFD_SETLK, &whole_file) == 0 || (errno != EAGAIN && errno != EACCES);
}

}  // namespace

FolderLock::FolderLock(const Path& root)
    : new_folders_(root), flock_(file_in(root), try_flock), fcntl_(root / second_file, try_fcntl) {}

bool FolderLock::is_held(const Path& root) {
  const auto refuses = [](const Path& path, bool (*try_lock)(int)) {
    const int descriptor = open(path.c_str(), O_RDWR | O_CLOEXEC);
    if (descriptor < 0) return false;
    const bool is_free = try_lock(descriptor);
    close(descriptor);
    return !is_free;
  };
  return refuses(file_in(root), try_flock) || refuses(root / second_file, try_fcntl);
}

FolderLock::LockFile::LockFile(Path path, bool (*try_lock)(int descriptor)) : path_(std::move(path)) {
  const Path root = path_.parent_path();
  for (;; close(descriptor_)) {
    make_folder(root);
    descriptor_ = open(path_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0666);
    if (descriptor_ < 0) fail_to_write(errno == ELOOP ? path_ : root, errno);
    if (!try_lock(descriptor_)) {
      close(descriptor_);
      throw FolderBusy(root.string() + " is in use by another run");
    }
    // The previous holder may have removed the file since it was opened here. If so, the loop tries again.
    struct stat held {};
    struct stat named {};
    if (fstat(descriptor_, &held) == 0 && stat(path_.c_str(), &named) == 0 && held.st_ino == named.st_ino)
      return;
  }
}

FolderLock::LockFile::~LockFile() {
  unlink(path_.c_str());
  close(descriptor_);
}

}  // namespace slipstream::io
