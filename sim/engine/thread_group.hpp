// The partitions' threads, and the rule that the first failure anywhere stops them all.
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

  /// Runs `work(0)` to `work(count - 1)`, each on a Boost.Thread, until all have returned. After a failure it
  /// interrupts them, which ends their waits at the barrier and for the rings.
  void run(int count, const std::function<void(int)>& work);

  /// Any thread may call it, and it tells the other ranks. Later failures are taken for consequences of the
  /// first, and dropped.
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
