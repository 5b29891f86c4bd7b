// Runs jobs one after the other, on threads that the whole process shares.
#pragma once

#include <condition_variable>
#include <deque>
#include <mutex>

#include "io/threads/thread_pool.hpp"

namespace slipstream::io {

/// Each job depends on the earlier ones, so none runs after a failure. A job may wait for other executors.
class SerialExecutor {
 public:
  using OnFailure = std::function<void(std::exception_ptr)>;

  /// `on_failure` is called on the thread of the job that has failed.
  explicit SerialExecutor(OnFailure on_failure);
  SerialExecutor(const SerialExecutor&) = delete;
  SerialExecutor& operator=(const SerialExecutor&) = delete;
  /// Waits for the jobs that are left.
  ~SerialExecutor();

  /// Never blocks. The buffer rings already limit how many frames can be waiting here.
  std::future<void> submit(ThreadPool::Job job);

 private:
  void run_next();

  OnFailure on_failure_;
  bool failed_ = false;  ///< Only the running job uses it.
  std::mutex mutex_;
  std::condition_variable emptied_;
  std::deque<std::packaged_task<void()>> jobs_;  ///< The first one is running, or is queued on the pool.
};

}  // namespace slipstream::io
