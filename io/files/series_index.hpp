// The .series file, which lists a stream's frames for ParaView.
#pragma once

#include <chrono>
#include <map>

#include "io/files/output_folder.hpp"

namespace slipstream::io {

/// The file is always replaced atomically, so a reader never sees half of it. To keep the total cost
/// proportional to the number of frames, a long index may lag behind them until `publish` is called.
class SeriesIndex {
 public:
  SeriesIndex(const Folder& folder, Folder::Stream stream);

  /// Returns the notes in the index file on disk.
  std::string read_notes() const;
  bool empty() const { return entries_.empty(); }
  bool contains(std::int64_t step) const { return entries_.contains(step); }

  void add(const Stamp& stamp, std::uintmax_t frame_bytes);
  /// `notes` is a JSON object, or empty.
  void set_notes(std::string notes);
  /// Drops the entries that are not among `frames`, and returns how many they were.
  std::size_t keep_only(const std::map<std::int64_t, Path>& frames);

  /// Writes the file if it has changed.
  void publish();
  /// Calls `publish`, unless the file is long, was written recently and has gained little since. Returns
  /// whether the file is up to date.
  bool publish_if_cheap();

 private:
  using Clock = std::chrono::steady_clock;

  Path path_;
  Folder::Stream stream_;
  std::map<std::int64_t, std::string> entries_;
  std::string notes_;
  bool has_changed_ = false;
  // These describe the last time that the file was written.
  std::size_t published_bytes_ = 0;
  Clock::time_point published_at_;
  std::uintmax_t frame_bytes_since_ = 0;
};

}  // namespace slipstream::io
