// The loop that each partition's thread runs, and the coordinator that decides for all of them.
#pragma once

#include <boost/thread/barrier.hpp>

#include "sim/engine/deadline.hpp"
#include "sim/engine/diagnostics/monitor.hpp"
#include "sim/engine/output/frame_stream.hpp"
#include "sim/engine/thread_group.hpp"

namespace slipstream::engine {

/// The last thread to reach a barrier acts as the coordinator, so no two partitions can disagree about a row,
/// a frame or the end. The coordinators of several ranks decide from the same merged values.
class Loop {
 public:
  Loop(const RunSetup& setup, const MemoryPlan& memory, Partitions& partitions,
       std::deque<FrameStream>& streams, io::Sink& sink, const std::atomic<bool>& stop, ThreadGroup& threads);
  Loop(const Loop&) = delete;
  Loop& operator=(const Loop&) = delete;
  ~Loop() { close(); }

  /// One partition's thread.
  void work(int index);
  /// Once all threads have ended, and the devices are idle. Returns when the sink has every frame and row.
  Outcome finish();
  /// After that.
  RestartMetadata metadata() const { return monitor_.metadata(); }

 private:
  struct Times {
    double end = 0;
    double stall = 0;
  };

  /// What depends on a signal or the clock, and so has to be agreed between the ranks.
  struct Decisions {
    bool stops = false;
    bool saves = false;
  };

  void plan_batch();
  Decisions decide() const;
  bool is_checkpoint_due(const Batch& batch, bool by_the_clock) const;
  void read_oldest_batch();
  /// It must be done.
  void take_oldest_batch();
  void commit_checkpoint();
  void drop_frames_with_no_room();
  void conclude(Outcome& outcome) const;
  void close() noexcept;

  const RunSetup& setup_;
  Partitions& partitions_;
  std::deque<FrameStream>& streams_;
  FrameStream* checkpoints_;  ///< Null unless some are taken while stepping.
  io::Sink& sink_;
  const std::atomic<bool>& stop_;
  ThreadGroup& threads_;
  Deadline deadline_;
  // Only the coordinator changes these, while the others wait at a barrier.
  Planner planner_;
  std::vector<FrameStream*> frames_;  ///< Those of the batch's last step.
  gpu::Copier halo_copier_ = gpu::Copier::engine;
  std::deque<Batch> unread_;
  Monitor monitor_;
  io::Row last_row_;
  std::int64_t frames_skipped_ = 0;
  std::int64_t uncommitted_step_ = -1;  ///< Of a checkpoint whose batch has not been read.
  double saved_at_ = gpu::now();

  std::vector<Times> times_;  ///< Each thread has its own.
  double started_ = gpu::now();
  boost::barrier batch_barrier_;
  boost::barrier step_barrier_;
  boost::barrier skip_barrier_;
  std::optional<io::SerialExecutor> rows_;
};

}  // namespace slipstream::engine
