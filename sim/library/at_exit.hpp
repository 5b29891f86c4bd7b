// Work that must be done at exit while CUDA is still there, which the destructor of a global is too late for.
#pragma once

#include <cstdlib>
#include <functional>
#include <list>
#include <mutex>
#include <utility>

namespace slipstream::library {

/// If it is still alive at exit, the work runs before the clean-up of all that was started before it.
class AtExit {
 public:
  explicit AtExit(std::function<void()> work) {
    const std::lock_guard lock(all().mutex);
    own_ = all().works.insert(all().works.end(), std::move(work));
    std::atexit([] {
      const std::lock_guard exit_lock(all().mutex);
      for (std::function<void()>& pending : all().works) {
        if (pending) std::exchange(pending, nullptr)();
      }
    });
  }
  AtExit(const AtExit&) = delete;
  AtExit& operator=(const AtExit&) = delete;
  ~AtExit() {
    const std::lock_guard lock(all().mutex);
    all().works.erase(own_);
  }

 private:
  struct Registry {
    std::mutex mutex;
    std::list<std::function<void()>> works;
  };

  static Registry& all() {
    static Registry& registry = *new Registry;  // It outlives every global.
    return registry;
  }

  std::list<std::function<void()>>::iterator own_;
};

}  // namespace slipstream::library
