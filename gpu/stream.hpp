// Streams, which run work in order, and the events that order one stream after another.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>

#include "gpu/buffer.hpp"
#include "gpu/device.hpp"

namespace slipstream::gpu {

/// Each recording carries a tag, usually the step, and each wait names the tag it means. CUDA lets a wait on
/// a missing or stale recording succeed and order nothing; here it throws Misuse.
class Event {
 public:
  explicit Event(Device& device) : device_(&device), impl_(device.make_event(Timing::off)) {}

  /// Blocks the calling thread until the recording has been reached. Throws what the device's work threw.
  void synchronize(std::int64_t tag) const;

 private:
  friend class Stream;
  backend::EventImpl& recording(std::int64_t tag) const;

  const Device* device_;
  std::unique_ptr<backend::EventImpl> impl_;
  std::atomic<std::int64_t> tag_ = -1;
};

/// Work that has been captured once, with its arguments, and can be queued again in one call.
class Graph {
 private:
  friend class Stream;
  Graph(const Device& device, std::unique_ptr<backend::Graph> work)
      : device_(&device), work_(std::move(work)) {}

  const Device* device_;
  std::unique_ptr<backend::Graph> work_;
};

/// A kernel's stores do not queue behind a frame on its way to the host, but slow other kernels down. Their
/// addresses and sizes must be multiples of 4.
enum class Copier { engine, kernel };

/// One host thread at a time may queue work. Only `synchronize`, `drain` and the destructor block.
class Stream {
 public:
  explicit Stream(Device& device, Priority priority = Priority::normal)
      : device_(&device), queue_(device.make_stream(priority)) {}
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() { drain(); }

  Device& device() const { return *device_; }
  backend::StreamImpl& queue() const { return *queue_; }

  void record(Event& event, std::int64_t tag);
  /// The event may be another device's.
  void wait(const Event& event, std::int64_t tag);

  /// The source is this device's or pinned. The target may also be an enabled peer's.
  void copy(Span to, Span from, Copier copier = Copier::engine);
  /// Spreads `from`, in rows of `row_bytes`, over `to` at intervals of `to_pitch` bytes.
  void copy_rows(Span to, std::size_t to_pitch, Span from, std::size_t row_bytes,
                 Copier copier = Copier::engine);
  void zero(Span span);

  /// Keeps what `queue_work` puts on this stream, and runs none of it. It may not use events or wait.
  Graph capture(const std::function<void()>& queue_work);
  /// The graph must outlive this work.
  void replay(const Graph& graph);

  /// Waits for all queued work, and throws what it threw.
  void synchronize();
  /// Waits for all queued work and ignores failures: for use before freeing what the work touches.
  void drain() noexcept;

 private:
  void refuse_if_capturing() const;

  Device* device_;
  std::unique_ptr<backend::StreamImpl> queue_;
  bool capturing_ = false;
};

}  // namespace slipstream::gpu
