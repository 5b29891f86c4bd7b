#include "io/files/atomic_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>
#include <utility>

namespace slipstream::io {
namespace {

/// Calls `use` with a descriptor of the file, and returns what it does: 0, or an error's number.
template <class Use>
int with_descriptor(const Path& path, const Use& use) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return errno;
  const int code = use(descriptor);
  close(descriptor);
  return code;
}

int sync_descriptor(int descriptor) {
  // EINVAL means that this file system has nothing to sync.
  return fsync(descriptor) == 0 || errno == EINVAL ? 0 : errno;
}

}  // namespace

void fail_to_write(const Path& path, int code) {
  const Path named = path.extension() == temporary_suffix ? Path(path).replace_extension() : path;
  throw std::system_error(code, std::generic_category(), "cannot write " + named.string());
}

void sync_to_disk(const Path& path) {
  if (const int code = with_descriptor(path, sync_descriptor); code != 0) fail_to_write(path, code);
}

AtomicFile::AtomicFile(const Path& target) : target_(target), path_(Path(target).concat(temporary_suffix)) {
  struct stat found {};
  if (lstat(path_.c_str(), &found) == 0 && (S_ISLNK(found.st_mode) || S_ISREG(found.st_mode)))
    unlink(path_.c_str());
}

AtomicFile::~AtomicFile() {
  if (!is_renamed_) unlink(path_.c_str());
}

void AtomicFile::start_sending() const {
  with_descriptor(path_,
                  [](int descriptor) { return sync_file_range(descriptor, 0, 0, SYNC_FILE_RANGE_WRITE); });
}

void AtomicFile::sync() const {
  const int code = with_descriptor(path_, [](int descriptor) {
    const int result = sync_descriptor(descriptor);
    // Results would otherwise fill the page cache, which counts against a batch job's memory.
    posix_fadvise(descriptor, 0, 0, POSIX_FADV_DONTNEED);
    return result;
  });
  if (code != 0) fail_to_write(target_, code);
}

std::uintmax_t AtomicFile::rename() {
  struct stat file {};
  if (stat(path_.c_str(), &file) != 0 || std::rename(path_.c_str(), target_.c_str()) != 0)
    fail_to_write(target_, errno);
  is_renamed_ = true;
  return file.st_size;
}

void AtomicFile::publish() {
  sync();
  rename();
  sync_to_disk(std::filesystem::absolute(target_).parent_path());
}

TextFile::TextFile(const Path& path, Mode mode)
    : path_(path),
      descriptor_(open(path.c_str(),
                       O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | (mode == replace ? O_TRUNC : 0), 0666)) {
  if (descriptor_ < 0) fail_to_write(path, errno);
  size_ = lseek(descriptor_, 0, SEEK_END);
}

TextFile::~TextFile() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

void TextFile::sync() const {
  if (const int code = sync_descriptor(descriptor_); code != 0) fail_to_write(path_, code);
  require_same_file();
}

void TextFile::require_same_file() const {
  struct stat named {};
  struct stat opened {};
  if (stat(path_.c_str(), &named) != 0 || fstat(descriptor_, &opened) != 0) fail_to_write(path_, errno);
  if (named.st_ino != opened.st_ino)
    throw std::runtime_error("cannot write " + path_.string() + ": another program has replaced it");
}

void TextFile::close() {
  if (::close(std::exchange(descriptor_, -1)) != 0 && errno != EINTR) fail_to_write(path_, errno);
}

void TextFile::append(std::string_view text) {
  struct stat before {};
  if (fstat(descriptor_, &before) != 0) fail_to_write(path_, errno);
  if (before.st_nlink == 0) require_same_file();
  if (S_ISREG(before.st_mode) && before.st_size < size_)
    throw std::runtime_error("cannot write " + path_.string() + ": another program has shortened it");
  while (!text.empty()) {
    const ssize_t written = write(descriptor_, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(written);
      size_ += written;
    } else if (const int code = errno; code != EINTR) {
      size_ = before.st_size;
      fail_to_write(path_, ftruncate(descriptor_, before.st_size) == 0 ? code : errno);
    }
  }
}

TemporaryFolder::TemporaryFolder(const Path& parent) {
  make_folder(parent);
  std::string name = parent / "slipstream-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail_to_write(parent, errno);
  path_ = name;
}

TemporaryFolder::TemporaryFolder(const Path& parent, const Path& name) : path_(parent / name) {
  std::filesystem::remove_all(path_);
  make_folder(path_);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

NewFolders::NewFolders(const Path& path) {
  std::error_code unknown;
  for (Path folder = path; !folder.empty() && !std::filesystem::exists(folder, unknown) && !unknown;
       folder = folder.parent_path()) {
    folders_.push_back(folder);
  }
}

NewFolders::~NewFolders() {
  for (const Path& folder : folders_) rmdir(folder.c_str());
}

std::unique_ptr<AtomicFile> unpublished_file(const Path& path, std::string_view contents) {
  auto pending = std::make_unique<AtomicFile>(path);
  TextFile file(pending->path());
  file.append(contents);
  file.close();
  return pending;
}

void publish_text(const Path& path, std::string_view text) {
  unpublished_file(path, text)->publish();
}

void make_folder(const Path& path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error) fail_to_write(path, error.value());
}

void make_subfolder(const Path& path) {
  // NFS answers a lookup from its cache, but always takes mkdir to the server. If another node has won the
  // race, the cache may still say that there is no such folder, and the second mkdir corrects it.
  for (int attempt = 0; attempt < 2; ++attempt) {
    if (mkdir(path.c_str(), 0777) == 0) return;
    if (errno != EEXIST) fail_to_write(path, errno);
    if (std::error_code unknown; std::filesystem::is_directory(path, unknown)) return;
  }
  fail_to_write(path, ENOTDIR);
}

bool is_visible(const Path& file) {
  std::error_code unknown;
  if (std::filesystem::exists(file, unknown)) return true;
  Path prefix;
  for (const Path& name : file) {  // Each mkdir that fails has refreshed one name.
    if (mkdir((prefix /= name).c_str(), 0777) != 0) continue;
    rmdir(prefix.c_str());
    return false;
  }
  return std::filesystem::exists(file, unknown);
}

}  // namespace slipstream::io
