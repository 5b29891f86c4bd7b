// The thread pool that runs the jobs of every SerialExecutor.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>

namespace slipstream::io {

/// Jobs wait for disks, devices, other ranks and each other, so a fixed number of threads could deadlock. The
/// pool grows on demand to one thread per core, or to 16 if that is more. Beyond that, it adds a thread only
/// when its queue has stalled.
class ElasticPool {
 public:
  /// The pool is never destroyed, because a Writer may need it during `exit`.
  static ElasticPool& shared();

  /// Never blocks. Jobs start in order, and must not throw.
  void submit(std::function<void()> job);

 private:
  ElasticPool();
  /// One thread starts all the others, so that none inherits the affinity of a thread bound near a GPU.
  [[noreturn]] void supervise();
  void serve();
  bool is_short_of_threads() const { return jobs_.size() > idle_; }

  std::mutex mutex_;
  std::condition_variable has_jobs_;
  std::condition_variable needs_threads_;
  std::deque<std::function<void()>> jobs_;
  std::size_t threads_ = 0;
  std::size_t idle_ = 0;
  std::uint64_t jobs_started_ = 0;
};

}  // namespace slipstream::io
