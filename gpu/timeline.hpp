// Records when each piece of a stream's work ran, by the device's own clock.
#pragma once

#include <array>
#include <deque>
#include <vector>

#include "gpu/stream.hpp"

namespace slipstream::gpu {

/// An NVTX range on the calling thread, for Nsight. It costs nothing unless a profiler is attached.
class Range {
 public:
  explicit Range(const char* name);
  Range(const Range&) = delete;
  Range& operator=(const Range&) = delete;
  ~Range();
};

/// Returns the time in seconds on the host's steady clock.
double now();

/// Only the thread that queues the stream's work may use its timeline.
class Timeline {
 public:
  struct Entry {
    const char* name = "";
    std::int64_t step = 0;
    double start = 0;  ///< Times are in seconds, on the clock of `now`.
    double end = 0;
  };

  /// Work beyond this limit is not recorded, so that a long run's trace stays small enough to open.
  static constexpr std::size_t max_entries = 200'000;

  /// The stream must be idle. If `enabled` is false, the timeline only emits NVTX ranges.
  Timeline(Stream& stream, bool enabled);

  /// Times what `queue_work` puts on the stream. A nested entry counts as part of the outer one.
  template <class Work>
  void entry(const char* name, std::int64_t step, const Work& queue_work) {
    const Range range(name);
    const bool timed = open(name, step);
    queue_work();
    if (timed) close();
  }

  /// Waits for the stream. If the device has failed, the last entries are missing.
  std::vector<Entry> finish();

 private:
  using Events = std::array<std::unique_ptr<backend::EventImpl>, 2>;

  bool open(const char* name, std::int64_t step);
  void close();
  void read_oldest();
  Events& events(std::size_t entry) { return ring_[entry % ring_.size()]; }

  Stream* stream_;
  std::vector<Events> ring_;
  std::deque<Entry> entries_;
  std::size_t read_ = 0;
  bool is_open_ = false;
  /// Each entry is timed from the end of the previous one, because CUDA's intervals are single precision.
  std::unique_ptr<backend::EventImpl> anchor_;
  double anchor_time_ = 0;
};

}  // namespace slipstream::gpu
