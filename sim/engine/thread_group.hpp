// Creates the host thread of each GPU (one for each partition), and stops them all at the first failure.
#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>

#include "io/comm/communicator.hpp"

namespace slipstream::engine {

class ThreadGroup {
 public:
  explicit ThreadGroup(io::Communicator& comm) : comm_(comm) {}

  /// Runs `work(0)` to `work(count - 1)`, each on its own host thread, until all have returned. After a
  /// failure it interrupts these Boost threads, which ends their waits at the barrier and for the rings.
  void run(int count, const std::function<void(int)>& work);

  /// Records a failure and tells the other ranks. Any thread may call it. Later failures are assumed to
  /// follow from the first, and are dropped.
  void fail(std::exception_ptr error);
  std::exception_ptr failure() const;

 private:
  io::Communicator& comm_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  int ended_ = 0;
  std::exception_ptr failure_;
};

}  // namespace slipstream::engine
