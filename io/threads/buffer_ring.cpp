#include "io/threads/buffer_ring.hpp"

namespace slipstream::io {

bool BufferRing::has_room(std::int64_t load) const {
  const boost::unique_lock lock(mutex_);
  return load - emptied_ < std::ssize(filled_);
}

void BufferRing::wait_until_emptied(std::int64_t load) const {
  boost::unique_lock lock(mutex_);
  slot_emptied_.wait(lock, [&] { return load < emptied_ || is_abandoned_; });
}

bool BufferRing::fill(std::int64_t load) {
  const boost::unique_lock lock(mutex_);
  return ++filled_[slot(load)] == producers_;
}

void BufferRing::empty() {
  const boost::unique_lock lock(mutex_);
  filled_[slot(emptied_++)] = 0;
  slot_emptied_.notify_all();
}

void BufferRing::abandon() {
  const boost::unique_lock lock(mutex_);
  is_abandoned_ = true;
  slot_emptied_.notify_all();
}

}  // namespace slipstream::io
