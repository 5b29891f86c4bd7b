#include "io/lock.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

namespace slipstream::io {

FolderLock::FolderLock(const Path& root) : file_(root / ".slipstream.lock") {
  std::error_code unknown;
  for (Path folder = root; !folder.empty() && !std::filesystem::exists(folder, unknown) && !unknown;
       folder = folder.parent_path()) {
    made_.push_back(folder);
  }
  for (;; close(descriptor_)) {
    make_folder(root);
    descriptor_ = open(file_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor_ < 0) fail_to_write(root, errno);
    // Any other error means that this file system has no locks.
    if (flock(descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
      close(descriptor_);
      throw FolderBusy(root.string() + " is in use by another run");
    }
    // The last holder may have removed the file since it was opened.
    struct stat held {};
    struct stat named {};
    if (fstat(descriptor_, &held) == 0 && stat(file_.c_str(), &named) == 0 && held.st_ino == named.st_ino)
      return;
  }
}

FolderLock::~FolderLock() {
  unlink(file_.c_str());
  close(descriptor_);
  for (const Path& folder : made_) rmdir(folder.c_str());
}

}  // namespace slipstream::io
