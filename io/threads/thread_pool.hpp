// Threads that take jobs from one queue.
#pragma once

#include <boost/thread/concurrent_queues/sync_queue.hpp>
#include <functional>
#include <future>
#include <thread>
#include <vector>

namespace slipstream::io {

class ThreadPool {
 public:
  using Job = std::function<void()>;

  /// If `yield` is true, the threads run at a lower priority, and so leave busy cores to other threads.
  explicit ThreadPool(int count, bool yield = false);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  /// Runs the jobs that are left.
  ~ThreadPool() { jobs_.close(); }

  /// Never blocks. Jobs start in order.
  std::future<void> submit(Job job);
  std::size_t count() const { return threads_.size(); }

 private:
  boost::sync_queue<Job> jobs_;
  std::vector<std::jthread> threads_;
};

/// Returns the number of cores that the calling thread may run on.
int allowed_cores();

/// Returns a message for a thrown object of any type, since users' models run on these threads.
std::string message_of(const std::exception_ptr& failure);

}  // namespace slipstream::io
