#include "io/threads/serial_executor.hpp"

#include "io/threads/elastic_pool.hpp"

namespace slipstream::io {

SerialExecutor::SerialExecutor(OnFailure on_failure) : on_failure_(std::move(on_failure)) {
  ElasticPool::shared();  // Starting the pool now keeps it from inheriting a bound thread's affinity later.
}

SerialExecutor::~SerialExecutor() {
  std::unique_lock lock(mutex_);
  emptied_.wait(lock, [&] { return jobs_.empty(); });
}

std::future<void> SerialExecutor::submit(ThreadPool::Job job) {
  const std::lock_guard lock(mutex_);
  jobs_.emplace_back([this, job = std::move(job)] {
    try {
      if (!failed_) job();
    } catch (...) {
      failed_ = true;
      on_failure_(std::current_exception());
    }
  });
  if (jobs_.size() == 1) ElasticPool::shared().submit([this] { run_next(); });
  return jobs_.back().get_future();
}

void SerialExecutor::run_next() {
  std::unique_lock lock(mutex_);
  {
    std::packaged_task<void()> job = std::move(jobs_.front());
    lock.unlock();
    job();
  }
  lock.lock();
  jobs_.pop_front();
  jobs_.empty() ? emptied_.notify_all() : ElasticPool::shared().submit([this] { run_next(); });
}

}  // namespace slipstream::io
