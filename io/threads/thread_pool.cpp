#include "io/threads/thread_pool.hpp"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

namespace slipstream::io {

ThreadPool::ThreadPool(int count, bool yield) {
  const auto serve = [this, yield] {
    constexpr int niceness = 10;
    if (yield) setpriority(PRIO_PROCESS, gettid(), niceness);  // On Linux, niceness is per thread.
    for (Job job; jobs_.wait_pull(job) == boost::queue_op_status::success; job = nullptr) job();
  };
  try {
    for (int index = 0; index < count; ++index) threads_.emplace_back(serve);
  } catch (const std::system_error&) {
    jobs_.close();
    throw;
  }
}

std::future<void> ThreadPool::submit(Job job) {
  const auto task = std::make_shared<std::packaged_task<void()>>(std::move(job));
  std::future<void> done = task->get_future();
  jobs_.push([task] { (*task)(); });
  return done;
}

int allowed_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

std::string message_of(const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const std::exception& error) {
    return error.what();
  } catch (const char* text) {
    return text;
  } catch (const std::string& text) {
    return text;
  } catch (...) {
    return "something was thrown that is neither a std::exception nor text";
  }
}

}  // namespace slipstream::io
