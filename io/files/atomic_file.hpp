// Ways to write a file so that a reader, or a crash, never meets half of it. Errors name the path.
#pragma once

#include <filesystem>
#include <memory>
#include <string_view>
#include <vector>

namespace slipstream::io {

using Path = std::filesystem::path;

inline constexpr std::string_view temporary_suffix = ".part";

/// A file that is written under a temporary name. It is removed unless it is published.
class AtomicFile {
 public:
  /// Removes a file or link that has the temporary name, so that nothing is written through it.
  explicit AtomicFile(const Path& target);
  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;
  ~AtomicFile();

  const Path& path() const { return path_; }
  const Path& target() const { return target_; }

  /// Asks the disk to begin on what has been written, so that it does not stand idle until the sync.
  void start_sending() const;
  /// Puts the closed file on the disk, and then its final name.
  void publish();
  /// `sync` and `rename` are the first two steps of `publish`. Several files can then share their folder's
  /// sync.
  void sync() const;
  /// Returns the file's size.
  std::uintmax_t rename();

 private:
  Path target_;
  Path path_;
  bool is_renamed_ = false;
};

/// A text file that grows. Other programs see each addition at once, and one that fails leaves nothing.
class TextFile {
 public:
  enum Mode { replace, append_to };

  explicit TextFile(const Path& path, Mode mode = replace);
  TextFile(const TextFile&) = delete;
  TextFile& operator=(const TextFile&) = delete;
  ~TextFile();

  /// Throws if the file has been deleted, replaced or shortened.
  void append(std::string_view text);
  /// Puts what has been appended on the disk.
  void sync() const;
  /// A network file system may report a failed write only now. The destructor cannot pass that on.
  void close();

 private:
  void require_same_file() const;

  Path path_;
  int descriptor_;
  std::int64_t size_ = 0;
};

/// A new folder inside `parent`, which is removed again with all that is in it.
class TemporaryFolder {
 public:
  explicit TemporaryFolder(const Path& parent = std::filesystem::temp_directory_path());
  /// The same with a fixed name. What an earlier process has left under that name is removed first.
  TemporaryFolder(const Path& parent, const Path& name);
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const Path& path() const { return path_; }

 private:
  Path path_;
};

/// Notes which folders on the way to `path` are missing. Its destructor removes those that are empty.
class NewFolders {
 public:
  explicit NewFolders(const Path& path);
  NewFolders(const NewFolders&) = delete;
  NewFolders& operator=(const NewFolders&) = delete;
  ~NewFolders();

 private:
  std::vector<Path> folders_;
};

[[noreturn]] void fail_to_write(const Path& path, int code);

/// Puts a file, or the names in a folder, on the disk.
void sync_to_disk(const Path& path);

std::unique_ptr<AtomicFile> unpublished_file(const Path& path, std::string_view contents);
void publish_text(const Path& path, std::string_view text);

/// Makes a folder and its parents.
void make_folder(const Path& path);

/// Makes a folder whose parent must exist. Other nodes may be making it at the same time.
void make_subfolder(const Path& path);

/// Whether a file that another node has made is there, even if this node has cached that it is not.
bool is_visible(const Path& file);

}  // namespace slipstream::io
