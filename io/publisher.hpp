// Puts one stream's finished files on the disk, and then into its index, on a thread of its own. A sync can
// take long while another file is being written, so all files that wait share the folder's and the index's.
#pragma once

#include <atomic>
#include <deque>
#include <map>

#include "io/folder.hpp"
#include "io/workers.hpp"

namespace slipstream::io {

/// What a run takes over from the one before it.
struct Past {
  std::int64_t last_step = -1;  ///< Later frames and rows are removed.
  std::function<Stamp(std::int64_t)> stamp{};
};

/// How many files of a series may be waiting for the disk.
std::size_t most_waiting(const Series& series);

class Publisher {
 public:
  /// Lists the frames that are there up to the past's last step, and removes the others.
  Publisher(Folder folder, const Series& series, const Past& past);

  // For the stream's thread.
  /// Makes the folder, too.
  Path place_for(std::int64_t step) const;
  /// Blocks while too many files are waiting. `notes`, a JSON object, goes into the index with this file.
  void add(const Stamp& stamp, std::unique_ptr<Draft> draft, std::string notes = {});
  /// These two give the index as it was taken over.
  const std::vector<Stamp>& past_frames() const { return past_frames_; }
  const std::string& past_notes() const { return past_notes_; }

  // For any thread.
  /// Throws what has gone wrong with a file so far.
  void check() const;
  /// Waits for the files that have been added, and then checks.
  void settle();
  /// Published by this run.
  std::int64_t frames() const { return frames_; }
  std::uintmax_t bytes() const { return bytes_; }

 private:
  struct Waiting {
    Stamp stamp;
    std::unique_ptr<Draft> draft;
    std::string notes;
  };

  void take_over(const Past& past);
  void list(const Stamp& stamp);
  void publish_waiting();
  void publish_index() const;

  Folder folder_;
  Folder::Stream stream_;
  std::size_t most_waiting_;
  std::vector<Stamp> past_frames_;
  std::string past_notes_;
  std::deque<std::future<void>> added_;
  // The publisher's thread's.
  std::map<std::int64_t, std::string> entries_;
  std::string notes_;

  mutable std::mutex mutex_;  ///< For the next two.
  std::vector<Waiting> waiting_;
  std::optional<std::string> failure_;
  std::atomic<std::int64_t> frames_ = 0;
  std::atomic<std::uintmax_t> bytes_ = 0;
  Courier courier_;
};

}  // namespace slipstream::io
