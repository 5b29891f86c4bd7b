// Runs work at exit while the CUDA runtime is still alive. The destructor of a global would be too late.
#pragma once

#include <cstdlib>
#include <functional>
#include <list>
#include <mutex>
#include <utility>

namespace slipstream::library {

/// If this object is alive at exit, its work runs before the clean-up of everything that was created earlier.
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
    static Registry& registry = *new Registry;  // It is never freed, so that it outlives every global.
    return registry;
  }

  std::list<std::function<void()>>::iterator own_;
};

}  // namespace slipstream::library
