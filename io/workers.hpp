// Threads that take jobs from one queue.
#pragma once

#include <boost/thread/concurrent_queues/sync_queue.hpp>
#include <functional>
#include <future>
#include <thread>
#include <vector>

namespace slipstream::io {

class Workers {
 public:
  using Job = std::function<void()>;

  /// Workers that `yield` leave a busy core to other threads.
  explicit Workers(int count, bool yield = false);
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  /// Runs the jobs that are left.
  ~Workers() { jobs_.close(); }

  /// Never blocks. Jobs start in order.
  std::future<void> submit(Job job);
  std::size_t count() const { return threads_.size(); }

 private:
  boost::sync_queue<Job> jobs_;
  std::vector<std::jthread> threads_;
};

/// Of anything that can be thrown, since users' models run on our threads.
std::string message_of(const std::exception_ptr& failure);

/// One thread whose jobs build on each other: after a failure, it runs no more of them.
class Courier {
 public:
  using OnFailure = std::function<void(std::exception_ptr)>;

  /// `on_failure` is called on the courier's thread.
  explicit Courier(OnFailure on_failure) : on_failure_(std::move(on_failure)) {}

  /// Never blocks: the rings bound the frames that can be waiting here.
  std::future<void> submit(Workers::Job job);

 private:
  OnFailure on_failure_;
  bool failed_ = false;
  Workers thread_{1};
};

}  // namespace slipstream::io
