// Puts one stream's finished files on the disk, and then into its index, in the background. A sync can
// take long while another file is being written, so all files that wait share the folder's and the index's.
#pragma once

#include <atomic>
#include <deque>
#include <map>

#include "io/files/series_index.hpp"
#include "io/threads/serial_executor.hpp"

namespace slipstream::io {

/// What a run takes over from the one before it.
struct ResumePoint {
  std::int64_t last_step = -1;  ///< Later frames and rows are removed.
  std::function<Stamp(std::int64_t)> stamp{};
};

/// How many files of a series may be waiting for the disk.
std::size_t max_waiting(const Series& series);

class Publisher {
 public:
  /// Lists the frames that are there up to the past's last step, and removes the others.
  Publisher(Folder folder, const Series& series, const ResumePoint& past);
  Publisher(const Publisher&) = delete;
  Publisher& operator=(const Publisher&) = delete;
  /// Brings the index up to date, if the disk allows it.
  ~Publisher();

  // For the stream's thread.
  /// Makes the stream's folder, but only once: if it is deleted later, the next frame fails.
  void make_folder();
  /// Makes the folder, too.
  Path place_for(std::int64_t step);
  /// Blocks while too many files are waiting. `notes`, a JSON object, goes into the index with this file.
  void add(const Stamp& stamp, std::unique_ptr<AtomicFile> draft, std::string notes = {});
  /// These two give the index as it was taken over.
  const std::vector<Stamp>& past_frames() const { return past_frames_; }
  const std::string& past_notes() const { return past_notes_; }

  // For any thread.
  /// Throws what has gone wrong with a file so far.
  void check() const;
  /// Waits until the files that have been added are on the disk, and then checks.
  void wait_for_files();
  /// The same, and it also brings the index up to date.
  void sync();
  /// Lets an index that lags behind catch up, if that is cheap by now. It does not wait.
  void refresh_index();
  /// Settles for the last time. Frames that have been deleted leave the index, and it returns their number.
  std::size_t finish();
  /// Published by this run.
  std::int64_t frames() const { return frames_; }
  std::uintmax_t bytes() const { return bytes_; }

 private:
  struct Waiting {
    Stamp stamp;
    std::unique_ptr<AtomicFile> draft;
    std::string notes;
  };

  void take_over(const ResumePoint& past);
  void publish_waiting();
  /// Runs a job after those that are queued, waits for it, and then checks.
  void run(ThreadPool::Job job);

  Folder folder_;
  Folder::Stream stream_;
  std::size_t max_waiting_;
  std::vector<Stamp> past_frames_;
  std::string past_notes_;
  std::deque<std::future<void>> added_;
  bool has_folder_ = false;
  SeriesIndex index_;  ///< Only the courier's jobs use it.
  std::atomic<bool> index_lags_ = false;

  mutable std::mutex mutex_;  ///< For the next two.
  std::vector<Waiting> waiting_;
  std::optional<std::string> failure_;
  std::atomic<std::int64_t> frames_ = 0;
  std::atomic<std::uintmax_t> bytes_ = 0;
  SerialExecutor executor_;
};

}  // namespace slipstream::io
