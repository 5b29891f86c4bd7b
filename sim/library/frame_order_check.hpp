// Checks that all slabs of a Writer hand over the same frames in the same order.
#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <mutex>

#include "io/sink.hpp"
#include "sim/library/misuse.hpp"

namespace slipstream::library {

class FrameOrderCheck {
 public:
  explicit FrameOrderCheck(std::size_t slabs) : given_(slabs) {}

  /// Returns the stamp that the frame's first slab gave. Throws if this frame cannot be the slab's next.
  io::Stamp enter(int slab, const io::Stamp& stamp) {
    const std::lock_guard lock(mutex_);
    if (given_[slab] == open_.size()) open(stamp);
    const io::Stamp frame = open_[given_[slab]];
    detail::require(
        stamp.step == frame.step,
        fmt::format("slab {} hands over step {} where another has step {}", slab, stamp.step, frame.step));
    ++given_[slab];
    if (std::ranges::min(given_) > 0) {
      open_.pop_front();
      for (std::size_t& count : given_) --count;
    }
    return frame;
  }

  /// Throws if a frame lacks a slab.
  void require_whole() const {
    const std::lock_guard lock(mutex_);
    if (open_.empty()) return;
    throw std::runtime_error(fmt::format("slab {} has not handed over step {}",
                                         std::ranges::min_element(given_) - given_.begin(),
                                         open_.front().step));
  }

 private:
  void open(const io::Stamp& stamp) {
    detail::require(stamp.step > last_.step,
                    fmt::format("a frame's step must be {} or more, not {}", last_.step + 1, stamp.step));
    // Times must rise, because ParaView shows only one frame for each time.
    detail::require(
        std::isfinite(stamp.time) && stamp.time > last_.time,
        fmt::format("a frame's time must be finite, and later than the last; it is {}", stamp.time));
    open_.push_back(last_ = stamp);
  }

  mutable std::mutex mutex_;
  std::deque<io::Stamp> open_;      ///< Frames that some slabs have handed over, and others not.
  std::vector<std::size_t> given_;  ///< How many of the open frames each slab has handed over.
  io::Stamp last_{-1, -std::numeric_limits<double>::infinity()};
};

}  // namespace slipstream::library
