#include "io/threads/elastic_pool.hpp"

#include <algorithm>
#include <thread>

#include "io/threads/thread_pool.hpp"

namespace slipstream::io {

ElasticPool& ElasticPool::shared() {
  static ElasticPool& pool = *new ElasticPool;
  return pool;
}

ElasticPool::ElasticPool() {
  std::thread([this] { supervise(); }).detach();
}

void ElasticPool::submit(std::function<void()> job) {
  const std::lock_guard lock(mutex_);
  jobs_.push_back(std::move(job));
  (is_short_of_threads() ? needs_threads_ : has_jobs_).notify_one();
}

void ElasticPool::supervise() {
  constexpr std::chrono::milliseconds patience(20);
  const std::size_t usual_threads = std::max(allowed_cores(), 16);
  std::unique_lock lock(mutex_);
  for (;;) {
    needs_threads_.wait(lock, [&] { return is_short_of_threads(); });
    if (threads_ >= usual_threads) {
      const std::uint64_t started = jobs_started_;
      lock.unlock();
      std::this_thread::sleep_for(patience);
      lock.lock();
      if (jobs_started_ != started || !is_short_of_threads()) continue;
    }
    try {
      std::thread([this] { serve(); }).detach();
      ++threads_;
      ++idle_;
    } catch (const std::system_error&) {
      needs_threads_.wait_for(lock, patience);  // The system has no thread to spare at the moment.
    }
  }
}

void ElasticPool::serve() {
  std::unique_lock lock(mutex_);
  for (;; ++idle_) {
    has_jobs_.wait(lock, [&] { return !jobs_.empty(); });
    const std::function<void()> job = std::move(jobs_.front());
    jobs_.pop_front();
    --idle_;
    ++jobs_started_;
    lock.unlock();
    job();
    lock.lock();
  }
}

}  // namespace slipstream::io
