// One output stream's way from the devices to the disk: pack, copy to pinned memory, write, reuse.
#pragma once

#include <deque>
#include <map>

#include "io/threads/buffer_ring.hpp"
#include "io/threads/serial_executor.hpp"
#include "sim/engine/devices/memory_plan.hpp"
#include "sim/engine/output/frame_source.hpp"

namespace slipstream::engine {

/// The device streams that copy frames to the host, by partition and priority. All small frames share the one
/// with high priority. Large ones share the other, since the copy engine takes them in turn anyway.
using CopyStreams = std::map<std::pair<const FrameSource*, gpu::Priority>, gpu::Stream>;

/// A slot of the ring is one pinned buffer in the frame's own order, and a staging buffer on each partition.
/// The stream's courier passes full slots to the sink, so no stream waits in line behind another.
class FrameStream {
 public:
  struct Settings {
    int split_axis = 2;  ///< Of the grid. The partitions lie along it.
    bool synchronous = false;
    bool traced = false;
  };

  /// The plan, the partitions and their copy streams must outlive it.
  FrameStream(const RingPlan& plan, const std::vector<FrameSource*>& partitions, CopyStreams& copy_streams,
              const Settings& settings);

  const std::string& name() const { return output_->series.name; }
  const Schedule& schedule() const { return output_->schedule; }
  bool is_for_checkpoints() const { return output_->series.format == io::Format::checkpoint; }
  /// Whether the next frame could start without waiting. Only while all partitions' threads are at the
  /// barrier.
  bool has_room() const { return ring_.has_room(lanes_.front().next_load); }
  /// Whether the copy engine may have one of its frames to move. Likewise only at the barrier.
  bool may_hold_copy_engine() const { return !is_small_ && lanes_.front().next_load > loads_copied_; }

  /// Starts the courier.
  void open(io::Sink& sink, io::SerialExecutor::OnFailure on_failure);
  /// Each partition's thread calls this for each frame. Returns the seconds that its device stood idle.
  double send(int partition, const io::Stamp& stamp);
  /// Runs a job after the frames that have been sent, unless one of them fails.
  std::future<void> then(io::ThreadPool::Job job) { return executor_->submit(std::move(job)); }
  /// After a failure, for threads that cannot be interrupted: `send` no longer waits for the writer.
  void abandon() { ring_.abandon(); }
  /// Waits until the devices have copied, and the sink has been given, every frame that was sent.
  void close() noexcept;

  /// Any thread may ask these two at any time.
  std::int64_t frames_written() const { return frames_written_; }
  /// Of those up to a step.
  std::int64_t frames_waiting(std::int64_t step) const;
  /// Only once it is closed, as are these.
  gpu::Timeline& copy_timeline(int partition) { return lanes_[partition].timeline; }
  const std::vector<gpu::Timeline::Entry>& writes() const { return writes_; }

 private:
  /// What belongs to one partition's thread.
  struct Lane {
    Lane(FrameSource& owner, int slots, std::size_t slot_bytes, gpu::Stream& copy_stream, bool traced);
    ~Lane() { copies.drain(); }

    FrameSource* partition;
    std::int64_t next_load = 0;
    std::vector<gpu::Buffer> staging;
    gpu::Event packed;
    std::deque<gpu::Event> copied;  ///< For each slot. The courier waits on these.
    gpu::Stream& copies;
    gpu::Timeline timeline;
  };

  void pack_and_copy(Lane& lane, std::int64_t load, const Box& part, std::int64_t step);
  /// On the courier's thread.
  void write(std::int64_t load, const Box& part, const io::Stamp& stamp);
  /// Where a field of so many points lies in a slot.
  gpu::Span field_in(const gpu::Buffer& slot, std::size_t field, std::int64_t points) const;

  Settings settings_;
  const Output* output_;
  int layers_;
  bool is_small_;  ///< Then a kernel copies it, since the copy engine may be busy with a large frame.
  io::BufferRing ring_;
  std::vector<gpu::Buffer> pinned_;
  std::deque<Lane> lanes_;
  mutable std::mutex mutex_;
  std::deque<std::int64_t> unwritten_steps_;  ///< Under the mutex.
  std::atomic<std::int64_t> loads_copied_ = 0;
  std::atomic<std::int64_t> frames_written_ = 0;
  std::vector<gpu::Timeline::Entry> writes_;
  io::Sink* sink_ = nullptr;
  std::optional<io::SerialExecutor> executor_;
};

}  // namespace slipstream::engine
